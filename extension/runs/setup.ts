// From a click on Run to an experiment that the user has agreed to.
import { basename } from "node:path";
import * as vscode from "vscode";
import { type Experiment, type Plan, splitModel, type ViewName } from "../../server/protocol";
import { plural } from "../../server/units";
import { pickModel } from "../modelPicker";
import { askInteger, type Choice } from "../prompts";
import type { Servers } from "../servers";
import { isSet, reach, remember, runSettings, setting } from "../settings";
import { savedWorkspaceOf, type Target } from "../target";
import type { Worker } from "../worker";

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

  let tags: string[] | undefined;
  let allTags: string[] | undefined;
  for (;;) {
    const experiment = { tasks: file.fsPath, only: task, tags, settings: runSettings(), ...reach(workspace) };
    const plan = await worker.call("runs/plan", { experiment, workspace: workspace.fsPath });
    const known = (allTags ??= plan.tags);
    const byTag: Choice = {
      label: "$(tag) Tags",
      description: tags?.join(", ") ?? "all tasks",
      change: async () => (tags = await askTags(known, tags)),
    };
    const choice =
      task === undefined ? await review(file, plan, chooseModel, known.length > 1 ? [byTag] : []) : {};
    if (!choice) return undefined;
    if (choice === several) return vscode.commands.executeCommand<undefined>("unlost.runSeveral", file);
    if (!choice.change) return { experiment, folder: plan.folder };
    await choice.change();
  }
}

const several: Choice = { label: "$(files) Several models or prompts…" };

function review(
  file: vscode.Uri,
  plan: Plan,
  chooseModel: () => Promise<boolean>,
  filters: Choice[],
): Thenable<Pick<Choice, "change"> | undefined> {
  const budget = setting("tokenBudget");
  const simulated = setting("protocol") === "lic";
  const helper: Choice = {
    label: "$(person) Helper model",
    description: setting("helperModel") || "the model itself",
    change: askHelper,
  };
  return vscode.window.showQuickPick<Choice>(
    [
      {
        label: "$(play) Start",
        description: `${simulated ? "about " : ""}${plural(plan.calls, "model call")}`,
        detail: `${plural(plan.tasks, "task")}, ${plural(plan.conversations, "conversation")}`,
      },
      { label: "Change", kind: vscode.QuickPickItemKind.Separator },
      modelLine(chooseModel),
      samplesLine(),
      { label: "$(split-horizontal) Views", description: setting("views").join(", "), change: askViews },
      ...filters,
      { label: "$(checklist) Protocol", description: setting("protocol"), change: askProtocol },
      ...(simulated ? [helper] : []),
      {
        label: "$(dashboard) Token budget",
        description: budget === null ? "none" : plural(budget, "token"),
        change: askBudget,
      },
      several,
    ],
    { title: `Run ${basename(file.fsPath)}`, placeHolder: "Press Enter to start" },
  );
}

async function askTags(known: string[], current: string[] | undefined): Promise<string[] | undefined> {
  const chosen = await vscode.window.showQuickPick(
    known.map((label) => ({ label, picked: current?.includes(label) })),
    {
      title: "Tags",
      placeHolder: "Run the tasks that have one of these; choose none to run all",
      canPickMany: true,
    },
  );
  if (!chosen) return current;
  return chosen.length > 0 ? chosen.map(({ label }) => label) : undefined;
}

async function askProtocol(): Promise<void> {
  const chosen = await vscode.window.showQuickPick(
    [
      { label: "final", detail: "The user's turns go in as written, and the last reply counts." },
      {
        label: "lic",
        detail:
          "The benchmark's own: a helper model plays the user, and the first right answer ends the chat.",
      },
    ] as const,
    { title: "Protocol" },
  );
  if (chosen) await remember("protocol", chosen.label);
}

async function askHelper(): Promise<void> {
  const model = await vscode.window.showInputBox({
    title: "Helper model",
    prompt: "It plays the user and reads the replies. Leave it empty for the model under test.",
    placeHolder: "ollama:NAME, openai:NAME or hf:OWNER/REPO",
    value: setting("helperModel"),
    validateInput: (text) =>
      !text.trim() || splitModel(text.trim()) ? null : "Start with ollama:, openai: or hf:.",
  });
  if (model !== undefined) await remember("helperModel", model.trim());
}

export const modelLine = (change: () => Promise<boolean>): Choice => ({
  label: "$(comment-discussion) Model",
  description: setting("model"),
  change,
});

export const samplesLine = (): Choice => ({
  label: "$(layers) Samples",
  description: `${setting("samples")} for each task`,
  change: askSamples,
});

async function askSamples(): Promise<void> {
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
