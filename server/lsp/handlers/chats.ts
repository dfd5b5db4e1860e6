import type { ChatCalls } from "../../protocol";
import type { Handlers, Notify } from "./handler";

export const chatHandlers: (notify: Notify) => Handlers<ChatCalls> = () => ({});
