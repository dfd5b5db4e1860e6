// Where what leaves the inspector goes: annotations to an export, and drafts to a task file.
import { basename } from "node:path";
import * as vscode from "vscode";
import type { TaskDraft } from "../../server/protocol";
import { plural } from "../../server/units";
import { withoutLinks } from "../wording";
import { TASK_FILES, type Worker } from "../worker";

const stem = (path: string) => basename(path, ".chats.jsonl");

const exports = (["csv", "jsonl"] as const).flatMap((format) => [
  { label: format.toUpperCase(), description: "labels and notes only", format, text: false },
  {
    label: `${format.toUpperCase()} with text`,
    description: "also what was said in the chats",
    format,
    text: true,
  },
]);

export async function exportAnnotations(worker: Worker, path: string, workspace: vscode.Uri): Promise<void> {
  const chosen = await vscode.window.showQuickPick(exports, { title: "Export annotations as" });
  if (!chosen) return;
  const { format, text } = chosen;
  const out = await vscode.window.showSaveDialog({
    title: "Export annotations",
    defaultUri: vscode.Uri.joinPath(workspace, `${stem(path)}-labels.${format}`),
  });
  if (!out) return;
  const { annotations } = await worker.call("annotations/export", { path, out: out.fsPath, format, text });
  const message = `Exported ${plural(annotations, "annotation")} to ${basename(out.fsPath)}.`;
  void vscode.window
    .showInformationMessage(withoutLinks(message), "Open")
    .then((open) => open && vscode.commands.executeCommand("vscode.open", out));
}

export async function addTasks(
  worker: Worker,
  drafts: TaskDraft[],
  path: string,
  workspace: vscode.Uri,
): Promise<boolean> {
  const proposed = vscode.Uri.joinPath(workspace, `${stem(path)}.tasks.jsonl`);
  const existing = await vscode.workspace.findFiles(TASK_FILES, "**/{node_modules,.unlost}/**");
  const isProposed = ({ fsPath }: vscode.Uri) => fsPath === proposed.fsPath;
  const choices = [proposed, ...existing.filter((file) => !isProposed(file))].map((file) => ({
    file,
    label: vscode.workspace.asRelativePath(file),
    description: isProposed(file) && !existing.some(isProposed) ? "a new file" : undefined,
  }));
  const title = `Add ${plural(drafts.length, "task")} to`;
  const file = (await vscode.window.showQuickPick(choices, { title }))?.file;
  if (!file) return false;

  const { repeated, line } = await worker.call("inspect/addTasks", { path: file.fsPath, drafts });
  const selection = new vscode.Range(line - 1, 0, line - 1, 0);
  await vscode.window.showTextDocument(file, { preview: false, selection });
  if (repeated > 0)
    void vscode.window.showInformationMessage(`The file already had ${plural(repeated, "task")} of these.`);
  return true;
}
