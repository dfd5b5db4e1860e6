// From a task file's text to tasks and problems. It reads no files: prompts are handed in.
import { createHash } from "node:crypto";
import type { JsonObject } from "../grading/last-object";
import { benchmarkKind, fromBenchmark } from "./benchmark";
import { type Finding, Problems } from "./problems";
import { type Span, splitRecords } from "./records";
import type { TaskFile, TaskLine } from "./task";
import { tidy, validateTask } from "./validate";

/** A prompt file's text, or why there is none. */
export type Prompt = { text: string } | { error: string };

export interface ParsedTasks {
  /** As the tasks name them. */
  promptFiles: string[];
  /** Call it once, with an entry for each prompt file. */
  complete(prompts: Map<string, Prompt>): TaskFile;
}

interface Draft {
  span: Span;
  task: TaskLine;
  id: string;
}

export const hashOf = (shards: string[]): string =>
  createHash("sha256").update(JSON.stringify(shards)).digest("hex").slice(0, 12);

function toTaskLine(value: JsonObject, findings: Finding[]): TaskLine | undefined {
  const record = tidy(value);
  const kind = benchmarkKind(record);
  if (kind === undefined) return validateTask(record, findings);
  const converted = fromBenchmark(kind, record, findings);
  return converted && validateTask(tidy(converted), findings);
}

/** A repeat becomes "id#2", "id#3" and so on, passing over ids that other tasks have. */
function renameRepeats(drafts: Draft[], problems: Problems): void {
  const taken = new Set(drafts.map(({ id }) => id));
  if (taken.size === drafts.length) return;
  const seen = new Map<string, { line: number; suffix: number }>();
  for (const draft of drafts) {
    const { id, span, task } = draft;
    const first = seen.get(id);
    if (!first) {
      seen.set(id, { line: problems.position(span.offset).line, suffix: 1 });
      continue;
    }
    while (taken.has(draft.id)) draft.id = `${id}#${++first.suffix}`;
    taken.add(draft.id);
    const cause = task.id === undefined ? "the same shards" : `the id ${JSON.stringify(id)} too`;
    problems.addFinding(span, {
      severity: "warning",
      path: [task.id === undefined ? "shards" : span.text.includes('"task_id"') ? "task_id" : "id"],
      message: `The task on line ${first.line} has ${cause}, so this one runs as ${JSON.stringify(draft.id)}. Give it its own id.`,
    });
  }
}

export function parseTasks(source: string): ParsedTasks {
  const text = source.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
  const problems = new Problems(text);
  const drafts: Draft[] = [];
  const promptFiles = new Set<string>();

  for (const piece of splitRecords(text)) {
    if ("fault" in piece) {
      problems.add("error", piece.fault);
      continue;
    }
    const span = { offset: piece.offset, text: piece.text };
    const findings: Finding[] = [];
    const task = toTaskLine(piece.value, findings);
    for (const finding of findings) problems.addFinding(span, finding);
    if (!task) continue;
    if (typeof task.system === "object") promptFiles.add(task.system.file);
    drafts.push({ span, task, id: task.id ?? hashOf(task.shards) });
  }
  renameRepeats(drafts, problems);
  if (drafts.length === 0 && problems.list().length === 0) {
    const message = 'This file has no tasks. Add one on each line, such as {"shards": ["…", "…"]}.';
    problems.add("warning", () => ({ offset: 0, message }));
  }

  function complete(prompts: Map<string, Prompt>): TaskFile {
    const entries: TaskFile["entries"] = [];
    for (const { span, task, id } of drafts) {
      const { system, ...rest } = task;
      const prompt = typeof system === "object" ? prompts.get(system.file) : { text: system };
      if (!prompt) throw new Error("A prompt file was not handed in.");
      if ("error" in prompt) {
        problems.addFinding(span, { severity: "error", path: ["system", "file"], message: prompt.error });
      } else {
        const ready = { ...rest, id, ...(prompt.text && { system: prompt.text }) };
        const at = (offset: number) => {
          const { line, column } = problems.position(offset);
          return { line: line - 1, character: column - 1 };
        };
        const range = { start: at(span.offset), end: at(span.offset + span.text.length) };
        entries.push({ task: ready, line: range.start.line + 1, range });
      }
    }
    return { entries, problems: problems.list() };
  }

  return { promptFiles: [...promptFiles], complete };
}
