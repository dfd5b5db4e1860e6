// From one JSON object to a task and its findings. It knows nothing of the file around it.
import { hash } from "node:crypto";
import type { JsonObject } from "../grading/last-object";
import { benchmarkKind, fromBenchmark } from "./benchmark";
import { type Reference, referencesOf } from "./named-files";
import type { Finding } from "./problems";
import type { TaskLine } from "./task";
import { tidy, validateTask } from "./validate";

/** `benchmark` is the kind of a benchmark's record. */
export type Lint = (task: TaskLine, benchmark: string | undefined) => Finding[];

export interface Parsed {
  benchmark: string | undefined;
  /** Absent where there is an error. */
  task: TaskLine | undefined;
  id: string | undefined;
  findings: Finding[];
  references: Reference[];
}

export const hashOf = (shards: string[]): string => hash("sha256", JSON.stringify(shards)).slice(0, 12);

export function parseTask(value: JsonObject, lint?: Lint): Parsed {
  const findings: Finding[] = [];
  const record = tidy(value);
  const benchmark = benchmarkKind(record);
  const own = benchmark === undefined ? record : fromBenchmark(benchmark, record, findings);
  const task = own && validateTask(own === record ? own : tidy(own), findings);
  if (!task) return { benchmark, task, id: undefined, findings, references: [] };

  for (const finding of lint?.(task, benchmark) ?? [])
    findings.push(benchmark === undefined ? finding : inBenchmark(finding, task));
  return {
    benchmark,
    task,
    id: task.id ?? hashOf(task.shards),
    findings,
    references: referencesOf(task, benchmark !== undefined),
  };
}

/** A benchmark's record has other keys and another order than its task, so a text is found by its words. */
function inBenchmark({ severity, message, within, path }: Finding, task: TaskLine): Finding {
  const [key, index] = path;
  const text = key === "full" ? task.full : key === "shards" ? task.shards[Number(index)] : undefined;
  return { severity, message, within, path: key === "shards" ? [key] : ["task_id"], text };
}
