import type { InspectionCalls } from "../../protocol";
import type { Handlers, Notify } from "./handler";

export const inspectionHandlers: (notify: Notify) => Handlers<InspectionCalls> = () => ({});
