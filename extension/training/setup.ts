// From a click on Fine-tune to a job that the user has agreed to.
import { basename } from "node:path";
import * as vscode from "vscode";
import type { Access, ChoicesInput, FineTune, Recipe } from "../../server/protocol";
import { duration, gigabytes, plural } from "../../server/units";
import { asFailure, fixOf } from "../failures";
import type { Services } from "../feature";
import { callWithProgress } from "./progress";
import { askInteger, type Choice } from "../prompts";
import { serverOf } from "../servers";
import { setting } from "../settings";
import { savedWorkspaceOf } from "../target";
import { asNotice } from "../wording";

/** The choices so far. The lines of a review change them. */
interface Draft {
  fineTune: FineTune;
  workspace: string;
  access: Access;
  chooseModel: () => Promise<boolean>;
}

interface Review<Agreed> {
  title: string;
  lines: Choice[];
  agreed: Agreed;
}

/** Plans and shows the plan, again after each change, until the user starts it or gives up. */
export async function agreeOnTraining<Agreed>(
  file: vscode.Uri,
  services: Services,
  usual: ChoicesInput,
  plan: (draft: Draft) => Promise<Review<Agreed> | undefined>,
): Promise<Agreed | undefined> {
  const workspace = (await savedWorkspaceOf(file))?.fsPath;
  if (!workspace) return undefined;
  const choices: ChoicesInput = { ...usual, ...setting("fineTune"), model: setting("model") };
  const chooseModel = async () => {
    const model = await askModel(services);
    if (model) choices.model = model;
    return model !== undefined;
  };
  if (serverOf(choices.model) && !(await chooseModel())) return undefined;

  const fineTune = { tasks: file.fsPath, choices };
  for (;;) {
    try {
      const access = await services.servers.access(undefined);
      const review = await plan({ fineTune, workspace, access, chooseModel });
      const placeHolder = "Press Enter to start. It goes on if you close the editor.";
      const choice =
        review && (await vscode.window.showQuickPick(review.lines, { title: review.title, placeHolder }));
      if (!choice) return undefined;
      if (!choice.change) return review.agreed;
      await choice.change();
    } catch (error) {
      if (!(await mend(error, services, chooseModel))) return undefined;
    }
  }
}

export const setUpJob = (file: vscode.Uri, services: Services) =>
  agreeOnTraining(file, services, {}, async (draft) => {
    const { fineTune, workspace, access } = draft;
    const params = { fineTune, workspace, access };
    const plan = await callWithProgress(services.worker, "Planning the fine-tune", "jobs/plan", params);
    if (!plan) return undefined;
    const { recipe, splits, device, seconds, memoryBytes, diskBytes, warnings, folder } = plan;
    const start = {
      label: "$(play) Start",
      description: `${timeRange(seconds)} on the ${device}, then the test`,
      detail: `Up to ${gigabytes(memoryBytes)} of memory, ${gigabytes(diskBytes)} of disk. Tasks: ${splits.training} training, ${splits.validation} validation, ${splits.test} test.`,
    };
    return {
      title: `Fine-tune on ${basename(file.fsPath)}`,
      lines: [start, ...warningLines(warnings), ...changeLines(recipe, draft)],
      agreed: { fineTune, folder },
    };
  });

/** Answers whether planning is worth another try. */
async function mend(
  error: unknown,
  { remedies }: Services,
  chooseModel: () => Promise<boolean>,
): Promise<boolean> {
  if (fixOf(error) !== "choose-model") return remedies.notify(asFailure(error));
  return (await vscode.window.showErrorMessage(asNotice(asFailure(error).message), "Choose Model"))
    ? chooseModel()
    : false;
}

/** Training needs the original weights, so a served model stands for its source. */
async function askModel({ worker, servers }: Services): Promise<string | undefined> {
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

export const timeRange = (seconds: number[]): string => [...new Set(seconds.map(duration))].join(" to ");

/** They end with the heading of the lines that follow. */
export const warningLines = (warnings: string[]): Choice[] => [
  ...warnings.map((detail) => ({ label: "$(warning) Note", detail, change: () => Promise.resolve() })),
  { label: "Change", kind: vscode.QuickPickItemKind.Separator },
];

export function changeLines(recipe: Recipe, { fineTune: { choices }, chooseModel }: Draft): Choice[] {
  const preset = choices.preset ?? "default";
  const askSteps = async () => {
    const prompt = `Each step trains on ${plural(recipe.batch, "conversation")}.`;
    choices.steps = (await askInteger({ title: "Steps", prompt, value: recipe.steps })) ?? choices.steps;
  };
  const askPreset = async () => {
    const presets = [
      { label: "default", description: "Fits the model and this machine" },
      { label: "paper-objective", description: "The published objective, fitted to this machine" },
      { label: "paper", description: "The published settings, which need a GPU" },
    ] as const;
    choices.preset = (await vscode.window.showQuickPick(presets, { title: "Preset" }))?.label ?? preset;
  };
  return [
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
  ];
}
