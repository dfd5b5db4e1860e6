import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Preparation } from "../backends/backend";
import { Failure } from "../failure";
import { folderName, jobsFolder } from "../paths";
import type { ChoicesInput } from "../protocol";
import { fingerprint } from "../random";
import { RunFolder } from "../runs/folder";
import { readPromptFile } from "../tasks/read";
import { exportJob } from "../training/export/job";
import { JobFolder } from "../training/folder";
import { choicesSchema } from "../training/format";
import { runJob } from "../training/job";
import { launch } from "../training/launch";
import { jobLibrary } from "../training/library";
import { createJob, planJob, reopenJob, setUpJob } from "../training/plan";
import {
  accessTo,
  COULD_NOT_RUN,
  count,
  INTERRUPTED,
  interruption,
  number,
  type Print,
  type Printout,
  PROBLEMS_FOUND,
  type Program,
} from "./command";
import { describeJob, describeJobs, describePlan } from "./job-text";
import { ProgressDisplay } from "./progress";

const defaults = choicesSchema.parse({});
const WATCH_MS = 500;

export function addJobCommands(program: Program, print: Print): void {
  program
    .command("train")
    .description("fine-tune a model with MAIGO, and test it before and after; the same command again resumes")
    .argument("<tasks>", "a task file; its tasks need no checks")
    .option("--model <model>", "hf:REPO_OR_FOLDER", defaults.model)
    .option("--out <folder>", "the job's folder (default: under .unlost/jobs)")
    .option("--detach", "train in the background")
    .option("--dry-run", "estimate time, memory and disk, and stop")
    .option("--seed <n>", "the seed of the splits, the order and all sampling", number, defaults.seed)
    .option("--system <file>", "a system prompt that replaces the tasks' own")
    .option("--test <tasks>", "test on this file, and not on a part of the first")
    .option("--test-tasks <n>", "the most tasks to test on", count, defaults.testTasks)
    .option(
      "--validation-tasks <n>",
      "the most tasks to choose a checkpoint on",
      count,
      defaults.validationTasks,
    )
    .optionsGroup("Recipe (each replaces the preset's value):")
    .option("--preset <name>", "default, which fits the model and the machine, or paper", defaults.preset)
    .option("--steps <n>", "optimiser steps", count)
    .option("--batch <n>", "conversations in a step", count)
    .option("--learning-rate <rate>", "of AdamW", number)
    .option("--rank <n>", "of the LoRA", count)
    .option("--alpha <n>", "of the LoRA (default: twice the rank)", count)
    .option("--ema <share>", "how much of itself the teacher keeps at each step", number)
    .option("--preservation <chance>", "that a step trains on one-message tasks", number)
    .option("--teacher-turns <how>", "joined into one message, or separate")
    .option("--max-tokens <n>", "the limit of every reply", count)
    .option("--middle-tokens <n>", "the limit of each earlier reply", count)
    .option("--answer-tokens <n>", "the limit of the last reply", count)
    .option("--validate-every <n>", "steps between validations", count)
    .action(async (tasks, { out, detach, dryRun, test, system, maxTokens, ...chosen }) => {
      const signal = interruption();
      const display = new ProgressDisplay();
      const options = {
        ...accessTo(),
        signal,
        onProgress: (step: Preparation) => display.show(step.message, step.fraction),
      };
      const choices = {
        ...(maxTokens && { middleTokens: maxTokens, answerTokens: maxTokens }),
        ...chosen,
      } as ChoicesInput;
      const prompt = system === undefined ? undefined : await readPromptFile(system);
      const setup = await setUpJob({ tasks, test, system: prompt, choices }, options);
      const path =
        out ??
        join(jobsFolder("."), folderName(setup.source, setup.choices.model, fingerprint(setup).slice(0, 8)));
      if (JobFolder.exists(path) && !dryRun)
        return print(await carryOn(await reopenJob(setup, path), detach, signal));

      const { job, plan } = await planJob(setup, path, options).finally(() => display.close());
      if (dryRun) return print({ value: plan, text: describePlan(plan) });
      console.error(describePlan(plan));
      print(await carryOn(await createJob(job, setup, path, signal), detach, signal));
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
    .argument("<job>", "a job's folder")
    .action(async (path) => print(await outcomeOf(await JobFolder.open(path))));
  jobs
    .command("stop")
    .description("stop a fine-tune once it has saved a checkpoint")
    .argument("<job>", "a job's folder")
    .action(async (path) => {
      const folder = await JobFolder.open(path);
      if ((await folder.status()).state === "running") await folder.requestStop();
      while ((await folder.status()).state === "running") await sleep(WATCH_MS);
      print(await outcomeOf(folder));
    });
  jobs
    .command("resume")
    .description("carry on from the last checkpoint")
    .argument("<job>", "a job's folder")
    .option("--detach", "train in the background")
    .action(async (path, { detach }) =>
      print(await carryOn(await JobFolder.open(path), detach, interruption())),
    );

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
  folder: JobFolder,
  detach: boolean | undefined,
  signal: AbortSignal,
): Promise<Printout> {
  if (detach) {
    await launch(folder, accessTo());
    return outcomeOf(folder);
  }
  const display = new ProgressDisplay();
  const watcher = setInterval(
    () =>
      void folder.status().then(
        (status) => display.showJob(status),
        () => undefined,
      ),
    WATCH_MS,
  );
  await runJob(folder.path, accessTo(), signal).finally(() => {
    clearInterval(watcher);
    display.close();
  });
  const { state, verdict } = await folder.status();
  const unfinished = state === "stopped" ? INTERRUPTED : COULD_NOT_RUN;
  return {
    ...(await outcomeOf(folder)),
    status: verdict ? (verdict.errors > 0 ? PROBLEMS_FOUND : 0) : unfinished,
  };
}

async function outcomeOf(folder: JobFolder): Promise<Printout> {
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
