// From a click on Run to an experiment that the user has agreed to.
import { basename } from "node:path";
import * as vscode from "vscode";
import type { Experiment, Plan, ViewName } from "../server/protocol";
import { plural } from "../server/units";
import { pickModel } from "./modelPicker";
import { askInteger, type Choice } from "./prompts";
import type { Servers } from "./servers";
import { isSet, remember, runSettings, setting } from "./settings";
import { savedWorkspaceOf, type Target } from "./target";
import type { Worker } from "./worker";

export const views: Record<ViewName, string> = {
  full: "The whole task in one message",
  concat: "The turns as a list in one message",
  shuffled: "That list in another order",
  sharded: "Contaminated: turn by turn, with the model's own replies",
  cleaned: "The same user turns, without the model's replies",
  recap: "A remedy: one more turn that repeats them all",
  snowball: "A remedy: each turn repeats the earlier ones",
  consolidated: "A remedy: a fresh chat on a prompt that the model wrote from the turns",
};

export async function setUpRun(
  { file, task }: Target,
  worker: Worker,
  servers: Servers,
): Promise<{ experiment: Experiment; folder: string } | undefined> {
  const workspace = await savedWorkspaceOf(file);
  if (!workspace) return undefined;
  const chooseModel = () => pickModel(worker, servers);
  if (!isSet("model") && !(await chooseModel())) return undefined;

  for (;;) {
    const experiment = { tasks: file.fsPath, only: task, settings: runSettings() };
    const plan = await worker.call("runs/plan", { experiment, workspace: workspace.fsPath });
    const choice = task === undefined ? await review(file, plan, chooseModel) : {};
    if (!choice) return undefined;
    if (!choice.change) return { experiment, folder: plan.folder };
    await choice.change();
  }
}

function review(
  file: vscode.Uri,
  plan: Plan,
  chooseModel: () => Promise<boolean>,
): Thenable<Pick<Choice, "change"> | undefined> {
  const budget = setting("tokenBudget");
  return vscode.window.showQuickPick<Choice>(
    [
      {
        label: "$(play) Start",
        description: plural(plan.calls, "model call"),
        detail: `${plural(plan.tasks, "task")}, ${plural(plan.conversations, "conversation")}`,
      },
      { label: "Change", kind: vscode.QuickPickItemKind.Separator },
      { label: "$(comment-discussion) Model", description: setting("model"), change: chooseModel },
      { label: "$(layers) Samples", description: `${setting("samples")} for each task`, change: askSamples },
      { label: "$(split-horizontal) Views", description: setting("views").join(", "), change: askViews },
      {
        label: "$(dashboard) Token budget",
        description: budget === null ? "none" : plural(budget, "token"),
        change: askBudget,
      },
    ],
    { title: `Run ${basename(file.fsPath)}`, placeHolder: "Press Enter to start" },
  );
}

export async function askSamples(): Promise<void> {
  const samples = await askInteger({
    title: "Samples",
    prompt: "How many times each task is played in each view.",
    value: setting("samples"),
  });
  if (samples) await remember("samples", samples);
}

async function askBudget(): Promise<void> {
  const budget = await askInteger({
    title: "Token budget",
    prompt: "The run pauses once its replies add up to this many tokens. Leave it empty for no limit.",
    value: setting("tokenBudget"),
    optional: true,
  });
  if (budget !== undefined) await remember("tokenBudget", budget);
}

async function askViews(): Promise<void> {
  const items = (Object.keys(views) as ViewName[]).map((label) => ({
    label,
    description: views[label],
    picked: setting("views").includes(label),
  }));
  const chosen = await vscode.window.showQuickPick(items, {
    title: "Views",
    placeHolder: "Measuring contamination needs sharded and cleaned",
    canPickMany: true,
  });
  const names = chosen?.map(({ label }) => label);
  if (names?.length) await remember("views", names);
}
