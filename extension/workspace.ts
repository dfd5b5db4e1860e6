import * as vscode from "vscode";

/** Hidden commands stay callable, so everything that reaches a model or starts a program asks first. */
export function ensureTrusted(): boolean {
  if (!vscode.workspace.isTrusted) {
    offer("Unlost runs models only in a workspace that you trust.", "Manage Trust", "workbench.trust.manage");
  }
  return vscode.workspace.isTrusted;
}

/** The workspace folder that holds `file`, or else the first one. */
export function ensureFolder(file?: vscode.Uri): vscode.Uri | undefined {
  const folder =
    (file && vscode.workspace.getWorkspaceFolder(file)) ?? vscode.workspace.workspaceFolders?.[0];
  if (!folder)
    offer("Open a folder first: Unlost keeps tasks and runs there.", "Open Folder", "vscode.openFolder");
  return folder?.uri;
}

export const exists = (uri: vscode.Uri): Thenable<boolean> =>
  vscode.workspace.fs.stat(uri).then(
    () => true,
    () => false,
  );

export async function unusedName(folder: vscode.Uri, stem: string, ending: string): Promise<vscode.Uri> {
  for (let copy = 1; ; copy++) {
    const file = vscode.Uri.joinPath(folder, `${stem}${copy > 1 ? `-${copy}` : ""}${ending}`);
    if (!(await exists(file))) return file;
  }
}

export function onFileEvent(pattern: string, listener: (uri: vscode.Uri) => void): vscode.Disposable {
  const watcher = vscode.workspace.createFileSystemWatcher(pattern);
  watcher.onDidCreate(listener);
  watcher.onDidChange(listener);
  watcher.onDidDelete(listener);
  return watcher;
}

function offer(message: string, button: string, command: string): void {
  void vscode.window
    .showWarningMessage(message, button)
    .then((chosen) => chosen && vscode.commands.executeCommand(command));
}
