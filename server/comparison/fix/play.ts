// Plays the runs that a search still needs.
import { claim } from "../../claim";
import type { Execution, Preparation, RunEnding, RunProgress } from "../../protocol";
import { type Players, withPlayers } from "../../runs/players";
import { runWith } from "../../runs/run";
import { assertSame } from "../../settings";
import { duration } from "../../units";
import type { FixFolder } from "./folder";
import { BASELINE } from "./remedies";
import { CONFIRMATION, search, type Stage } from "./search";

interface Hooks {
  signal: AbortSignal;
  /** `detail` changes often, and `message` once for each run. */
  onProgress?: (progress: Preparation & { detail?: string }) => void;
}

export async function findFix(folder: FixFolder, execution: Execution, hooks: Hooks): Promise<RunEnding> {
  const { signal } = hooks;
  const onProgress = (step: RunProgress) => step.phase === "preparing" && hooks.onProgress?.(step);
  try {
    return await withPlayers(folder.manifest.settings, execution, { signal, onProgress }, (players) =>
      searchWith(players, folder, execution, hooks),
    );
  } catch (error) {
    if (signal.aborted) return "cancelled";
    throw error;
  }
}

/** Every run of a search must meet the same weights. */
async function assertSameModel(folder: FixFolder, { model }: Players): Promise<void> {
  const [first] = folder.stages;
  const stored = first && (await folder.run(first, BASELINE))?.manifest.model;
  const identity = ({ digest, address }: typeof model.info) => ({ "the model's digest": digest ?? address });
  if (stored) assertSame(folder.path, identity(stored), identity(model.info));
}

export async function searchWith(
  players: Players,
  folder: FixFolder,
  { concurrency }: Pick<Execution, "concurrency">,
  hooks: Hooks,
): Promise<RunEnding> {
  const { manifest, stages, tasks } = folder;
  const { release, lost } = await claim(folder.path, hooks.signal);
  const signal = AbortSignal.any([hooks.signal, lost]);
  // Retrying a stage's errors could change a choice that later results rest on, or allow a second confirmation.
  const isClosed = (stage: Stage) =>
    stages
      .slice(stages.findIndex(({ name }) => name === stage.name) + 1)
      .some((later) => folder.hasBegun(later));
  const titleOf = ({ name }: Stage) => {
    if (name === CONFIRMATION) return "Confirming on held-out tasks";
    const [round, most] = [stages.findIndex((stage) => stage.name === name) + 1, manifest.rounds.length];
    return `Round ${round} of ${round < most ? "at most " : ""}${most}`;
  };
  try {
    await assertSameModel(folder, players);
    await search(manifest.remedies, { rounds: manifest.rounds, tasks }, async (stage, remedy) => {
      const known = await folder.read(stage, remedy);
      const hasErrors = known.paired.some(({ failed }) => failed.length > 0);
      if (known.finished && (!hasErrors || isClosed(stage))) return known;
      const message = `${titleOf(stage)}: ${remedy.name}`;
      const onProgress = (progress: RunProgress) => {
        if (progress.phase !== "running") return;
        const { calls, totalCalls, secondsLeft } = progress;
        const detail = secondsLeft ? `about ${duration(secondsLeft)} left` : undefined;
        hooks.onProgress?.({ message, fraction: calls / totalCalls, detail });
      };
      await runWith(
        players,
        folder.setupOf(stage, remedy),
        folder.runPath(stage.name, remedy),
        { concurrency },
        { signal, onProgress },
      );
      signal.throwIfAborted();
      return folder.read(stage, remedy);
    });
    return "finished";
  } finally {
    await release();
  }
}
