import { dirname } from "node:path";
import * as vscode from "vscode";
import type { Answer, Problem } from "../../server/protocol";
import { plural } from "../../server/units";
import type { Target } from "../target";
import { throttled } from "../throttle";
import { TASK_FILES, type Worker } from "../worker";

type Outline = Answer<"tasks/outline">;
type Node = Target & { entry?: Outline["tasks"][number]; problem?: Problem };

/** The Task Files view. A file is read when it is expanded. */
export class TaskTree implements vscode.TreeDataProvider<Node> {
  private readonly changed = new vscode.EventEmitter<undefined>();
  readonly onDidChangeTreeData = this.changed.event;
  readonly refresh = throttled(300, () => this.changed.fire(undefined));

  constructor(private readonly worker: Worker) {}

  async getChildren(parent?: Node): Promise<Node[]> {
    if (!parent) {
      const files = await vscode.workspace.findFiles(TASK_FILES, "**/{node_modules,.unlost}/**");
      return files.sort((a, b) => a.path.localeCompare(b.path)).map((file) => ({ file }));
    }
    const { file } = parent;
    const { tasks, problems } = await this.worker.call("tasks/outline", { path: file.fsPath });
    return [
      ...problems.filter(({ severity }) => severity === "error").map((problem) => ({ file, problem })),
      ...tasks.map((entry) => ({ file, task: entry.id, entry })),
    ];
  }

  getTreeItem({ file, entry, problem }: Node): vscode.TreeItem {
    if (problem) return problemItem(file, problem);
    return entry ? taskItem(file, entry) : fileItem(file);
  }
}

function fileItem(file: vscode.Uri): vscode.TreeItem {
  const item = new vscode.TreeItem(file, vscode.TreeItemCollapsibleState.Collapsed);
  const folder = dirname(vscode.workspace.asRelativePath(file));
  item.id = file.toString();
  item.description = folder === "." ? undefined : folder;
  item.iconPath = vscode.ThemeIcon.File;
  item.contextValue = "file";
  item.command = { command: "vscode.open", title: "Open", arguments: [file] };
  return item;
}

function taskItem(file: vscode.Uri, { id, intent, turns, line }: Outline["tasks"][number]): vscode.TreeItem {
  const item = new vscode.TreeItem(id);
  item.description = intent;
  item.tooltip = `${intent}\n${plural(turns, "turn")}`;
  item.iconPath = new vscode.ThemeIcon("comment");
  item.contextValue = "task";
  item.command = open(file, line);
  return item;
}

function problemItem(file: vscode.Uri, { line, message }: Problem): vscode.TreeItem {
  const item = new vscode.TreeItem(`Line ${line}`);
  item.description = message;
  item.tooltip = message;
  item.iconPath = new vscode.ThemeIcon("error", new vscode.ThemeColor("list.errorForeground"));
  item.command = open(file, line);
  return item;
}

const open = (file: vscode.Uri, line: number): vscode.Command => ({
  command: "vscode.open",
  title: "Open",
  arguments: [file, { selection: new vscode.Range(line - 1, 0, line - 1, 0) }],
});
