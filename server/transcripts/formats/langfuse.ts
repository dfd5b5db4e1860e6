import { isObject, type JsonObject } from "../../grading/last-object";
import { type Call, chatsOf, decoded } from "./calls";
import { idOf, objectOf, objectsOf, textOf, type ThreadFormat } from "./format";

/** A download has the trace beside its observations, and the API has them inside it. */
const traceOf = (record: JsonObject): JsonObject => (isObject(record.trace) ? record.trace : record);

const threadOf = (record: JsonObject) => idOf(traceOf(record).sessionId) ?? idOf(traceOf(record).id);

const callOf = ({ type, startTime, timestamp, input, output, metadata, model }: JsonObject): Call => ({
  isGeneration: type === "GENERATION",
  start: startTime ?? timestamp,
  input,
  output,
  attributes: objectOf(objectOf(decoded(metadata)).attributes),
  model: textOf(model),
});

function callsOf(record: JsonObject): Call[] {
  const trace = callOf(traceOf(record));
  const observations = objectsOf(record.observations ?? traceOf(record).observations);
  const generations = observations.filter(({ type }) => type === "GENERATION");
  const agent = observations.find(({ type }) => type === "AGENT");
  return [trace.input || !agent ? trace : callOf(agent), ...generations.map(callOf)];
}

export const langfuse: ThreadFormat = {
  name: "Langfuse",
  recognises: (record) => "observations" in record || "observations" in traceOf(record),
  thread: threadOf,
  readThread: (records) => chatsOf(threadOf(records[0] ?? {}), records.flatMap(callsOf)),
};
