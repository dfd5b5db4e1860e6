// Trains an ablation's jobs one after another.
import { existsSync } from "node:fs";
import { cp } from "node:fs/promises";
import type { Access } from "../../backends/backend";
import { writeFolder } from "../../whole-folder";
import type { JobFolder } from "../folder";
import { runJob } from "../job";
import { stoppably } from "../stoppable";
import { AblationFolder } from "./folder";

const OF_THE_BASE_MODEL = ["validation-0", "before"];

/** A job that fails does not hold up the others. Stopping one stops the queue. */
export const runAblation = (path: string, access: Access, interruption: AbortSignal): Promise<void> =>
  stoppably(path, interruption, async (signal) => {
    const finished: JobFolder[] = [];
    for (const { folder } of (await AblationFolder.open(path)).queue) {
      if (signal.aborted) return;
      await borrowBaseScores(folder, finished);
      await runJob(folder.path, access, signal);
      const { state } = await folder.status();
      if (state === "stopped") return;
      if (state === "finished") finished.push(folder);
    }
  });

/** The base model need not be measured again on the same tasks, with the same seed and token limit. */
async function borrowBaseScores(folder: JobFolder, finished: JobFolder[]): Promise<void> {
  const { choices, recipe } = folder.job;
  const lender = finished.find(
    ({ job }) => job.choices.seed === choices.seed && job.recipe.answerTokens === recipe.answerTokens,
  );
  for (const name of OF_THE_BASE_MODEL) {
    const from = lender?.evaluation(name);
    if (from !== undefined && existsSync(from))
      await writeFolder(folder.evaluation(name), (partial) => cp(from, partial, { recursive: true }));
  }
}
