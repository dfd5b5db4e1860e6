import { cpSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { AblationFolder } from "../../server/training/ablation/folder";
import { JobFolder } from "../../server/training/folder";
import { unlost } from "../support/cli";
import { released } from "../support/fixtures";
import { linesOf, scratch, taskFile } from "../support/scratch";
import { sums } from "../support/sums";
import { tinyModel } from "../support/tiny-model";

const RECIPE = {
  learningRate: 2e-4,
  ema: 0.99,
  preservation: 0.2,
  updates: 1,
  schedule: "constant",
  middleTurns: "one",
  middleLoss: "jensen-shannon",
  weighting: "reliability",
  teacherTemperature: 1,
};

/** The fixtures name the tiny model as a repository, so that they hold no path. */
async function hubCache() {
  const cache = scratch();
  const store = join(cache, "models--unlost--tiny");
  cpSync((await tinyModel()).slice("hf:".length), join(store, "snapshots/released"), { recursive: true });
  mkdirSync(join(store, "refs"));
  writeFileSync(join(store, "refs/main"), "released");
  return { HF_HUB_CACHE: cache };
}

test("the command that began a released job resumes it from its checkpoint, with its recipe", async () => {
  const job = released("job");
  const flags = "--steps 3 --batch 2 --rank 1 --max-tokens 3 --validation-tasks 1 --test-tasks 1".split(" ");
  const train = ["train", taskFile(sums(12)), "--model", "hf:unlost/tiny", ...flags, "--out", job];
  expect((await unlost(train, await hubCache())).json).toMatchObject({ state: "finished", steps: 3 });
  const starts = linesOf(job, "events.jsonl").filter(({ type }) => type === "started");
  expect(starts.map(({ step }) => step)).toEqual([0, 1]);
  expect((await JobFolder.open(job)).job.recipe).toMatchObject(RECIPE);
});

test("a released ablation trains the variant that was waiting", async () => {
  const path = released("ablation");
  expect((await unlost(["jobs", "resume", path], await hubCache())).json).toMatchObject({
    state: "finished",
  });
  const [baseline, variant] = (await AblationFolder.open(path)).queue.map(({ folder }) => folder);
  expect(await baseline.starts()).toBe(1);
  expect(variant.job.recipe).toMatchObject({ ...RECIPE, middleTurns: "none" });
});
