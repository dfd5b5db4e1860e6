import type { JsonObject } from "../../grading/last-object";
import type { ChatMessage } from "../chat";
import { idOf, listOf, objectOf, type RecordFormat, textOf } from "./format";
import { fromMessage, fromParts, toolCall } from "./messages";

function callOf(value: unknown): JsonObject {
  try {
    return objectOf(JSON.parse(String(value)));
  } catch {
    return { arguments: value };
  }
}

function fromTurn(turn: JsonObject): ChatMessage[] {
  if (turn.from !== "function_call")
    return fromMessage({ role: turn.from, content: turn.value, ...(!("from" in turn) && turn) });
  const { name, arguments: input } = callOf(turn.value);
  return [{ role: "assistant", content: "", tool_calls: [toolCall(name, input)] }];
}

export const sharegpt: RecordFormat = {
  name: "ShareGPT",
  recognises: (record) => "conversations" in record,
  read: (record) => ({
    id: idOf(record.id),
    title: textOf(record.title),
    model: textOf(record.model),
    messages: [...fromParts("system", record.system), ...listOf(record, "conversations").flatMap(fromTurn)],
  }),
};
