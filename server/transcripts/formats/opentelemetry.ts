// Spans and events with GenAI attributes: bare, as an SDK prints them, or in the protocol's envelope.
import type { JsonObject } from "../../grading/last-object";
import { type Call, chatsOf } from "./calls";
import { idOf, objectOf, objectsOf, type ThreadFormat } from "./format";

/** The protocol tags each value with its type. */
function untagged(tagged: unknown): unknown {
  const value = objectOf(tagged);
  if (value.arrayValue) return objectsOf(objectOf(value.arrayValue).values).map(untagged);
  return value.kvlistValue ? fromPairs(objectOf(value.kvlistValue).values) : Object.values(value)[0];
}

const fromPairs = (pairs: unknown): JsonObject =>
  Object.fromEntries(objectsOf(pairs).map(({ key, value }) => [String(key), untagged(value)]));

const ownAttributes = (signal: JsonObject): JsonObject =>
  Array.isArray(signal.attributes) ? fromPairs(signal.attributes) : objectOf(signal.attributes ?? signal);

/** A span may leave its messages to an event. */
const attributesOf = (span: JsonObject): JsonObject =>
  Object.fromEntries(
    [...objectsOf(span.events), span].flatMap((signal) => Object.entries(ownAttributes(signal))),
  );

const isGenAi = (span: JsonObject) =>
  Object.keys(attributesOf(span)).some((key) => key.startsWith("gen_ai."));

const traceOf = (span: JsonObject) => idOf(span.traceId ?? span.trace_id ?? objectOf(span.context).trace_id);

const threadOf = (span: JsonObject) => idOf(attributesOf(span)["gen_ai.conversation.id"]) ?? traceOf(span);

function callOf(span: JsonObject): Call {
  const attributes = attributesOf(span);
  return {
    isGeneration: attributes["gen_ai.operation.name"] !== "invoke_agent",
    start: span.start_time ?? span.startTime ?? Number(span.startTimeUnixNano ?? span.timeUnixNano) / 1e6,
    input: attributes["gen_ai.input.messages"],
    output: attributes["gen_ai.output.messages"],
    attributes,
  };
}

const isEnvelope = (record: JsonObject) => "resourceSpans" in record || "resourceLogs" in record;

const signalsIn = ({ resourceSpans, resourceLogs }: JsonObject): JsonObject[] =>
  objectsOf(resourceSpans ?? resourceLogs)
    .flatMap(({ scopeSpans, scopeLogs }) => objectsOf(scopeSpans ?? scopeLogs))
    .flatMap(({ spans, logRecords }) => objectsOf(spans ?? logRecords));

export const openTelemetry: ThreadFormat = {
  name: "OpenTelemetry",
  recognises: (record) =>
    isEnvelope(record) || isGenAi(record) || ("attributes" in record && traceOf(record) !== undefined),
  unwrap: (record) => (isEnvelope(record) ? signalsIn(record) : [record]).filter(isGenAi),
  thread: threadOf,
  readThread: (spans) => chatsOf(threadOf(spans[0] ?? {}), spans.map(callOf)),
};
