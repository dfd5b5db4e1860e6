// Turns what a user asked for into tasks and settings, or refuses before any model is touched.
import { basename } from "node:path";
import { parseModel } from "../backends/connect";
import { printable } from "../documents/text";
import { Failure } from "../failure";
import { locateDatabases, type Reach } from "../grading/databases";
import type { Experiment } from "../protocol";
import { graduate } from "../sharding/gradual";
import { kindOf } from "../tasks/benchmark";
import { readTaskFile } from "../tasks/read";
import type { Problem, Task } from "../tasks/task";
import { parseSettings } from "../settings";
import { type Settings, settingsSchema } from "./format";

export interface Setup {
  source: string;
  tasks: Task[];
  settings: Settings;
  promptName?: string;
}

const PROBLEMS_SHOWN = 10;
const TAGS_SHOWN = 20;

export const describeProblem = (path: string, { line, column, severity, message }: Problem): string =>
  `${path}:${line}:${column}: ${severity}: ${printable(message)}`;

export async function setUp(experiment: Experiment): Promise<Setup> {
  const { tasks: path, only, tags, limit, gradual, promptName } = experiment;
  const settings = parseSettings(settingsSchema, experiment.settings);
  for (const model of [settings.model, settings.helperModel]) if (model !== undefined) parseModel(model);
  const all = await loadTasks(path, only, experiment);
  const tasks = tags ? tagged(path, all, tags, limit) : all.slice(0, limit);
  return { source: basename(path), tasks: gradual ? graduate(tasks) : tasks, settings, promptName };
}

export const tagsOf = (task: Task): string[] => [task.tags ?? [], kindOf(task) ?? []].flat();

function tagged(path: string, tasks: Task[], tags: string[], limit: number | undefined): Task[] {
  const chosen = new Set(
    tags.flatMap((tag) => {
      const found = tasks.filter((task) => tagsOf(task).includes(tag));
      if (found.length > 0) return found.slice(0, limit);
      const known = [...new Set(tasks.flatMap(tagsOf))].slice(0, TAGS_SHOWN);
      const advice = known.length > 0 ? `Its tags include ${known.join(", ")}.` : "It has no tags.";
      throw new Failure(`${path} has no task with the tag "${tag}". ${advice}`);
    }),
  );
  return tasks.filter((task) => chosen.has(task));
}

/** A file with a broken line is refused whole: a run without that task could never take it in later. */
export async function loadTasks(path: string, only?: string | string[], reach?: Reach): Promise<Task[]> {
  const { entries, problems } = await readTaskFile(path);
  const wanted = only === undefined ? undefined : new Set([only].flat());
  // Each id that is found leaves the set, so that the missing ones remain.
  const tasks = entries.map(({ task }) => task).filter(({ id }) => wanted?.delete(id) ?? true);
  const [missing] = wanted ?? [];
  const errors = problems.filter(({ severity }) => severity === "error");
  if (errors.length > 0 && (!wanted || missing !== undefined)) {
    const shown = errors.slice(0, PROBLEMS_SHOWN).map((problem) => describeProblem(path, problem));
    if (errors.length > shown.length) shown.push(`…and ${errors.length - shown.length} more.`);
    throw new Failure(shown.join("\n"));
  }
  if (missing !== undefined) throw new Failure(`${path} has no task "${missing}".`);
  if (tasks.length === 0)
    throw new Failure(`${path} has no tasks. Write one on each line, or generate some.`);
  await locateDatabases(tasks, path, reach);
  return tasks;
}
