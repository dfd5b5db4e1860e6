// Messages and their parts, in the dialects of OpenAI, Anthropic and OpenTelemetry, which the exports reuse.
import { Failure } from "../../failure";
import { gradeSchema } from "../../grading/expect";
import { isObject, type JsonObject } from "../../grading/last-object";
import { splitReasoning } from "../../grading/reasoning";
import type { ChatMessage, ToolCall } from "../chat";
import { objectOf, objectsOf, quoted, textOf } from "./format";

type Role = ChatMessage["role"];

const speakers: Record<Role, string[]> = {
  system: ["system", "developer"],
  user: ["user", "human"],
  assistant: ["assistant", "gpt", "chatgpt", "ai", "model", "bot", "bing", "bard"],
  tool: ["tool", "function", "observation", "ipython"],
};
const roles = new Map(
  Object.entries(speakers).flatMap(([role, names]) => names.map((name) => [name, role as Role])),
);

export function roleOf(speaker: unknown): Role {
  if (typeof speaker !== "string") throw new Failure("A message has no role.");
  const role = roles.get(speaker.toLowerCase());
  if (!role) throw new Failure(`A message has the unknown role ${quoted(speaker)}.`);
  return role;
}

const asText = (value: unknown): string => (typeof value === "string" ? value : JSON.stringify(value));

export const toolCall = (name: unknown, input: unknown, id?: unknown): ToolCall => ({
  id: textOf(id),
  type: "function",
  function: { name: textOf(name) ?? "tool", arguments: asText(input ?? {}) },
});

export const joined = (texts: (string | undefined)[], separator = "\n\n"): string =>
  texts.filter(Boolean).join(separator);

/** A turn that is only an upload would otherwise say nothing, and be dropped. */
export const uploadMark = (files: unknown): string => (objectsOf(files).length > 0 ? "[file]" : "");

function textOfPart(part: JsonObject): string | undefined {
  const type = textOf(part.type ?? part.content_type) ?? "text";
  if (/text|refusal|transcription/.test(type) || textOf(part.text))
    return textOf(part.text) ?? textOf(part.content) ?? textOf(part.refusal);
  const medium = /image|audio|video|document|file|blob|uri/.exec(textOf(part.modality) ?? type);
  return medium ? `[${medium[0]}]` : undefined;
}

function resultOf(part: JsonObject): ChatMessage {
  const result = part.content ?? part.response ?? part.result ?? "";
  return {
    role: "tool",
    content: joined(objectsOf(result).map(textOfPart), "\n") || asText(result),
    tool_call_id: textOf(part.tool_use_id ?? part.id),
    name: textOf(part.name),
  };
}

/** Several messages where tool results stand among the parts. */
export function fromParts(role: Role, content: unknown): ChatMessage[] {
  if (typeof content === "string") return [{ role, content }];
  if (content === null || content === undefined) return [{ role, content: "" }];
  if (role === "tool" && !objectsOf(content).some(({ type }) => type)) return [resultOf({ content })];
  if (!Array.isArray(content))
    throw new Failure("A message's content is neither a text nor a list of parts.");
  const messages: ChatMessage[] = [];
  let current: ChatMessage | undefined;
  for (const item of content) {
    const part = isObject(item) ? item : { text: item as unknown };
    const type = textOf(part.type) ?? "";
    if (/tool_result$|tool_call_response/.test(type)) {
      messages.push(resultOf(part));
      current = undefined;
      continue;
    }
    if (!current) messages.push((current = { role, content: "" }));
    if (/tool_use$|tool_call/.test(type))
      (current.tool_calls ??= []).push(toolCall(part.name, part.input ?? part.arguments, part.id));
    else if (/thinking|reasoning/.test(type))
      current.reasoning = joined([current.reasoning, textOf(part.thinking ?? part.content ?? part.text)]);
    else {
      const text = textOfPart(part);
      if (text) current.content += current.content ? `\n${text}` : text;
    }
  }
  return messages.length > 0 ? messages : [{ role, content: "" }];
}

export function fromMessage(message: JsonObject): ChatMessage[] {
  const role = roleOf(message.role);
  const messages = fromParts(role, message.content ?? message.parts ?? message.refusal);
  const last = messages.at(-1) as ChatMessage;
  if (role === "tool") {
    last.tool_call_id ??= textOf(message.tool_call_id);
    last.name ??= textOf(message.name);
  }
  if (last.role !== "assistant") return messages;
  for (const call of objectsOf(message.tool_calls ?? [message.function_call])) {
    const called = objectOf(call.function ?? call);
    (last.tool_calls ??= []).push(toolCall(called.name, called.arguments, call.id));
  }
  last.reasoning ??= textOf(message.reasoning ?? message.reasoning_content ?? message.thinking);
  if (message.grade) last.grade = gradeSchema.safeParse(message.grade).data;
  if (message.kind) last.kind = textOf(message.kind);
  if (message.cut === true) last.cut = true;
  return messages;
}

/** In OpenAI's present shape, from its older one or from Anthropic's. */
export function toolsOf(list: unknown): JsonObject[] | undefined {
  const tools = objectsOf(list).map((tool) => {
    if (isObject(tool.function)) return tool;
    const { name = tool.type, description, input_schema, parameters = input_schema } = tool;
    return { type: "function", function: { name, description, parameters } };
  });
  return tools.length > 0 ? tools : undefined;
}

/** Drops messages that say nothing, and hands reasoning that stands alone to the reply that follows it. */
export function tidy(messages: ChatMessage[]): ChatMessage[] {
  const kept = [];
  let thoughts: (string | undefined)[] = [];
  for (const message of messages) {
    if (message.role === "user") thoughts = [];
    if (message.role === "assistant") {
      thoughts.push(message.reasoning);
      // Only at the start: a reply may also talk about these tags.
      if (/^\s*<think>/.test(message.content)) {
        const { text, reasoning } = splitReasoning(message.content);
        message.content = text;
        thoughts.push(reasoning);
      }
    }
    const { role, content, tool_calls, grade, kind } = message;
    if (!(/\S/.test(content) || role === "tool" || tool_calls || grade || kind)) continue;
    if (role === "assistant") message.reasoning = joined(thoughts.splice(0)) || undefined;
    kept.push(message);
  }
  return kept;
}
