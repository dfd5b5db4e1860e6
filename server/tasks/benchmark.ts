// Turns records of the Lost-in-Conversation benchmark, and of the sets that follow it, into our own.
import { z } from "zod";
import { filledText } from "../grading/expect";
import { isObject, type JsonObject } from "../grading/last-object";
import type { Finding } from "./problems";
import { parseRecord } from "./validate";

const mathPrompt =
  "You solve math word problems. Work the problem out in a few short steps, then end with " +
  '"The answer is" and the final number.';

/** A key that only records of that kind have, for the sets that leave `task` out. */
const otherKinds = new Map([
  ["code", "public_test_cases"],
  ["database", "reference_sql"],
  ["actions", "reference_answer"],
  ["data2text", "table_highlighted_html"],
  ["summary", "insightid2ref_citations"],
  ["translation", "document_de"],
]);

/** Undefined for a task of our own, which may use these words for keys of its own. */
export function benchmarkKind(record: JsonObject): string | undefined {
  const { task, shards } = record;
  const published = "task_id" in record || (Array.isArray(shards) && isObject(shards[0]));
  if (!published && ("expect" in record || !("question" in record && "answer" in record))) return undefined;
  for (const [kind, key] of otherKinds) {
    if (task === kind || (task !== "math" && key in record)) return kind;
  }
  return task === "math" || "answer" in record ? "math" : undefined;
}

const shardSchema = z.preprocess(
  (shard) => {
    const text = isObject(shard) ? (shard.shard ?? shard.shard_text) : shard;
    return typeof text === "string" ? { text, place: isObject(shard) ? shard.shard_id : undefined } : null;
  },
  z.object(
    { text: z.string(), place: z.union([z.number(), z.string()]).transform(Number).catch(NaN) },
    { error: 'must be a text, or an object with the text under "shard" or "shard_text".' },
  ),
);

const goldNumber = /^-?\$?(?:[1-9]\d{0,2}(?:,\d{3})+|\d+)(?:\.\d+)?$/;

const goldSchema = z.preprocess(
  (answer) => {
    const gold = typeof answer === "string" && answer.split("####").at(-1)?.trim();
    return gold && goldNumber.test(gold) ? Number(gold.replace(/[$,]/g, "")) : answer;
  },
  z.number({ error: 'must end with the right number, as in "#### 42".' }),
);

const mathSchema = z.looseObject({
  task: z.unknown().optional(),
  task_id: z.union([z.string(), z.int()], { error: "must be a text in double quotes." }).nullish(),
  question: filledText.nullish(),
  answer: goldSchema,
  shards: z.array(shardSchema),
});

/** Our own keys, such as `system` or `closing`, win over what the record would give. */
export function fromBenchmark(kind: string, record: JsonObject, findings: Finding[]): JsonObject | undefined {
  if (kind !== "math") {
    const message = `The benchmark's ${kind} records are not supported: only its math records are. Remove this one.`;
    findings.push({ severity: "error", path: ["task"], message });
    return undefined;
  }
  const math = parseRecord(mathSchema, record, findings);
  if (!math) return undefined;
  const { task_id: id, question, answer, shards, ...own } = math;
  delete own.task;

  const filled = shards.filter(({ text }, index) => {
    if (text.trim()) return true;
    const message = "This shard is blank, and is left out. Write it, or remove it.";
    findings.push({ severity: "warning", path: ["shards", index], message });
    return false;
  });
  if (filled.every(({ place }) => Number.isFinite(place))) filled.sort((a, b) => a.place - b.place);
  return {
    id,
    system: mathPrompt,
    shards: filled.map(({ text }) => text),
    full: question,
    expect: { number: answer },
    ...own,
  };
}
