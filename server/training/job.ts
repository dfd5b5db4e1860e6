// A job's life in its process: claim the folder, wait for the device, train, and say how it ended.
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import type { Access, Preparation } from "../backends/backend";
import { parseModel } from "../backends/connect";
import { openTrainer } from "../backends/embedded/trainer";
import { Failure, messageOf } from "../failure";
import { lock, type Release } from "../lock";
import { cacheFolder } from "../paths";
import { fingerprint } from "../random";
import { assertSame } from "../settings";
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
  const release = await waitForDevice(signal, onProgress);
  try {
    const { rank, alpha } = job.recipe;
    const lora = { name: parseModel(job.choices.model).name, rank, alpha, seed: job.choices.seed };
    const trainer = await openTrainer(lora, { ...access, signal, onProgress });
    try {
      assertSame(path, { "the model's digest": job.digest }, { "the model's digest": trainer.info.digest });
      return await train({ job, trainer, signal }, await writer.folder.splits(), writer);
    } finally {
      trainer.close();
    }
  } finally {
    await release();
  }
}

async function waitForDevice(
  signal: AbortSignal,
  onProgress: (phase: Preparation) => void,
): Promise<Release> {
  await mkdir(cacheFolder(), { recursive: true });
  const device = fingerprint(process.env.CUDA_VISIBLE_DEVICES?.split(",")[0] ?? "0").slice(0, 8);
  return lock(join(cacheFolder(), `device-${device}`), {
    signal,
    onWait: () => onProgress({ message: "Waiting for another fine-tune to finish" }),
  });
}
