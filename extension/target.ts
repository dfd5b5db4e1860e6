// Which tasks a command is about.
import * as vscode from "vscode";
import { taskDocuments } from "./worker";
import { ensureFolder, ensureTrusted } from "./workspace";

/** A task file, or one task of it. */
export interface Target {
  file: vscode.Uri;
  task?: string;
}

/** What was clicked, or else the task file in the editor, or else one that the user picks. */
export async function targetOf(clicked?: vscode.Uri | Target): Promise<Target | undefined> {
  const source = clicked ?? activeTaskFile() ?? (await askTaskFile());
  return source instanceof vscode.Uri ? { file: source } : source;
}

function activeTaskFile(): vscode.Uri | undefined {
  const document = vscode.window.activeTextEditor?.document;
  return document && vscode.languages.match(taskDocuments, document) ? document.uri : undefined;
}

export async function askTaskFile(): Promise<vscode.Uri | undefined> {
  const files = await vscode.window.showOpenDialog({
    title: "Choose a task file or a benchmark",
    openLabel: "Choose",
    filters: { Tasks: ["jsonl", "json"] },
  });
  return files?.[0];
}

/** Answers whether the file's edits are on disk. */
export async function saved(file: vscode.Uri): Promise<boolean> {
  const document = vscode.workspace.textDocuments.find(({ uri }) => uri.toString() === file.toString());
  // The editor saves before a test too, and a save that another overtakes answers false.
  return !document?.isDirty || (await document.save()) || document.save();
}

/** Saves the file, since the worker reads it from disk, and answers the trusted folder where its results go. */
export async function savedWorkspaceOf(file: vscode.Uri): Promise<vscode.Uri | undefined> {
  const workspace = ensureTrusted() ? ensureFolder(file) : undefined;
  return workspace && (await saved(file)) ? workspace : undefined;
}
