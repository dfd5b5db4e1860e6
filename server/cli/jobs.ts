import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Preparation } from "../backends/backend";
import { Failure } from "../failure";
import { jobsFolder, resumableName } from "../paths";
import { RunFolder } from "../runs/folder";
import { AblationFolder } from "../training/ablation/folder";
import { exportJob } from "../training/export/job";
import { JobFolder } from "../training/folder";
import { runJob } from "../training/job";
import { joinJob } from "../training/join";
import { launch } from "../training/launch";
import { jobLibrary } from "../training/library";
import { createJob, planJob, planJobElsewhere, reopenJob, setUpJob } from "../training/plan";
import { requestStop } from "../training/stoppable";
import { ablationOutcome, carryOnAblation } from "./ablate";
import {
  accessTo,
  COULD_NOT_RUN,
  count,
  INTERRUPTED,
  interruption,
  type Print,
  type Printout,
  PROBLEMS_FOUND,
  type Program,
} from "./command";
import { describeJob, describeJobs, describePlan } from "./job-text";
import {
  adviceOn,
  GPUS_HELP,
  LEADER_HELP,
  MACHINES_HELP,
  type Manner,
  placed,
  withPlacementOptions,
} from "./placement";
import { ProgressDisplay, WATCH_MS, watching } from "./progress";
import { fineTuneOf, withRecipeOptions } from "./recipe-options";

const open = (path: string) => (AblationFolder.exists(path) ? AblationFolder : JobFolder).open(path);

const preparing = (display: ProgressDisplay, signal: AbortSignal) => ({
  ...accessTo(),
  signal,
  onProgress: (step: Preparation) => display.show(step.message, step.fraction),
});

export function addJobCommands(program: Program, print: Print): void {
  const train = program
    .command("train")
    .description("fine-tune a model with MAIGO, and test it before and after; the same command again resumes")
    .argument("<tasks>", "a task file; its tasks need no checks")
    .option("--out <folder>", "the job's folder (default: under .unlost/jobs)")
    .option("--prepare", "only make the folder, to be trained on a GPU server with `jobs resume`");
  withPlacementOptions(withRecipeOptions(train, "default")).action(async (tasks, all) => {
    const [placement, { out, detach, dryRun, prepare, ...flags }] = placed(all);
    if (prepare && (detach ?? dryRun ?? Object.values(placement).some(Boolean))) {
      throw new Failure(
        "--prepare only makes the folder. Leave out --dry-run, and give --detach or the GPU flags to `unlost jobs resume`.",
      );
    }
    const manner = { detach, placement };
    const signal = interruption();
    const display = new ProgressDisplay();
    const options = preparing(display, signal);
    const setup = await setUpJob(await fineTuneOf(tasks, flags), options);
    const path = out ?? join(jobsFolder("."), resumableName(setup.source, setup.choices.model, setup));
    if (prepare) {
      const folder = JobFolder.exists(path)
        ? await reopenJob(setup, path)
        : await createJob(await planJobElsewhere(setup, path, options), setup, path, signal);
      display.close();
      const text = `Copy "${path}" to the server, and run there: unlost jobs resume FOLDER`;
      return print({ ...(await outcomeOf(folder)), text });
    }
    if (JobFolder.exists(path) && !dryRun)
      return print(await carryOn(await reopenJob(setup, path), manner, signal));

    const { job, plan } = await planJob(setup, path, options).finally(() => display.close());
    if (dryRun) return print({ value: plan, text: describePlan(plan) });
    console.error(describePlan(plan));
    print(await carryOn(await createJob(job, setup, path, signal), manner, signal));
  });

  const jobs = program.command("jobs").description("list, show, stop and resume fine-tunes");
  jobs
    .command("list", { isDefault: true })
    .description("list the fine-tunes under .unlost/jobs")
    .action(async () => {
      const value = await jobLibrary().list(jobsFolder("."));
      print({ value, text: describeJobs(value) });
    });
  jobs
    .command("show")
    .description("show how a fine-tune is doing, or its verdict")
    .argument("<job>", "the folder of a job or an ablation")
    .action(async (path) => print(await outcomeOf(await open(path))));
  jobs
    .command("stop")
    .description("stop a fine-tune once it has saved a checkpoint")
    .argument("<job>", "the folder of a job or an ablation")
    .action(async (path) => {
      const folder = await open(path);
      if ((await folder.status()).state === "running") await requestStop(path);
      while ((await folder.status()).state === "running") await sleep(WATCH_MS);
      print(await outcomeOf(folder));
    });
  const resume = jobs
    .command("resume")
    .description("carry on from the last checkpoint")
    .argument("<job>", "the folder of a job or an ablation")
    .option("--detach", "train in the background")
    .option("--model-folder <folder>", "this machine's copy of a model that the job names by its folder");
  withPlacementOptions(resume).action(async (path, flags) => {
    const [placement, { detach }] = placed(flags);
    print(await carryOn(await open(path), { detach, placement }, interruption()));
  });
  jobs
    .command("join")
    .description("lend this machine's GPUs to a fine-tune on another")
    .requiredOption("--model <model>", "the job's model: hf:REPO, or hf:FOLDER for this machine's copy")
    .requiredOption("--leader <host:port>", LEADER_HELP)
    .requiredOption("--machines <n>", MACHINES_HELP, count)
    .requiredOption("--machine <n>", "this machine's number, from 1", count)
    .option("--gpus <n>", GPUS_HELP, count)
    .action(async (flags) => {
      const [placement, { model, machine }] = placed(flags);
      const display = new ProgressDisplay();
      await joinJob(model, machine, placement, preparing(display, interruption())).finally(() =>
        display.close(),
      );
      print({
        value: { state: "ended" },
        text: "The job has ended. The machine that has its folder tells how.",
      });
    });

  program
    .command("export")
    .description("write a fine-tuned model out, or send it to Ollama")
    .argument("<job>", "a finished job's folder")
    .option("--ollama <name>", "create this model in Ollama")
    .option("--url <url>", "Ollama's address")
    .option("--overwrite", "replace Ollama's model of that name")
    .option("--gguf <file>", "a merged GGUF")
    .option("--merged <folder>", "merged safetensors")
    .option("--adapter <folder>", "a PEFT adapter")
    .action(async (path, { url, overwrite, ...to }) => {
      if (Object.keys(to).length === 0)
        throw new Failure("Say where the model goes: --ollama, --gguf, --merged or --adapter.");
      const display = new ProgressDisplay();
      const value = await exportJob(
        await JobFolder.open(path),
        { to, overwrite, access: accessTo(url) },
        { signal: interruption(), onProgress: ({ message, fraction }) => display.show(message, fraction) },
      ).finally(() => display.close());
      const places = Object.entries<string | undefined>({ ...value }).flatMap(([kind, place]) =>
        place ? [`${kind}: ${place}`] : [],
      );
      print({ value, text: places.join("\n") });
    });
}

async function carryOn(
  folder: JobFolder | AblationFolder,
  manner: Manner,
  signal: AbortSignal,
): Promise<Printout> {
  if (folder instanceof AblationFolder) return carryOnAblation(folder, manner, signal);
  const { detach, placement } = manner;
  const access = { ...accessTo(), placement };
  for (const advice of adviceOn(folder.job, placement)) console.error(advice);
  if (detach) {
    await launch(folder, access);
    return outcomeOf(folder);
  }
  await watching(runJob(folder.path, access, signal), async (display) =>
    display.showJob(await folder.status()),
  );
  const { state, verdict } = await folder.status();
  const unfinished = state === "stopped" ? INTERRUPTED : COULD_NOT_RUN;
  return {
    ...(await outcomeOf(folder)),
    status: verdict ? (verdict.errors > 0 ? PROBLEMS_FOUND : 0) : unfinished,
  };
}

async function outcomeOf(folder: JobFolder | AblationFolder): Promise<Printout> {
  if (folder instanceof AblationFolder) return ablationOutcome(folder);
  const dashboard = await folder.dashboard();
  const { state, step, verdict, failure, runs } = dashboard;
  const summaryOf = async (run: string | undefined) => {
    if (run === undefined || !verdict) return null;
    const { views, effects } = await (await RunFolder.open(run)).report();
    return { views, effects };
  };
  return {
    value: {
      folder: folder.path,
      state,
      steps: step,
      adapter: verdict ? resolve(folder.adapter) : null,
      before: await summaryOf(runs.before),
      after: await summaryOf(runs.after),
      verdict,
      error: failure?.message,
    },
    text: describeJob(dashboard),
  };
}
