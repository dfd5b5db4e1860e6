import { join } from "node:path";
import type { Preparation } from "../backends/backend";
import { assertExportable, type ExportFiles, exportTo } from "../documents/export";
import { asText } from "../documents/text";
import { Failure } from "../failure";
import { ablationsFolder, resumableName } from "../paths";
import { ablationBlocks, exportableAblation } from "../training/ablation/export";
import { AblationFolder } from "../training/ablation/folder";
import { createAblation, planAblation, reopenAblation, setUpAblation } from "../training/ablation/plan";
import { runAblation } from "../training/ablation/queue";
import { ablationResults } from "../training/ablation/results";
import { summarise } from "../training/ablation/summary";
import { PAPERS_ABLATIONS } from "../training/ablation/variants";
import { launch } from "../training/launch";
import { duration, gigabytes, plural } from "../units";
import {
  accessTo,
  count,
  INTERRUPTED,
  interruption,
  type Print,
  type Printout,
  PROBLEMS_FOUND,
  type Program,
} from "./command";
import { withExportOptions } from "./export-options";
import { type Manner, placed, withPlacementOptions } from "./placement";
import { ProgressDisplay, watching } from "./progress";
import { fineTuneOf, withRecipeOptions } from "./recipe-options";

const papers = Object.keys(PAPERS_ABLATIONS);

export function addAblateCommand(program: Program, print: Print): void {
  const ablate = program
    .command("ablate")
    .description("train a recipe and its variants in turn, and compare them; the same command again resumes")
    .argument("<tasks>", "a task file with checks")
    .option("--variant <variants...>", `${papers.join(", ")}, or SETTING=VALUE (default: the first four)`)
    .option("--seeds <n>", "how many seeds each is trained with", count, 2)
    .option("--out <folder>", "the ablation's folder (default: under .unlost/ablations)");
  withPlacementOptions(withRecipeOptions(withExportOptions(ablate), "paper-objective")).action(
    async (tasks, { variant: variants = papers, seeds, out, detach, dryRun, ...others }) => {
      const [placement, { html, markdown, csv, junit, ...flags }] = placed(others);
      assertOneMachine(placement);
      const manner = { detach, placement };
      const files = { html, markdown, csv, junit };
      assertExportable(files);
      const signal = interruption();
      const display = new ProgressDisplay();
      const onProgress = (step: Preparation) => display.show(step.message, step.fraction);
      const options = { ...accessTo(), signal, onProgress };
      const setup = await setUpAblation(
        { fineTune: await fineTuneOf(tasks, flags), variants, seeds },
        options,
      );
      const { source, choices } = setup.baseline;
      const path = out ?? join(ablationsFolder("."), resumableName(source, choices.model, setup));
      if (AblationFolder.exists(path) && !dryRun)
        return print(await carryOnAblation(await reopenAblation(setup, path), manner, signal, files));

      const { jobs, plan } = await planAblation(setup, path, options).finally(() => display.close());
      const [short, long] = plan.seconds.map(duration);
      const text = [
        `${plural(plan.jobs, "fine-tune")}: about ${short} with short replies and ${long} with long ones, and their tests; ${gigabytes(plan.diskBytes)} of disk.`,
        ...plan.warnings,
      ].join("\n");
      if (dryRun) return print({ value: plan, text });
      console.error(text);
      print(await carryOnAblation(await createAblation(setup, jobs, path, signal), manner, signal, files));
    },
  );
}

/** The other machines would have to join anew for each job. */
function assertOneMachine({ leader }: Manner["placement"]): void {
  if (leader !== undefined)
    throw new Failure("An ablation runs on one machine. Leave out --machines and --leader.");
}

export async function carryOnAblation(
  folder: AblationFolder,
  { detach, placement }: Manner,
  signal: AbortSignal,
  files: ExportFiles = {},
): Promise<Printout> {
  assertOneMachine(placement);
  const access = { ...accessTo(), placement };
  if (detach) {
    await launch(folder, access);
    return ablationOutcome(folder, files);
  }
  await watching(runAblation(folder.path, access, signal), async (display) => {
    const job = (await folder.status()).jobs.find(({ state }) => state === "running");
    if (job) display.showJob(job, `${job.variant}, seed ${job.seed}: `);
  });
  const { state } = await folder.status();
  const status = state === "finished" ? 0 : state === "failed" ? PROBLEMS_FOUND : INTERRUPTED;
  return { ...(await ablationOutcome(folder, files)), status };
}

export async function ablationOutcome(folder: AblationFolder, files: ExportFiles = {}): Promise<Printout> {
  const [status, variants] = [await folder.status(), await ablationResults(folder)];
  const summary = summarise(status, variants);
  await exportTo(files, exportableAblation(status, variants, summary));
  const { state } = status;
  const next = state === "running" ? "To look again: unlost jobs show" : "To go on: unlost jobs resume";
  const lines = [`The ablation is ${state}.${state === "finished" ? "" : ` ${next} "${folder.path}"`}`];
  return {
    value: { folder: folder.path, state, verdict: summary.verdict, variants },
    text: asText([...ablationBlocks(summary), { lines }]),
  };
}
