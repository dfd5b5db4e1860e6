// The task file that new tasks go to.
import * as vscode from "vscode";
import { findTaskFiles } from "./documents";

const SUFFIX = ".tasks.jsonl";

export async function askDestination(folder: vscode.Uri): Promise<vscode.Uri | undefined> {
  const files = (await findTaskFiles()).map((file) => ({
    label: vscode.workspace.asRelativePath(file),
    file,
  }));
  const chosen = await vscode.window.showQuickPick<vscode.QuickPickItem & { file?: vscode.Uri }>(
    [...files, { label: "$(new-file) A new file…" }],
    { title: "Task file", placeHolder: "Tasks are added at its end", ignoreFocusOut: true },
  );
  if (!chosen || chosen.file) return chosen?.file;
  const name = await vscode.window.showInputBox({
    title: "New task file",
    prompt: `Its name, to which ${SUFFIX} is added.`,
    ignoreFocusOut: true,
  });
  return name?.trim() ? vscode.Uri.joinPath(folder, name.trim().replace(SUFFIX, "") + SUFFIX) : undefined;
}
