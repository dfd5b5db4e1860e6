// The logs of the Lost-in-Conversation benchmark, with the verdicts that its helper models gave.
import type { JsonObject } from "../../grading/last-object";
import type { ChatMessage } from "../chat";
import { idOf, listOf, objectOf, type RecordFormat, textOf, timeOf } from "./format";
import { fromMessage, joined } from "./messages";

export interface LicLog {
  id?: string;
  /** `conv_type`, as it was logged. */
  type?: string;
  task?: string;
  taskId?: string;
  model?: string;
  time?: string;
  /** From 0 to 1. */
  score: number;
  /** Replies have their `kind` and `grade`, where those were logged. */
  messages: ChatMessage[];
  /** The ids of the shards, in the order of their revealing. */
  shards: number[];
}

/** Each kind of task logs one verdict or the other. A conversation with neither was not solved. */
function scoreOf({ score, is_correct }: JsonObject): number {
  if (is_correct === true) return 1;
  return typeof score === "number" ? Math.min(1, Math.max(0, score)) : 0;
}

function gradeOf(evaluation: JsonObject): ChatMessage["grade"] {
  const score = scoreOf(evaluation);
  const answer = evaluation.exact_answer ?? "";
  return {
    score,
    answer: (typeof answer === "string" ? answer : JSON.stringify(answer)) || null,
    reason: `The log scores it ${Math.round(score * 100)}%.`,
  };
}

export function parseLicLog(record: JsonObject): LicLog {
  const trace = listOf(record, "trace");
  const messages: ChatMessage[] = [];
  const shards: number[] = [];
  let reply: ChatMessage | undefined;
  for (const event of trace) {
    if (event.role !== "log") {
      messages.push(...fromMessage(event));
      if (event.role === "assistant") reply = messages.at(-1);
      continue;
    }
    const entry = objectOf(event.content);
    if (entry.type === "shard_revealed" || entry.type === "hint_revealed")
      shards.push(Number(entry.shard_id ?? entry.hint_id));
    if (reply && entry.type === "system-verification")
      reply.kind = textOf(objectOf(entry.response).response_type);
    if (reply && entry.type === "answer-evaluation") reply.grade = gradeOf(entry);
  }
  return {
    id: idOf(record.conv_id),
    type: textOf(record.conv_type),
    task: textOf(record.task),
    taskId: idOf(record.task_id),
    model: textOf(record.assistant_model),
    time: timeOf(trace[0]?.timestamp),
    score: scoreOf(record),
    messages,
    shards,
  };
}

export const lic: RecordFormat = {
  name: "LiC log",
  recognises: (record) => Array.isArray(record.trace) || ("conv_id" in record && "trace" in record),
  read(record) {
    const { id, type, taskId, model, time, score, messages } = parseLicLog(record);
    return { id, title: joined([taskId, type], ", ") || undefined, time, model, score, messages };
  },
};
