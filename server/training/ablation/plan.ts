// Plans every job of an ablation before the first one starts, so that a bad setting costs no training.
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { sum } from "simple-statistics";
import type { ConnectOptions } from "../../backends/backend";
import { assertOursOrEmpty, claim } from "../../claim";
import { Failure } from "../../failure";
import { replaceFile } from "../../jsonl";
import type { AblationPlan, AblationRequest } from "../../protocol";
import { assertSame } from "../../settings";
import { JobFolder } from "../folder";
import type { Job } from "../format";
import { isGraded, type JobSetup, planJob, reopenJob, setUpJob } from "../plan";
import { type Ablation, ABLATION_FILE, ABLATION_FORMAT, AblationFolder, queueOf } from "./folder";
import { BASELINE, changesOf, PAPERS_ABLATIONS } from "./variants";

export interface AblationSetup extends Pick<Ablation, "variants" | "seeds"> {
  baseline: JobSetup;
}

export async function setUpAblation(
  { fineTune, variants, seeds }: AblationRequest,
  options: ConnectOptions,
): Promise<AblationSetup> {
  if (variants.length === 0) throw new Failure("An ablation needs a variant to compare with the baseline.");
  variants.forEach(changesOf);
  const baseline = await setUpJob(fineTune, options);
  if (!isGraded(baseline.splits))
    throw new Failure(
      `An ablation compares scores, and the held-out tasks of ${baseline.source} have no checks. Add "expect" to them.`,
    );
  return {
    baseline,
    variants: [BASELINE, ...variants],
    seeds: Array.from({ length: seeds }, (_, index) => baseline.choices.seed + index),
  };
}

/** Every job has the same splits, so that all of them pair by task. */
const jobsOf = (setup: AblationSetup, path: string) =>
  queueOf(path, setup).map(({ variant, seed, path }) => {
    const choices = { ...setup.baseline.choices, ...(variant === BASELINE ? {} : changesOf(variant)), seed };
    return { variant, path, setup: { ...setup.baseline, choices } };
  });

export async function planAblation(
  setup: AblationSetup,
  path: string,
  options: ConnectOptions,
): Promise<{ jobs: { path: string; job: Job }[]; plan: AblationPlan }> {
  await assertOursOrEmpty(path, ABLATION_FILE, ["jobs"]);
  const jobs: ({ variant: string; path: string } & Awaited<ReturnType<typeof planJob>>)[] = [];
  for (const each of jobsOf(setup, path)) {
    const planned = await planJob(each.setup, each.path, options);
    const twin = jobs.find(
      ({ job }) =>
        job.choices.seed === each.setup.choices.seed && isDeepStrictEqual(job.recipe, planned.job.recipe),
    );
    if (twin) {
      const { preset } = each.setup.choices;
      const advice =
        preset === "default" && Object.hasOwn(PAPERS_ABLATIONS, each.variant)
          ? " The paper's ablations are meant for the preset paper-objective."
          : "";
      throw new Failure(
        `The variant ${each.variant} is the same recipe as ${twin.variant}. Leave it out.${advice}`,
      );
    }
    jobs.push({ ...each, ...planned });
  }
  const plans = jobs.map(({ plan }) => plan);
  const [baseline] = plans;
  if (!baseline) throw new Failure("An ablation needs a seed.");
  return {
    jobs,
    plan: {
      recipe: baseline.recipe,
      jobs: jobs.length,
      seconds: [sum(plans.map(({ seconds }) => seconds[0])), sum(plans.map(({ seconds }) => seconds[1]))],
      diskBytes: sum(plans.map(({ diskBytes }) => diskBytes)),
      warnings: [...new Set(plans.flatMap(({ warnings }) => warnings))],
    },
  };
}

export async function createAblation(
  { baseline, variants, seeds }: AblationSetup,
  jobs: { path: string; job: Job }[],
  path: string,
  signal: AbortSignal,
): Promise<AblationFolder> {
  const { release } = await claim(path, signal);
  try {
    if (AblationFolder.exists(path))
      throw new Failure(`Another ablation has just started in ${path}. Choose another folder.`);
    for (const each of jobs) {
      if (JobFolder.exists(each.path) && (await (await JobFolder.open(each.path)).starts()) > 0)
        throw new Failure(`${each.path} already holds a fine-tune. Choose an empty or new folder.`);
      await mkdir(each.path, { recursive: true });
      await JobFolder.create(each.path, each.job, baseline.splits);
    }
    const created = new Date().toISOString();
    const ablation: Ablation = { format: ABLATION_FORMAT, created, source: baseline.source, variants, seeds };
    await replaceFile(join(path, ABLATION_FILE), `${JSON.stringify(ablation, null, 2)}\n`);
    return await AblationFolder.open(path);
  } finally {
    await release();
  }
}

/** Opens an ablation that was started with this very set-up. */
export async function reopenAblation(setup: AblationSetup, path: string): Promise<AblationFolder> {
  const folder = await AblationFolder.open(path);
  const shape = ({ variants, seeds }: Pick<Ablation, "variants" | "seeds">) => ({ variants, seeds });
  assertSame(path, shape(folder.ablation), shape(setup));
  for (const each of jobsOf(setup, path)) await reopenJob(each.setup, each.path);
  return folder;
}
