// Turns what a user asked for into tasks and settings, or refuses before any model is touched.
import { basename } from "node:path";
import { parseModel } from "../backends/connect";
import { Failure } from "../failure";
import type { Experiment } from "../protocol";
import { readTaskFile } from "../tasks/read";
import type { Problem, Task } from "../tasks/task";
import { parseSettings } from "../settings";
import { type Settings, settingsSchema } from "./format";

export interface Setup {
  source: string;
  tasks: Task[];
  settings: Settings;
}

const PROBLEMS_SHOWN = 10;

export const describeProblem = (path: string, { line, column, severity, message }: Problem): string =>
  `${path}:${line}:${column}: ${severity}: ${message}`;

export async function setUp({ tasks: path, only, limit, settings: chosen }: Experiment): Promise<Setup> {
  const settings = parseSettings(settingsSchema, chosen);
  for (const model of [settings.model, settings.helperModel]) if (model !== undefined) parseModel(model);
  return { source: basename(path), tasks: (await loadTasks(path, only)).slice(0, limit), settings };
}

/** A file with a broken line is refused whole: a run without that task could never take it in later. */
export async function loadTasks(path: string, only?: string): Promise<Task[]> {
  const { entries, problems } = await readTaskFile(path);
  const tasks = entries.map(({ task }) => task).filter(({ id }) => only === undefined || id === only);
  const errors = problems.filter(({ severity }) => severity === "error");
  if (errors.length > 0 && (only === undefined || tasks.length === 0)) {
    const shown = errors.slice(0, PROBLEMS_SHOWN).map((problem) => describeProblem(path, problem));
    if (errors.length > shown.length) shown.push(`…and ${errors.length - shown.length} more.`);
    throw new Failure(shown.join("\n"));
  }
  if (tasks.length > 0) return tasks;
  throw new Failure(
    only === undefined
      ? `${path} has no tasks. Write one on each line, or generate some.`
      : `${path} has no task "${only}".`,
  );
}
