import type { JsonObject } from "../../grading/last-object";
import type { ChatMessage } from "../chat";
import { idOf, listOf, objectsOf, type RecordFormat, textOf, timeOf } from "./format";
import { fromParts, joined, roleOf, uploadMark } from "./messages";

function fromTurn({ sender, text, content, attachments, files }: JsonObject): ChatMessage[] {
  const role = roleOf(sender);
  const messages = fromParts(role, content);
  const first = messages[0] as ChatMessage;
  const isBlank = messages.every((message) => !message.content && !message.tool_calls);
  // Beside other blocks, `text` repeats the reasoning or says that a block cannot be shown.
  if (isBlank && !first.reasoning) first.content = textOf(text) ?? "";
  const attached = objectsOf(attachments).map((file) => textOf(file.extracted_content));
  first.content = joined([...attached, first.content]);
  if (role === "user") first.content ||= uploadMark(files);
  return messages;
}

/** Newer exports name each message's parent, and list the regenerated branches too. */
function lastBranch(turns: JsonObject[]): JsonObject[] {
  if (!turns.every((turn) => turn.parent_message_uuid)) return turns;
  const branch: JsonObject[] = [];
  for (const turn of turns.toReversed()) {
    if (branch.length === 0 || branch.at(-1)?.parent_message_uuid === turn.uuid) branch.push(turn);
  }
  return branch.reverse();
}

export const claude: RecordFormat = {
  name: "Claude.ai",
  recognises: (record) => "chat_messages" in record,
  read: (record) => ({
    id: idOf(record.uuid),
    title: textOf(record.name),
    time: timeOf(record.created_at),
    model: textOf(record.model),
    messages: lastBranch(listOf(record, "chat_messages")).flatMap(fromTurn),
  }),
};
