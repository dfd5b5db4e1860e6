import type { ComparisonCalls } from "../../protocol";
import type { Handlers, Notify } from "./handler";

export const comparisonHandlers: (notify: Notify) => Handlers<ComparisonCalls> = () => ({});
