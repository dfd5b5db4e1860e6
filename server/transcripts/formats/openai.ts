// Requests to OpenAI and to Anthropic, and the lines of a chats file, which have the same shape.
import { Failure } from "../../failure";
import { expectSchema } from "../../grading/expect";
import type { JsonObject } from "../../grading/last-object";
import {
  idOf,
  listOf,
  objectOf,
  objectsOf,
  type RecordFormat,
  textOf,
  type ThreadFormat,
  timeOf,
} from "./format";
import { fromMessage, fromParts, toolsOf } from "./messages";

/** A batch file or a log wraps each request. */
const requestOf = (record: JsonObject): JsonObject =>
  "messages" in record ? record : objectOf(record.body ?? record.params ?? record.request);

/** A log has the reply beside the request that got it. */
function loggedReply(record: JsonObject): JsonObject[] {
  if (typeof record.response === "string") return [{ role: "assistant", content: record.response }];
  const response = objectOf(record.response ?? record);
  const reply = objectOf(objectsOf(response.choices)[0]?.message ?? response.message ?? response);
  return reply.role === "assistant" ? [reply] : [];
}

const hasAnthropicBlocks = (messages: JsonObject[]): boolean =>
  messages.some(({ content }) =>
    objectsOf(content).some(
      ({ type }) => type === "tool_use" || type === "tool_result" || type === "thinking",
    ),
  );

function checkOf(expect: unknown) {
  const check = expectSchema.safeParse(expect);
  if (check.success) return check.data;
  throw new Failure(`Its "expect" is not a check, such as {"contains": "chair"}.`);
}

export const openai: RecordFormat = {
  name: "OpenAI",
  recognises: (record) => "messages" in requestOf(record),
  read(record) {
    const request = requestOf(record);
    const sent = listOf(request, "messages");
    const messages = sent.at(-1)?.role === "assistant" ? sent : [...sent, ...loggedReply(record)];
    const { score } = record;
    const isAnthropic = "system" in request || hasAnthropicBlocks(messages);
    return {
      id: idOf(record.id ?? record.custom_id),
      title: textOf(record.title),
      time: timeOf(record.time),
      source: textOf(record.source) ?? (isAnthropic ? "Anthropic" : undefined),
      model: textOf(request.model),
      score: typeof score === "number" && score >= 0 && score <= 1 ? score : undefined,
      expect: record.expect ? checkOf(record.expect) : undefined,
      tools: toolsOf(request.tools ?? request.functions),
      messages: [...fromParts("system", request.system), ...messages.flatMap(fromMessage)],
    };
  },
};

/** A bare list of messages, or one message a line. */
export const bareMessages: ThreadFormat = {
  name: "OpenAI",
  recognises: (record) => "role" in record,
  thread: () => "",
  needsEveryRecord: true,
  readThread: (messages) => [
    {
      source: hasAnthropicBlocks(messages) ? "Anthropic" : undefined,
      messages: messages.flatMap(fromMessage),
    },
  ],
};
