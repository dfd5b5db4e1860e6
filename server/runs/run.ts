// Starts or resumes a run: connects its models, claims its folder, and plays what is missing.
import type { Access, Backend } from "../backends/backend";
import { connect, parseModel } from "../backends/connect";
import { assertOursOrEmpty, claim } from "../claim";
import type { Execution, RunEnding } from "../protocol";
import { assertSame, assertSameTasks } from "../settings";
import { execute, type RunHooks } from "./execute";
import type { Setup } from "./experiment";
import { RUN_FILE, RunFolder } from "./folder";
import { type Manifest, RUN_FORMAT, type Settings } from "./format";
import type { Players } from "./play";

export async function startRun(
  setup: Setup,
  path: string,
  execution: Execution,
  hooks: RunHooks,
): Promise<RunEnding> {
  const opened: Backend[] = [];
  try {
    await assertOursOrEmpty(path, RUN_FILE);
    await openIfSame(path, setup);
    const players = await connectPlayers(setup.settings, execution, hooks, opened);
    return await runWith(players, setup, path, execution, hooks);
  } catch (error) {
    if (hooks.signal.aborted) return "cancelled";
    throw error;
  } finally {
    for (const backend of opened) backend.close();
  }
}

export async function resumeRun(path: string, execution: Execution, hooks: RunHooks): Promise<RunEnding> {
  const { manifest, tasks } = await RunFolder.open(path);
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
    settings: setup.settings,
    model: players.model.info,
    helper: players.helper === players.model ? undefined : players.helper.info,
  };
  const { release, lost } = await claim(path, hooks.signal);
  try {
    const folder = (await openIfSame(path, setup)) ?? (await RunFolder.create(path, manifest, setup.tasks));
    assertSame(path, weightsOf(folder.manifest), weightsOf(manifest));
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

async function connectPlayers(
  { model, adapter, context, helperModel }: Settings,
  execution: Execution,
  { signal, onProgress }: RunHooks,
  opened: Backend[],
): Promise<Players> {
  const open = async (name: string, options: Access & { adapter?: string }) => {
    const backend = await connect(name, {
      ...options,
      context,
      signal,
      onProgress: (step) => onProgress?.({ phase: "preparing", ...step }),
    });
    opened.push(backend);
    return backend;
  };
  const tested = await open(model, { ...execution.access, adapter });
  if (helperModel === undefined) return { model: tested, helper: tested };

  // A key goes only to the server that it was given for.
  const { access, helperUrl, helperKey } = execution;
  const sameServer = helperUrl === undefined && parseModel(helperModel).kind === parseModel(model).kind;
  const helperAccess = sameServer ? access : { ...access, url: helperUrl, apiKey: helperKey };
  return { model: tested, helper: await open(helperModel, helperAccess) };
}
