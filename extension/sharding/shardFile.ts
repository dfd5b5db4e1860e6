// From a file of ordinary questions to a task file.
import { basename, parse } from "node:path";
import * as vscode from "vscode";
import type { QuestionSurvey } from "../../server/protocol";
import { plural } from "../../server/units";
import type { Services } from "../feature";
import type { Choice } from "../prompts";
import { saved } from "../target";
import { withoutLinks } from "../wording";
import { ensureFolder } from "../workspace";
import { askDestination } from "./destination";
import type { Sharder } from "./sharder";

async function askQuestionFile(): Promise<vscode.Uri | undefined> {
  const active = vscode.window.activeTextEditor?.document.uri;
  if (active?.scheme === "file" && /(?<!\.tasks|\.chats)\.(csv|tsv|jsonl)$/i.test(active.path)) return active;
  const files = await vscode.window.showOpenDialog({
    title: "Choose a file of questions",
    openLabel: "Choose",
    filters: { Questions: ["csv", "tsv", "jsonl", "json"] },
  });
  return files?.[0];
}

/** Null for none, where `none` offers it. */
async function askColumn({ columns }: QuestionSurvey, title: string, none?: string) {
  const items = columns.map(({ name, example }) => ({ label: name, description: example, name }));
  const chosen = await vscode.window.showQuickPick(none ? [...items, { label: none, name: null }] : items, {
    title,
  });
  return chosen?.name;
}

async function askModel(sharder: Sharder, current: string | undefined): Promise<string | undefined> {
  const chosen = await vscode.window.showQuickPick(
    [
      { label: "A model…", description: "segments and rephrases", byModel: true },
      { label: "No model", description: "splits by sentence, at once", byModel: false },
    ],
    { title: "Shard with" },
  );
  if (chosen?.byModel === false) return undefined;
  return (chosen && (await sharder.chooseModel())) ?? current;
}

async function agree(services: Services, sharder: Sharder, file: vscode.Uri, folder: vscode.Uri) {
  const survey = await services.worker.call("sharding/survey", { path: file.fsPath });
  const askQuestion = () => askColumn(survey, "Which column has the questions?");
  const question = survey.question ?? (await askQuestion());
  if (!question) return undefined;
  const plan = {
    question,
    answer: survey.answer ?? null,
    model: sharder.model,
    out: vscode.Uri.joinPath(file, "..", `${parse(file.fsPath).name}.tasks.jsonl`),
  };
  const changing =
    <Key extends keyof typeof plan>(key: Key, ask: () => Promise<(typeof plan)[Key] | undefined>) =>
    async () => {
      const value = await ask();
      if (value !== undefined) plan[key] = value;
    };
  const example = (name: string | null) => survey.columns.find((column) => column.name === name)?.example;

  for (;;) {
    const choice = await vscode.window.showQuickPick<Choice>(
      [
        { label: "$(play) Start", description: plural(survey.rows, "row") },
        { label: "Change", kind: vscode.QuickPickItemKind.Separator },
        {
          label: "$(question) Questions",
          description: `from "${plan.question}"`,
          detail: example(plan.question),
          change: changing("question", async () => (await askQuestion()) ?? undefined),
        },
        {
          label: "$(pass) Answers",
          description: plan.answer === null ? "none, so the tasks have no score" : `from "${plan.answer}"`,
          detail: example(plan.answer),
          change: changing("answer", () => askColumn(survey, "Which column has the answers?", "None")),
        },
        {
          label: "$(comment-discussion) Model",
          description: plan.model ?? "none: split by sentence",
          change: async () => (plan.model = await askModel(sharder, plan.model)),
        },
        {
          label: "$(file) Add to",
          description: vscode.workspace.asRelativePath(plan.out),
          change: changing("out", () => askDestination(folder)),
        },
      ],
      { title: `Shard ${basename(file.fsPath)}`, placeHolder: "Press Enter to start" },
    );
    if (!choice?.change) return choice && plan;
    await choice.change();
  }
}

export async function shardFile(services: Services, sharder: Sharder, clicked?: vscode.Uri): Promise<void> {
  const { worker } = services;
  const file = clicked ?? (await askQuestionFile());
  const folder = file && ensureFolder(file);
  if (!file || !folder || !(await saved(file))) return;
  const plan = await agree(services, sharder, file, folder);
  if (!plan || !(await saved(plan.out))) return;

  const { model, out, ...columns } = plan;
  const done = await sharder.run(model, (common, token) =>
    worker.call("sharding/file", { ...common, path: file.fsPath, out: out.fsPath, columns }, token),
  );
  if (!done) return;
  for (const { where, reason } of done.skipped) worker.log.warn(`${where}: ${reason}`);
  const hasTasks = done.tasks + done.present > 0;
  if (hasTasks) await vscode.window.showTextDocument(out, { preview: false });
  const buttons = {
    ...(hasTasks && { Review: () => vscode.commands.executeCommand("unlost.editTask", { file: out }) }),
    ...(done.skipped.length > 0 && { "Show Skipped Rows": () => worker.log.show() }),
  };
  void vscode.window
    .showInformationMessage(withoutLinks(done.summary), ...(Object.keys(buttons) as (keyof typeof buttons)[]))
    .then((chosen) => chosen && buttons[chosen]?.());
}
