import * as vscode from "vscode";
import type { Feature, Services } from "../feature";
import { type Target, targetOf } from "../target";
import { TaskForm, textEditorsOf } from "./taskForm";

const VIEW_TYPE = "unlost.taskForm";

export function authoring(services: Services): Feature {
  async function editTask(clicked?: vscode.Uri | Target) {
    const target = await targetOf(clicked);
    if (!target) return;
    const { file, task } = target;
    const outline =
      task === undefined ? undefined : await services.worker.call("tasks/outline", { path: file.fsPath });
    const start = outline?.tasks.find(({ id }) => id === task)?.range.start;
    const at = start && new vscode.Position(start.line, start.character);
    const viewColumn = textEditorsOf(file)[0]?.viewColumn;
    await vscode.window.showTextDocument(file, {
      viewColumn,
      preview: false,
      selection: at && new vscode.Range(at, at),
    });
    await vscode.commands.executeCommand("vscode.openWith", file, VIEW_TYPE, vscode.ViewColumn.Beside);
  }

  // As a custom text editor, the form shares the document's undo history, its dirty mark and its backup.
  const forms = vscode.window.registerCustomEditorProvider(VIEW_TYPE, {
    resolveCustomTextEditor: (document, tab) => {
      new TaskForm(document, tab, services);
    },
  } satisfies vscode.CustomTextEditorProvider);
  return { commands: { editTask }, disposables: [forms] };
}
