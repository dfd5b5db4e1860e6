import { Failure } from "../failure";
import { readLines } from "../jsonl";
import type { ChatRef, OpenedChat } from "../protocol";
import { chatSchema } from "./chat";

export async function readChat(ref: ChatRef): Promise<OpenedChat> {
  if (!("file" in ref)) throw new Failure(`${ref.folder} is not a chats file.`);
  const chat = (await readLines(ref.file, chatSchema)).find(({ id }) => id === ref.id);
  if (!chat) throw new Failure(`${ref.file} has no chat "${ref.id}".`);
  return { chat };
}
