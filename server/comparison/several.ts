// Turns lists of models and prompts into one ordinary run for each combination.
import { join } from "node:path";
import { Failure } from "../failure";
import { resumableName } from "../paths";
import type { Experiment, NamedPrompt, PlannedRun, Variations } from "../protocol";
import { type Setup, setUp } from "../runs/experiment";
import { plan } from "../runs/plan";
import { labelsOf } from "./changes";
import { NO_PROMPT, promptFile, promptNamed } from "./prompts";

export type ReadyRun = PlannedRun & { setup: Setup };

const MOST_RUNS = 100;

const orOne = <T>(items: T[]): (T | undefined)[] => (items.length > 0 ? items : [undefined]);

function varied(base: Experiment, model?: string, system?: NamedPrompt, added?: NamedPrompt): Experiment {
  const { settings } = base;
  return {
    ...base,
    promptName: [system?.name, added?.name].filter(Boolean).join(" + ") || undefined,
    settings: { ...settings, model: model ?? settings.model, system: system?.text, addedSystem: added?.text },
  };
}

/** Checks every run before any starts. A model's runs are neighbours, so that it is loaded once. */
export async function planRuns(
  base: Experiment,
  { models, systems, prompts }: Variations,
  root: string,
): Promise<ReadyRun[]> {
  const count = [models, systems, prompts].reduce((product, list) => product * (list.length || 1), 1);
  if (count > MOST_RUNS)
    throw new Failure(
      `These models and prompts make ${count} runs, and the limit is ${MOST_RUNS}. Name fewer.`,
    );
  const replacing = await Promise.all(systems.map(promptFile));
  const adding = await Promise.all(
    prompts.map(async (name) => (name === NO_PROMPT ? undefined : promptNamed(name))),
  );
  const experiments = orOne(models).flatMap((model) =>
    orOne(replacing).flatMap((system) => orOne(adding).map((added) => varied(base, model, system, added))),
  );

  const runs = new Map<string, Omit<ReadyRun, "label">>();
  for (const experiment of experiments) {
    const setup = await setUp(experiment);
    const { source, tasks, settings } = setup;
    const folder = join(root, resumableName(source, settings.model, { source, tasks, settings }));
    if (runs.has(folder))
      throw new Failure(
        "A model or a prompt is given twice, or two prompt files hold the same text. Give each once.",
      );
    runs.set(folder, { experiment, setup, folder, calls: plan(tasks, settings).calls });
  }
  const planned = [...runs.values()];
  const labels = labelsOf(
    planned.map(({ setup: { source, settings, promptName }, folder }) => ({
      source,
      model: settings.model,
      promptName,
      folder,
    })),
  );
  return planned.map((run, index) => ({ ...run, label: labels[index] ?? "" }));
}
