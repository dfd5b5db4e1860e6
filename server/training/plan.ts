// Turns what a user asked for into a job, or refuses with advice before anything long begins.
import { readFile } from "node:fs/promises";
import { basename, join, resolve } from "node:path";
import { z } from "zod";
import type { ConnectOptions } from "../backends/backend";
import { parseModel } from "../backends/connect";
import { downloadModel, isModelFolder } from "../backends/embedded/download";
import { prospectsOf } from "../backends/embedded/trainer";
import { assertOursOrEmpty, claim } from "../claim";
import { Failure } from "../failure";
import type { FineTune, JobPlan } from "../protocol";
import { loadTasks } from "../runs/experiment";
import { assertSame, assertSameTasks, parseSettings } from "../settings";
import { gigabytes } from "../units";
import { assertRoom } from "./disk";
import { estimate, shapeSchema } from "./estimate";
import { hasCheck } from "./evaluate";
import { canExportGguf } from "./export/architectures";
import { JOB_FILE, JobFolder } from "./folder";
import { type Choices, choicesSchema, type Job, JOB_FORMAT } from "./format";
import { recipeFor } from "./presets";
import { suggestSources } from "./sources";
import { split, type Splits } from "./splits";

export interface JobSetup {
  source: string;
  choices: Choices;
  splits: Splits;
}

const FEW_TEST_TASKS = 50;
const USABLE_MEMORY = 0.95;

const configSchema = z.looseObject({
  model_type: z.string(),
  dtype: z.string().nullish(),
  torch_dtype: z.string().nullish(),
  text_config: z.unknown().optional(),
});

export const isGraded = ({ validation, test }: Splits): boolean =>
  validation.some(hasCheck) && test.some(hasCheck);

export async function setUpJob(
  { tasks, test, system, choices: chosen }: FineTune,
  options: ConnectOptions,
): Promise<JobSetup> {
  const choices = parseSettings(choicesSchema, chosen);
  const { kind, name } = parseModel(choices.model);
  if (kind !== "hf") {
    const [source] = await suggestSources(choices.model, options);
    const advice = source
      ? `It seems to come from ${source.model}: train that`
      : "Train its Hugging Face source, as hf:OWNER/NAME";
    throw new Failure(
      `Training needs the original weights, which ${choices.model} does not give. ${advice}, and export the result.`,
      { fix: "choose-model" },
    );
  }
  // The job's process has another working folder.
  if (isModelFolder(name)) choices.model = `hf:${resolve(name)}`;
  const load = async (path: string) =>
    (await loadTasks(path)).map((task) => ({ ...task, system: system ?? task.system }));
  const splits = split(await load(tasks), test === undefined ? undefined : await load(test), choices);
  if (splits.training.every(({ shards }) => shards.length < 2)) {
    throw new Failure(
      `${tasks} has no training task with two or more shards, so there is no history to learn from.`,
    );
  }
  return { source: basename(tasks), choices, splits };
}

async function readModel(name: string, options: ConnectOptions) {
  const model = await downloadModel(parseModel(name).name, options, "settings");
  const config = configSchema.parse(JSON.parse(await readFile(join(model.folder, "config.json"), "utf8")));
  const dimensions = shapeSchema.safeParse(config.text_config ?? config).data;
  if (!dimensions)
    throw new Failure(`The engine cannot train the ${config.model_type} architecture.`, {
      fix: "choose-model",
    });
  return { model, config, dimensions };
}

function jobFor(
  { source, choices, splits }: JobSetup,
  { model, config, dimensions }: Awaited<ReturnType<typeof readModel>>,
  device: string,
): Job {
  return {
    format: JOB_FORMAT,
    created: new Date().toISOString(),
    source,
    choices,
    digest: model.digest,
    architecture: config.model_type,
    recipe: recipeFor(choices, device, dimensions.hidden_size),
    splits: {
      training: splits.training.length,
      validation: splits.validation.length,
      test: splits.test.length,
    },
    graded: isGraded(splits),
  };
}

/** For a GPU on another machine. This one needs neither Python nor the weights, and its size does not matter. */
export async function planJobElsewhere(setup: JobSetup, path: string, options: ConnectOptions): Promise<Job> {
  await assertOursOrEmpty(path, JOB_FILE);
  return jobFor(setup, await readModel(setup.choices.model, options), "cuda");
}

export async function planJob(
  setup: JobSetup,
  path: string,
  options: ConnectOptions,
): Promise<{ job: Job; plan: JobPlan }> {
  const { choices, splits } = setup;
  await assertOursOrEmpty(path, JOB_FILE);
  const read = await readModel(choices.model, options);
  const { model, config, dimensions } = read;
  const inFloat32 = (config.dtype ?? config.torch_dtype) === "float32";
  const suitsGguf = canExportGguf(config.model_type);
  const { hardware, exportObstacle } = await prospectsOf(
    { ...model, storedInFloat32: inFloat32, suitsGguf },
    options,
  );
  const job = jobFor(setup, read, hardware.device);
  const { recipe, graded } = job;
  const { leastMemoryBytes, ...needs } = estimate(
    recipe,
    splits,
    { ...dimensions, parameters: model.weightBytes / (inFloat32 ? 4 : 2) },
    hardware,
  );

  if (leastMemoryBytes > hardware.memory * USABLE_MEMORY) {
    throw new Failure(
      `Training ${choices.model} needs at least ${gigabytes(leastMemoryBytes)} of memory, and this ${hardware.name} has ${gigabytes(hardware.memory)}. Choose a smaller model, lower the rank or the answer's token limit, or train on a larger GPU.`,
      { fix: "choose-model" },
    );
  }
  const download = model.complete ? 0 : model.weightBytes;
  await assertRoom(
    [
      [path, needs.diskBytes],
      [model.folder, download],
    ],
    "fine-tune",
    "lower the rank",
  );

  const tested = graded ? splits.test.filter(hasCheck).length : splits.test.length;
  const warnings = [
    exportObstacle,
    !suitsGguf &&
      `A ${config.model_type} model cannot be exported to GGUF or Ollama, only as an adapter or as safetensors.`,
    !graded && "The held-out tasks have no checks, so the verdict cannot say whether answers improved.",
    tested < FEW_TEST_TASKS &&
      `Only ${tested} of the tasks will test the result, so its interval will be wide.`,
    download > 0 && `The model will be downloaded first (${gigabytes(download)}).`,
  ].filter((warning) => typeof warning === "string");
  const diskBytes = needs.diskBytes + download;
  return {
    job,
    plan: { recipe, splits: job.splits, graded, ...needs, diskBytes, device: hardware.name, warnings },
  };
}

export async function createJob(
  job: Job,
  { splits }: JobSetup,
  path: string,
  signal: AbortSignal,
): Promise<JobFolder> {
  const { release } = await claim(path, signal);
  try {
    if (JobFolder.exists(path))
      throw new Failure(`Another fine-tune has just started in ${path}. Choose another folder.`);
    return await JobFolder.create(path, job, splits);
  } finally {
    await release();
  }
}

/** Opens a job that was started with this very set-up. */
export async function reopenJob({ choices, splits }: JobSetup, path: string): Promise<JobFolder> {
  const folder = await JobFolder.open(path);
  assertSame(path, folder.job.choices, choices);
  assertSameTasks(path, Object.values(await folder.splits()).flat(), Object.values(splits).flat());
  return folder;
}
