// An ablation on disk: ablation.json, and an ordinary job for each variant and seed.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { sum } from "simple-statistics";
import { z } from "zod";
import { isClaimed } from "../../claim";
import { Failure } from "../../failure";
import { readVersioned } from "../../jsonl";
import { Library } from "../../library";
import type { AblationStatus } from "../../protocol";
import { JobFolder } from "../folder";

export const ABLATION_FILE = "ablation.json";
export const ABLATION_FORMAT = 1;

const ablationSchema = z.object({
  format: z.literal(ABLATION_FORMAT),
  created: z.iso.datetime(),
  /** The task file's name, without its folder. */
  source: z.string(),
  /** The baseline comes first. */
  variants: z.array(z.string()).min(2),
  seeds: z.array(z.int()).min(1),
});
export type Ablation = z.infer<typeof ablationSchema>;

/** In the order of training: a seed's variants come together, so that an early look compares them all. */
export const queueOf = (path: string, { variants, seeds }: Pick<Ablation, "variants" | "seeds">) =>
  seeds.flatMap((seed) =>
    variants.map((variant, index) => ({
      variant,
      seed,
      path: join(path, "jobs", `seed${seed}-${index}-${variant.replace(/[^\w.]+/g, "-").slice(0, 60)}`),
    })),
  );

export class AblationFolder {
  readonly log;

  private constructor(
    readonly path: string,
    readonly ablation: Ablation,
    readonly queue: { variant: string; seed: number; folder: JobFolder }[],
  ) {
    this.log = join(path, "log.txt");
  }

  static exists(path: string): boolean {
    return existsSync(join(path, ABLATION_FILE));
  }

  static async open(path: string): Promise<AblationFolder> {
    if (!AblationFolder.exists(path))
      throw new Failure(`${path} is not an ablation's folder: it has no ${ABLATION_FILE}.`);
    const ablation = await readVersioned(join(path, ABLATION_FILE), ablationSchema, ABLATION_FORMAT);
    const queue = queueOf(path, ablation).map(async ({ path, ...place }) => ({
      ...place,
      folder: await JobFolder.open(path),
    }));
    return new AblationFolder(path, ablation, await Promise.all(queue));
  }

  async starts(): Promise<number> {
    return sum(await Promise.all(this.queue.map(({ folder }) => folder.starts())));
  }

  async status(): Promise<AblationStatus> {
    const alive = await isClaimed(this.path);
    const jobs = await Promise.all(
      this.queue.map(async ({ folder, ...place }) => ({
        ...place,
        ...(await folder.status()),
        waiting: (await folder.starts()) === 0,
      })),
    );
    const left = jobs.filter(({ state }) => state !== "finished");
    const idle = left.every(({ state }) => state === "failed") ? "failed" : "stopped";
    const { source, created } = this.ablation;
    const state = left.length === 0 ? "finished" : alive ? "running" : idle;
    return { folder: this.path, source, created, state, jobs };
  }
}

export const ablationLibrary = () =>
  new Library({
    manifest: ABLATION_FILE,
    open: (path) => AblationFolder.open(path),
    describe: (ablation) => ablation.status(),
    created: ({ created }) => created,
  });
