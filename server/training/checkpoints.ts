// `checkpoints/step-N`: an adapter with its teacher and optimiser. One exists whole, or not at all.
import { existsSync } from "node:fs";
import { copyFile, readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { ADAPTER_SETTINGS, ADAPTER_WEIGHTS } from "../backends/embedded/adapter";
import type { Trainer } from "../backends/embedded/trainer";
import { Failure, FULL_DISK, messageOf } from "../failure";
import { writeFolder } from "../whole-folder";

const ADAPTER_FILES = [ADAPTER_SETTINGS, ADAPTER_WEIGHTS];
/** The engine passes on only the words of the system. */
const NO_ROOM = /no space left|not enough space|quota exceeded/i;

export class Checkpoints {
  constructor(private readonly root: string) {}

  at(step: number): string {
    return join(this.root, `step-${step}`);
  }

  /** A later checkpoint is of no use once the record of its steps is lost. */
  async latest(lastRecorded: number): Promise<number> {
    const steps = (await this.names()).flatMap((name) => /^step-(\d+)$/.exec(name)?.[1] ?? []).map(Number);
    return Math.max(0, ...steps.filter((step) => step <= lastRecorded));
  }

  /** Step 0 stays too: it is the base model, which the test measures. */
  async save(trainer: Trainer, step: number, best = 0): Promise<void> {
    await writeFolder(this.at(step), (partial) =>
      trainer.save(partial).catch((error: unknown) => {
        if (!NO_ROOM.test(messageOf(error))) throw error;
        throw new Failure(`Cannot write ${this.at(step)}. ${FULL_DISK}`, { cause: error });
      }),
    );
    const kept = [0, best, step].map((each) => this.at(each));
    for (const name of await this.names()) {
      const path = join(this.root, name);
      if (name.startsWith("step-") && !kept.includes(path)) await rm(path, { recursive: true });
    }
  }

  publish(step: number, folder: string): Promise<void> {
    return writeFolder(folder, (partial) =>
      Promise.all(ADAPTER_FILES.map((name) => copyFile(join(this.at(step), name), join(partial, name)))),
    );
  }

  private async names(): Promise<string[]> {
    return existsSync(this.root) ? readdir(this.root) : [];
  }
}
