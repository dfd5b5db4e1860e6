import { basename, dirname } from "node:path";
import * as vscode from "vscode";
import { throttled } from "../throttle";
import type { Worker } from "../worker";
import { onFileEvent } from "../workspace";

const CHAT_FILES = "**/*.chats.jsonl";

/** The Chats view: what was imported, and then the workspace's own chats files. It reads none of them. */
export function chatTree(worker: Worker): { view: vscode.Disposable; refresh: () => void } {
  const changed = new vscode.EventEmitter<undefined>();
  const refresh = throttled(300, () => changed.fire(undefined));

  async function getChildren(): Promise<vscode.TreeItem[]> {
    const folders = vscode.workspace.workspaceFolders ?? [];
    const [own, ...imported] = await Promise.all([
      vscode.workspace.findFiles(CHAT_FILES, "**/{node_modules,.unlost}/**"),
      ...folders.map(({ uri }) => worker.call("chats/files", { workspace: uri.fsPath })),
    ]);
    own.sort((a, b) => a.path.localeCompare(b.path));
    return [...imported.flat().map((path) => vscode.Uri.file(path)), ...own].map(fileItem);
  }

  const view = vscode.Disposable.from(
    vscode.window.registerTreeDataProvider<vscode.TreeItem>("unlost.chatFiles", {
      onDidChangeTreeData: changed.event,
      getChildren,
      getTreeItem: (item) => item,
    }),
    onFileEvent(`{${CHAT_FILES},**/.unlost,**/.unlost/chats}`, refresh),
  );
  return { view, refresh };
}

function fileItem(file: vscode.Uri): vscode.TreeItem {
  const place = dirname(vscode.workspace.asRelativePath(file));
  const item = new vscode.TreeItem(basename(file.fsPath, ".chats.jsonl"));
  item.description = place === "." ? undefined : place;
  item.tooltip = file.fsPath;
  item.iconPath = new vscode.ThemeIcon("comment-discussion");
  item.command = { command: "vscode.open", title: "Open", arguments: [file] };
  return item;
}
