import { Failure } from "../../failure";
import type { JsonObject } from "../../grading/last-object";
import type { ChatMessage } from "../chat";
import { idOf, listOf, objectOf, objectsOf, type RecordFormat, textOf, timeOf } from "./format";
import { joined, toolCall } from "./messages";

function fromRequest({ message, response }: JsonObject): ChatMessage[] {
  const asked = typeof message === "string" ? message : objectOf(message).text;
  if (typeof asked !== "string") throw new Failure("A request has no text.");
  const parts = objectsOf(response);
  const ofKind = (kind: string | undefined) => parts.filter((part) => part.kind === kind);
  const valuesOf = (kind: string | undefined) => ofKind(kind).map(({ value }) => textOf(value));
  // The export keeps a tool's name, and neither its arguments nor its result.
  const calls = ofKind("toolInvocationSerialized").map((part) => toolCall(part.toolId, {}, part.toolCallId));
  return [
    { role: "user", content: asked },
    {
      role: "assistant",
      content: joined(valuesOf(undefined), ""),
      reasoning: joined(valuesOf("thinking")),
      tool_calls: calls.length > 0 ? calls : undefined,
    },
  ];
}

export const copilot: RecordFormat = {
  name: "Copilot Chat",
  recognises: (record) => Array.isArray(record.requests),
  read(record) {
    const requests = listOf(record, "requests");
    return {
      id: idOf(record.sessionId ?? requests[0]?.requestId),
      title: textOf(record.customTitle),
      time: timeOf(record.creationDate ?? requests[0]?.timestamp),
      model: requests.map(({ modelId }) => textOf(modelId)).findLast(Boolean),
      messages: requests.flatMap(fromRequest),
    };
  },
};
