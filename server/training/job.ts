// A job's life in its process: claim the folder, wait for the device, train, and say how it ended.
import type { Access, Preparation } from "../backends/backend";
import { parseModel } from "../backends/connect";
import { isModelFolder, REPO } from "../backends/embedded/download";
import { withTrainer } from "../backends/embedded/trainer";
import { Failure, messageOf } from "../failure";
import { assertSame } from "../settings";
import { withDevices } from "./devices";
import { JobFolder, type JobWriter } from "./folder";
import type { Verdict } from "./format";
import { stoppably } from "./stoppable";
import { train } from "./train";

/** However the job ends, its folder says so. */
export async function runJob(path: string, access: Access, interruption: AbortSignal): Promise<void> {
  const folder = await JobFolder.open(path);
  await stoppably(path, interruption, async (signal, lost) => {
    if ((await folder.status()).verdict) return;
    const writer = await folder.writer(lost);
    try {
      writer.append({ type: "finished", verdict: await trainInTurn(writer, access, signal) });
    } catch (error) {
      // A job keeps its model for good.
      const fix = error instanceof Failure && error.fix !== "choose-model" ? error.fix : undefined;
      if (!signal.aborted && !(error instanceof Failure)) console.error(error);
      writer.append(
        signal.aborted ? { type: "stopped" } : { type: "failed", message: messageOf(error), fix },
      );
    }
  });
}

async function trainInTurn(writer: JobWriter, access: Access, signal: AbortSignal): Promise<Verdict> {
  const { job, path } = writer.folder;
  const onProgress = (phase: Preparation) => writer.phase(phase);
  const { name } = parseModel(job.choices.model);
  const wanted = access.placement?.modelFolder ?? name;
  if (!REPO.test(wanted) && !isModelFolder(wanted)) {
    throw new Failure(
      `This machine has no model in ${wanted}. Copy the model's folder here, and name it with: unlost jobs resume JOB --model-folder FOLDER`,
    );
  }
  const { rank, alpha } = job.recipe;
  const lora = { name, rank, alpha, seed: job.choices.seed };
  return withDevices(access.placement?.gpus ?? 1, signal, onProgress, () =>
    withTrainer(lora, { ...access, signal, onProgress }, async (trainer) => {
      assertSame(path, { "the model's digest": job.digest }, { "the model's digest": trainer.info.digest });
      return train({ job, trainer, signal }, await writer.folder.splits(), writer);
    }),
  );
}
