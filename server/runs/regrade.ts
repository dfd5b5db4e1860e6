// Grades a run's replies again into a new folder. The old run is only read, so nothing can be lost.
import { existsSync } from "node:fs";
import { copyFile, mkdtemp, readdir, rename, rm, rmdir, writeFile } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import pLimit from "p-limit";
import { readOverrules } from "../annotations/overrules";
import { annotationsPath } from "../annotations/store";
import { Failure } from "../failure";
import { judgeCalls } from "../grading/expect";
import { keepDatabases } from "../grading/databases";
import type { Judge } from "../grading/grade";
import { appendLines } from "../jsonl";
import { folderName, makeDataFolder, runsFolder, timestamp } from "../paths";
import type { Regraded, Regrading } from "../protocol";
import type { Task } from "../tasks/task";
import type { RunHooks } from "./execute";
import { loadTasks } from "./experiment";
import { RESULTS_FILE, RunFolder } from "./folder";
import { decidingTurn, type Result } from "./format";
import { Meter } from "./meter";
import { openRun, type Run } from "./open";
import { judgeWith, withPlayers } from "./players";
import { markAgain } from "./remark";

/** Enough to keep the sandboxes and a judge's server busy. */
const TASKS_AT_ONCE = 8;

export async function regrade(request: Regrading, hooks: RunHooks): Promise<Regraded> {
  const run = await openRun(request.folder);
  const { source, settings } = run.manifest;
  const { tasks, unmatched } =
    request.tasks === undefined
      ? { tasks: run.tasks }
      : await withChecksOf(request.tasks, run.tasks, request);
  if (!tasks.some(({ expect }) => expect))
    throw new Failure(`${run.path} holds no check to grade by. Name a task file that has its tasks' checks.`);
  const out = resolve(
    request.out ??
      join(runsFolder(request.workspace), folderName(source, settings.model, `regraded-${timestamp()}`)),
  );
  if (existsSync(out) && (await readdir(out)).length > 0)
    throw new Failure(`${out} is not empty. Choose a new folder for the new grades.`);

  const isJudged = tasks.some(({ expect }) => judgeCalls(expect) > 0);
  const manifest = {
    ...run.manifest,
    created: new Date().toISOString(),
    regraded: {
      from: basename(resolve(run.path)),
      checks: request.tasks && basename(request.tasks),
      unmatched,
      judge: isJudged ? request.judge : undefined,
    },
  };
  await makeDataFolder(dirname(out));
  // It becomes a run only when it is whole.
  const draft = await mkdtemp(`${out}.partial-`);
  try {
    await keepDatabases(draft, tasks);
    const write = (judge: Judge) => writeResults(run, tasks, join(draft, RESULTS_FILE), judge, hooks);
    const named = request.judge ?? settings.helperModel;
    const models = { ...(named === undefined ? settings : { model: named }), context: settings.context };
    const changed = await (isJudged
      ? withPlayers(models, request, hooks, ({ model }) => write(judgeWith(model, hooks.signal)))
      : write(() => Promise.reject(new Error("No check here needs a judge."))));
    if (existsSync(annotationsPath(run.path)))
      await copyFile(annotationsPath(run.path), annotationsPath(draft));
    await RunFolder.create(draft, manifest, tasks);
    if (existsSync(out)) await rmdir(out);
    await rename(draft, out);
    return { folder: out, changed };
  } finally {
    await rm(draft, { recursive: true, force: true });
  }
}

/** Only checks are taken: the replies answer the turns as they were. */
async function withChecksOf(path: string, tasks: Task[], reach: Regrading) {
  const edited = new Map<unknown, Task>(
    (await loadTasks(path, undefined, reach)).map((task) => [task.id, task]),
  );
  const editOf = ({ id, record, mergedFrom }: Task) => edited.get(id) ?? edited.get(record ?? mergedFrom);
  const unmatched = tasks.filter((task) => !editOf(task)).length;
  if (unmatched === tasks.length)
    throw new Failure(
      `${path} has none of this run's tasks, such as "${tasks[0]?.id}". They are matched by id.`,
    );
  return { tasks: tasks.map((task) => ({ ...task, expect: (editOf(task) ?? task).expect })), unmatched };
}

const scoreOf = ({ error, turns }: Result) =>
  error === undefined ? decidingTurn(turns)?.grade?.score : undefined;

/** Answers how many conversations changed their score. */
async function writeResults(
  run: Run,
  tasks: Task[],
  path: string,
  judge: Judge,
  hooks: RunHooks,
): Promise<number> {
  await writeFile(path, "");
  const meter = new Meter(0, (await run.outcomes()).length, hooks.onProgress);
  const halt = new AbortController();
  const signal = AbortSignal.any([hooks.signal, halt.signal]);
  const overruleOf = await readOverrules(run.path);
  let changed = 0;
  const regradeTask = async (task: Task) => {
    signal.throwIfAborted();
    const before: Result[] = [];
    for await (const result of run.results(task.id)) before.push(result);
    const marked = await markAgain(task, run.manifest, before, { judge, signal });
    // An error is played again, and a person's grade would pass to a conversation that they never saw.
    const after = marked.map((result, index) =>
      result.error !== undefined && overruleOf(result) ? (before[index] ?? result) : result,
    );
    appendLines(path, after);
    changed += before.filter((result, index) => scoreOf(result) !== scoreOf(after[index] ?? result)).length;
    meter.count(before.length, 0);
  };
  const limit = pLimit(TASKS_AT_ONCE);
  await Promise.all(
    tasks.map((task) => limit(() => regradeTask(task).catch((error: unknown) => halt.abort(error)))),
  );
  signal.throwIfAborted();
  return changed;
}
