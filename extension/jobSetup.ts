// From a click on Fine-tune to a job that the user has agreed to.
import { basename } from "node:path";
import * as vscode from "vscode";
import type { ChoicesInput, FineTune, JobPlan } from "../server/protocol";
import { duration, gigabytes, plural } from "../server/units";
import { asFailure, fixOf } from "./failures";
import { callWithProgress } from "./jobProgress";
import { askInteger, type Choice } from "./prompts";
import type { Remedies } from "./remedies";
import { serverOf, type Servers } from "./servers";
import { setting } from "./settings";
import { savedWorkspaceOf } from "./target";
import { withoutLinks } from "./wording";
import type { Worker } from "./worker";

export interface SetupServices {
  worker: Worker;
  servers: Servers;
  remedies: Remedies;
}

export async function setUpJob(
  file: vscode.Uri,
  services: SetupServices,
): Promise<{ fineTune: FineTune; folder: string } | undefined> {
  const { worker, servers } = services;
  const workspace = await savedWorkspaceOf(file);
  if (!workspace) return undefined;
  const choices: ChoicesInput = { ...setting("fineTune"), model: setting("model") };
  const chooseModel = async () => {
    const model = await askModel(services);
    if (model) choices.model = model;
    return model !== undefined;
  };
  if (serverOf(choices.model) && !(await chooseModel())) return undefined;

  const fineTune = { tasks: file.fsPath, choices };
  for (;;) {
    const params = { fineTune, workspace: workspace.fsPath, access: await servers.access(undefined) };
    try {
      const plan = await callWithProgress(worker, "Planning the fine-tune", "jobs/plan", params);
      const choice = plan && (await review(file, plan, choices, chooseModel));
      if (!choice) return undefined;
      if (!choice.change) return { fineTune, folder: plan.folder };
      await choice.change();
    } catch (error) {
      if (!(await mend(error, services, chooseModel))) return undefined;
    }
  }
}

/** Answers whether planning is worth another try. */
async function mend(
  error: unknown,
  { remedies }: SetupServices,
  chooseModel: () => Promise<boolean>,
): Promise<boolean> {
  if (fixOf(error) !== "choose-model") return remedies.notify(asFailure(error));
  return (await vscode.window.showErrorMessage(withoutLinks(asFailure(error).message), "Choose Model"))
    ? chooseModel()
    : false;
}

/** Training needs the original weights, so a served model stands for its source. */
async function askModel({ worker, servers }: SetupServices): Promise<string | undefined> {
  const model = setting("model");
  const access = await servers.access(serverOf(model));
  const group = (label: string, models: { model: string; detail: string }[]) => [
    { label, kind: vscode.QuickPickItemKind.Separator },
    ...models.map((each) => ({ label: each.model, description: each.detail })),
  ];
  const other = { label: "$(edit) Another model or folder…", alwaysShow: true };
  const items = Promise.all([
    worker.call("models/sources", { model, access }),
    worker.call("models/list", { kind: "hf", access }),
  ]).then(([sources, suggested]) => [
    ...group(`Source of ${model}`, sources),
    ...group("Suggested", suggested),
    other,
  ]);
  const chosen = await vscode.window.showQuickPick<vscode.QuickPickItem>(items, {
    title: "Model to fine-tune",
    placeHolder: "Training needs a model's original weights, from Hugging Face or a folder",
  });
  if (chosen !== other) return chosen?.label;
  const typed = await vscode.window.showInputBox({
    title: "Model to fine-tune",
    prompt: "A Hugging Face name such as Qwen/Qwen2.5-3B-Instruct, or a folder.",
    ignoreFocusOut: true,
  });
  return typed?.trim() ? typed.trim().replace(/^(hf:)?/, "hf:") : undefined;
}

function review(
  file: vscode.Uri,
  { recipe, splits, device, seconds, memoryBytes, diskBytes, warnings }: JobPlan,
  choices: ChoicesInput,
  chooseModel: () => Promise<boolean>,
): Thenable<Choice | undefined> {
  const preset = choices.preset ?? "default";
  const askSteps = async () => {
    const prompt = `Each step trains on ${plural(recipe.batch, "conversation")}.`;
    choices.steps = (await askInteger({ title: "Steps", prompt, value: recipe.steps })) ?? choices.steps;
  };
  const askPreset = async () => {
    const presets = [
      { label: "default", description: "Fits the model and this machine" },
      { label: "paper", description: "The published settings, which need a GPU" },
    ] as const;
    choices.preset = (await vscode.window.showQuickPick(presets, { title: "Preset" }))?.label ?? preset;
  };
  const [short, long] = seconds.map(duration);
  return vscode.window.showQuickPick<Choice>(
    [
      {
        label: "$(play) Start",
        description: `${short === long ? short : `${short} to ${long}`} on the ${device}, then the test`,
        detail: `Up to ${gigabytes(memoryBytes)} of memory, ${gigabytes(diskBytes)} of disk. Tasks: ${splits.training} training, ${splits.validation} validation, ${splits.test} test.`,
      },
      ...warnings.map((detail) => ({ label: "$(warning) Note", detail, change: () => Promise.resolve() })),
      { label: "Change", kind: vscode.QuickPickItemKind.Separator },
      { label: "$(comment-discussion) Model", description: choices.model, change: chooseModel },
      {
        label: "$(settings) Preset",
        description: `${preset}: LoRA rank ${recipe.rank}, learning rate ${recipe.learningRate}`,
        change: askPreset,
      },
      {
        label: "$(debug-step-over) Steps",
        description: `${recipe.steps}, each of ${plural(recipe.batch, "conversation")}`,
        change: askSteps,
      },
    ],
    {
      title: `Fine-tune on ${basename(file.fsPath)}`,
      placeHolder: "Press Enter to start. It goes on if you close the editor.",
    },
  );
}
