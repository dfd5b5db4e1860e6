// From a prompt to a task that the user has looked over.
import * as vscode from "vscode";
import type { Making, ShardedPrompt } from "../../server/protocol";
import { asFailure } from "../failures";
import type { Services } from "../feature";
import type { Choice } from "../prompts";
import { saved } from "../target";
import { shortModel, withoutLinks } from "../wording";
import { ensureFolder } from "../workspace";
import { askDestination } from "./destination";
import { isTaskFile } from "./documents";
import type { Sharder } from "./sharder";

const LAST_DESTINATION = "sharding.destination";

const ask = (options: vscode.InputBoxOptions) =>
  vscode.window.showInputBox({ ...options, ignoreFocusOut: true });
const separator = (label: string): Choice => ({ label, kind: vscode.QuickPickItemKind.Separator });
/** A list would draw "$(name)" as an icon. */
const literal = (text: string): string => text.replaceAll("$(", "\\$(");

const describeMaking = (made: Making): string =>
  made.by === "model" ? `Sharded by ${shortModel(made.model)}.` : `Split by sentence. ${made.because}`;

async function askPrompt(): Promise<string | undefined> {
  const editor = vscode.window.activeTextEditor;
  const selected = editor?.document.getText(editor.selection).trim();
  if (selected) return selected;
  return ask({
    title: "Shard a prompt",
    prompt: "Type or paste a request that has all its details in one message.",
  });
}

class Review {
  private answer = "";

  constructor(
    private readonly services: Services,
    private readonly sharder: Sharder,
    private task: ShardedPrompt,
    private file: vscode.Uri,
    private readonly folder: vscode.Uri,
  ) {}

  /** Nothing is written until the user agrees, and a step that fails leads back to the list. */
  async run(): Promise<{ task: ShardedPrompt; file: vscode.Uri } | undefined> {
    for (;;) {
      const { task, answer, file } = this;
      const { expect, faults } = await this.services.worker.call("sharding/review", {
        prompt: task.full,
        shards: task.shards,
        answer,
      });
      const choice = await vscode.window.showQuickPick(this.choices(faults, expect), {
        title: "Review the shards",
        placeHolder: "Press Enter to add the task, or choose a line to change it",
        ignoreFocusOut: true,
      });
      if (!choice) return undefined;
      if (!choice.change) return { task: { ...task, expect }, file };
      await Promise.resolve(choice.change()).catch((error: unknown) => {
        void this.services.remedies.notify(asFailure(error));
      });
    }
  }

  private choices(faults: string[], expect: ShardedPrompt["expect"]): Choice[] {
    const { shards, made } = this.task;
    const { model } = this.sharder;
    const redo: Choice[] = [
      made.by === "model"
        ? { label: "$(list-flat) Split by sentence instead", change: () => this.redo(undefined) }
        : [],
      {
        label: "$(comment-discussion) Shard with a model…",
        description: model,
        change: () => this.remodel(),
      },
    ].flat();
    return [
      {
        label: `$(check) Add to ${vscode.workspace.asRelativePath(this.file)}`,
        detail: literal(describeMaking(made)),
      },
      ...faults.map((fault) => ({
        label: `$(warning) The shards ${literal(fault)}`,
        change: () => this.edit(shards.length),
      })),
      separator("Shards"),
      ...shards.map((shard, index) => ({
        label: `${index + 1}.  ${literal(shard)}`,
        description: index === 0 ? "intent" : undefined,
        change: () => this.edit(index),
      })),
      separator("Change"),
      {
        label: "$(pass) Answer",
        description: expect ? literal(JSON.stringify(expect)) : "none, so the task has no score",
        change: () => this.askAnswer(),
      },
      { label: "$(add) Add a shard", change: () => this.edit(shards.length) },
      { label: "$(file) Another task file…", change: () => this.askFile() },
      ...redo,
    ];
  }

  private async edit(index: number): Promise<void> {
    const { shards, full } = this.task;
    const text = await ask({
      title: `Shard ${index + 1}`,
      value: shards[index],
      prompt: `Leave it empty to remove it. The prompt: ${withoutLinks(full.slice(0, 600))}`,
    });
    if (text === undefined) return;
    const edited = shards.toSpliced(index, 1, text.trim()).filter(Boolean);
    if (edited.length > 0) this.task = { ...this.task, shards: edited };
  }

  private async askAnswer(): Promise<void> {
    const answer = await ask({
      title: "The right answer",
      value: this.answer,
      prompt: "A number, a few words that a right reply contains, or a sentence for a judge.",
    });
    if (answer === undefined) return;
    // An answer that is refused is not kept.
    await this.services.worker.call("sharding/review", { prompt: "", shards: [], answer });
    this.answer = answer;
  }

  private async askFile(): Promise<void> {
    this.file = (await askDestination(this.folder)) ?? this.file;
  }

  private async remodel(): Promise<void> {
    const model = await this.sharder.chooseModel();
    if (model) await this.redo(model);
  }

  private async redo(model: string | undefined): Promise<void> {
    this.task = (await this.sharder.draft(this.task.full, model)) ?? this.task;
  }
}

export async function shardPrompt(services: Services, sharder: Sharder): Promise<void> {
  const { worker, remedies, context } = services;
  const document = vscode.window.activeTextEditor?.document;
  const folder = ensureFolder(document?.uri);
  const prompt = folder && (await askPrompt());
  if (!folder || !prompt) return;

  const { model } = sharder;
  // A model that is out of reach should not cost the user a prompt that they have typed.
  const first = await sharder.draft(prompt, model).catch(async (error: unknown) => {
    const split = await sharder.draft(prompt, undefined);
    void remedies.notify(asFailure(error), { model });
    return split && { ...split, made: { by: "sentences" as const, because: "The model gave no reply." } };
  });
  if (!first) return;

  const last = context.workspaceState.get<string>(LAST_DESTINATION);
  const usual = last ? vscode.Uri.parse(last) : vscode.Uri.joinPath(folder, "prompts.tasks.jsonl");
  const proposed = document && isTaskFile(document) ? document.uri : usual;
  const agreed = await new Review(services, sharder, first, proposed, folder).run();
  if (!agreed || !(await saved(agreed.file))) return;
  const { file, task } = agreed;
  const [added] = await worker.call("sharding/add", { path: file.fsPath, task });
  await context.workspaceState.update(LAST_DESTINATION, file.toString());
  // An open file would catch up with the disk too late for the form to find the task.
  const shown = await vscode.window.showTextDocument(file, { preview: false });
  if (!shown.document.isDirty) await vscode.commands.executeCommand("workbench.action.files.revert", file);
  await vscode.commands.executeCommand("unlost.editTask", { file, task: added?.id });
}
