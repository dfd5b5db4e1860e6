// What a chats file and a run have in common: chats that can be listed, opened and annotated.
import type { ChatRef, ChatRow, OpenedChat, Skipped } from "../protocol";
import type { Chat, ChatMessage } from "./chat";

export interface Entry extends Omit<ChatRow, "labels" | "suggested"> {
  /** What its annotations call it. Views of a run that share one conversation share them. */
  key: string;
  /** The digest of the reply that gives its score, where the text can change under an overrule. */
  deciding?: string;
}

export interface Collection {
  /** The file whose changes change it. */
  file: string;
  /** By id, in the file's order. */
  entries: Map<string, Entry>;
  skipped: Skipped[];
  read(entry: Entry): Promise<OpenedChat>;
  chats(): AsyncIterable<Chat>;
}

export const pathOf = (ref: ChatRef): string => ("file" in ref ? ref.file : ref.folder);

export const conversationId = ({ task, view, sample }: { task: string; view: string; sample: number }) =>
  `${view}/${sample}/${task}`;

export const idOfRef = (ref: ChatRef): string => ("file" in ref ? ref.id : conversationId(ref));

/** The last graded reply, or else the last. */
export const decidingReply = (messages: ChatMessage[]): ChatMessage | undefined =>
  messages.findLast(({ grade }) => grade) ?? messages.findLast(({ role }) => role === "assistant");
