// Turns records of the Lost-in-Conversation benchmark, and of the sets that follow it, into our own.
import { isObject, type JsonObject } from "../grading/last-object";
import { converters, MATH_PROMPT } from "./benchmark-records";
import type { Finding } from "./problems";
import type { Task } from "./task";

export { documentsIn } from "./benchmark-records";

export const benchmarkKinds = [
  "math",
  "code",
  "database",
  "actions",
  "data2text",
  "summary",
  "translation",
] as const;
export type BenchmarkKind = (typeof benchmarkKinds)[number];

/** A key that only records of that kind have, for the sets that leave `task` out. */
const otherKinds = new Map<BenchmarkKind, string>([
  ["code", "public_test_cases"],
  ["database", "reference_sql"],
  ["actions", "reference_answer"],
  ["data2text", "table_highlighted_html"],
  ["summary", "insightid2ref_citations"],
  ["translation", "document_de"],
]);

/** Undefined for a task of our own, which may use these words for keys of its own. */
export function benchmarkKind(record: JsonObject): BenchmarkKind | undefined {
  const { task, shards } = record;
  const published = "task_id" in record || (Array.isArray(shards) && isObject(shards[0]));
  if (!published && ("expect" in record || !("question" in record && "answer" in record))) return undefined;
  for (const [kind, key] of otherKinds) {
    if (task === kind || (task !== "math" && key in record)) return kind;
  }
  return task === "math" || "answer" in record ? "math" : undefined;
}

/** Math is known by its prompt: a tag would make it another task than the one in runs that have begun. */
export const kindOf = ({ tags, system }: Pick<Task, "tags" | "system">): BenchmarkKind | undefined =>
  benchmarkKinds.find((kind) => tags?.includes(kind)) ?? (system === MATH_PROMPT ? "math" : undefined);

/** The record's other keys, such as `raw_table`, would only swell every snapshot. */
const ownKeys = ["id", "system", "full", "closing", "expect", "tools"];

/** Our own keys, such as `system` or `closing`, win over what the record would give. */
export function fromBenchmark(
  kind: BenchmarkKind,
  record: JsonObject,
  findings: Finding[],
): JsonObject | undefined {
  const task = converters[kind](record, findings);
  if (!task || kind === "math") return task;
  const own = Object.entries(record).filter(([key]) => ownKeys.includes(key));
  return { ...task, ...Object.fromEntries(own), tags: [...new Set([kind, record.tags ?? []].flat())] };
}
