// Starts or resumes a run: connects its models, claims its folder, and plays what is missing.
import { join } from "node:path";
import { assertOursOrEmpty, claim } from "../claim";
import { Failure } from "../failure";
import { keepDatabases, locateDatabases, locateKeptDatabases, locationOf } from "../grading/databases";
import type { Execution, RunEnding } from "../protocol";
import { assertSame, assertSameTasks } from "../settings";
import { execute, type RunHooks } from "./execute";
import type { Setup } from "./experiment";
import { RUN_FILE, RunFolder } from "./folder";
import { type Manifest, RUN_FORMAT } from "./format";
import { type Players, withPlayers } from "./players";

export async function startRun(
  setup: Setup,
  path: string,
  execution: Execution,
  hooks: RunHooks,
): Promise<RunEnding> {
  try {
    await assertOursOrEmpty(path, RUN_FILE);
    await openIfSame(path, setup);
    return await withPlayers(setup.settings, execution, hooks, (players) =>
      runWith(players, setup, path, execution, hooks),
    );
  } catch (error) {
    if (hooks.signal.aborted) return "cancelled";
    throw error;
  }
}

export async function resumeRun(path: string, execution: Execution, hooks: RunHooks): Promise<RunEnding> {
  const { manifest, tasks } = await RunFolder.open(path);
  if (manifest.logged)
    throw new Failure(`${path} was made from a log, and has no model to play. Grade it again instead.`);
  // A database that the run lacked may have been supplied since.
  const lacking = tasks.filter(({ expect }) => expect?.sql && locationOf(expect.sql) instanceof Failure);
  // Not beside `manifest.source`, which may name any place.
  await locateDatabases(lacking, join(execution.workspace ?? ".", RUN_FILE), execution);
  return startRun({ source: manifest.source, tasks, settings: manifest.settings }, path, execution, hooks);
}

/** For a caller that already has its models. */
export async function runWith(
  players: Players,
  setup: Setup,
  path: string,
  pace: Pick<Execution, "concurrency" | "tokenBudget">,
  hooks: RunHooks,
): Promise<RunEnding> {
  const manifest: Manifest = {
    format: RUN_FORMAT,
    created: new Date().toISOString(),
    source: setup.source,
    taskCount: setup.tasks.length,
    promptName: setup.promptName,
    settings: setup.settings,
    model: players.model.info,
    helper: players.helper === players.model ? undefined : players.helper.info,
  };
  const { release, lost } = await claim(path, hooks.signal, () =>
    hooks.onProgress?.({
      phase: "preparing",
      message: "Waiting for another window or command to leave the folder",
    }),
  );
  try {
    const folder = (await openIfSame(path, setup)) ?? (await RunFolder.create(path, manifest, setup.tasks));
    assertSame(path, weightsOf(folder.manifest), weightsOf(manifest));
    await keepDatabases(path, setup.tasks);
    await locateKeptDatabases(path, folder.tasks);
    const ending = await execute(folder, players, pace, {
      ...hooks,
      signal: AbortSignal.any([hooks.signal, lost]),
    });
    lost.throwIfAborted();
    return ending;
  } finally {
    await release();
  }
}

const weightsOf = ({ model, helper }: Manifest) => ({
  "the model's digest": model.digest,
  "the helper's digest": helper?.digest,
  "the fingerprint of the model's address": model.address,
  "the fingerprint of the helper's address": helper?.address,
});

async function openIfSame(path: string, { tasks, settings }: Setup): Promise<RunFolder | undefined> {
  if (!RunFolder.exists(path)) return undefined;
  const folder = await RunFolder.open(path);
  assertSame(path, folder.manifest.settings, settings);
  assertSameTasks(path, folder.tasks, tasks);
  return folder;
}
