import type { ChatCalls, ChatRef } from "../../protocol";
import { readChat } from "../../transcripts/library";
import type { Handlers, Notify } from "./handler";

export const chatHandlers: (notify: Notify) => Handlers<ChatCalls> = () =>
  ({
    "chats/read": async ({ ref }: { ref: ChatRef }) => ({ ...(await readChat(ref)), annotations: [] }),
  }) as unknown as Handlers<ChatCalls>;
