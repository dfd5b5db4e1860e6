// `checkpoints/step-N`: an adapter with its teacher and optimiser. One exists whole, or not at all.
import { existsSync } from "node:fs";
import { copyFile, mkdir, readdir, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { ADAPTER_SETTINGS, ADAPTER_WEIGHTS } from "../backends/embedded/adapter";
import type { Trainer } from "../backends/embedded/trainer";

const ADAPTER_FILES = [ADAPTER_SETTINGS, ADAPTER_WEIGHTS];

async function writeWhole(folder: string, write: (partial: string) => Promise<unknown>): Promise<void> {
  if (existsSync(folder)) return;
  const partial = `${folder}.partial`;
  await mkdir(partial, { recursive: true });
  await write(partial);
  await rename(partial, folder);
}

export class Checkpoints {
  constructor(private readonly root: string) {}

  at(step: number): string {
    return join(this.root, `step-${step}`);
  }

  async latest(): Promise<number | undefined> {
    const steps = (await this.names()).flatMap((name) => /^step-(\d+)$/.exec(name)?.[1] ?? []).map(Number);
    return steps.length > 0 ? Math.max(...steps) : undefined;
  }

  /** Step 0 stays too: it is the base model, which the test measures. */
  async save(trainer: Trainer, step: number, best = 0): Promise<void> {
    await writeWhole(this.at(step), (partial) => trainer.save(partial));
    const kept = [0, best, step].map((each) => this.at(each));
    for (const name of await this.names()) {
      const path = join(this.root, name);
      if (name.startsWith("step-") && !kept.includes(path)) await rm(path, { recursive: true });
    }
  }

  publish(step: number, folder: string): Promise<void> {
    return writeWhole(folder, (partial) =>
      Promise.all(ADAPTER_FILES.map((name) => copyFile(join(this.at(step), name), join(partial, name)))),
    );
  }

  private async names(): Promise<string[]> {
    return existsSync(this.root) ? readdir(this.root) : [];
  }
}
