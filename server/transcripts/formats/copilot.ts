import { Failure } from "../../failure";
import type { JsonObject } from "../../grading/last-object";
import type { ChatMessage, ToolCall } from "../chat";
import { idOf, listOf, objectOf, objectsOf, type RecordFormat, textOf, timeOf } from "./format";
import { joined, toolCall } from "./messages";

/** A file or a symbol that a sentence names is a part of its own. */
function nameOf({ name, inlineReference }: JsonObject): string | undefined {
  const target = objectOf(inlineReference);
  const { path } = objectOf(target.uri ?? target);
  return textOf(name) ?? textOf(target.name) ?? textOf(path)?.split("/").at(-1);
}

/** The export keeps the text of an edit, and only the name of any other tool. */
function callOf({ kind, toolId, toolCallId, uri, edits }: JsonObject): ToolCall | undefined {
  if (kind === "toolInvocationSerialized") return toolCall(toolId, {}, toolCallId);
  if (kind !== "textEditGroup") return undefined;
  const texts = objectsOf([edits].flat(2)).map(({ text }) => text);
  return toolCall("edit", { file: objectOf(uri).path, texts });
}

function replyOf(parts: JsonObject[]): ChatMessage {
  const reply: ChatMessage = { role: "assistant", content: "" };
  let gap = "";
  for (const part of parts) {
    const name = part.kind === "inlineReference" && nameOf(part);
    const text = part.kind === undefined ? textOf(part.value) : name && `\`${name}\``;
    const call = callOf(part);
    if (text) [reply.content, gap] = [joined([reply.content, text], gap), ""];
    if (part.kind === "thinking") reply.reasoning = joined([reply.reasoning, textOf(part.value)]);
    if (!call) continue;
    (reply.tool_calls ??= []).push(call);
    gap = reply.content.endsWith("\n") ? "" : "\n\n";
  }
  return reply;
}

function fromRequest({ message, response }: JsonObject): ChatMessage[] {
  const asked = typeof message === "string" ? message : objectOf(message).text;
  if (typeof asked !== "string") throw new Failure("A request has no text.");
  return [{ role: "user", content: asked }, replyOf(objectsOf(response))];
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
