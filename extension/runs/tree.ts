import * as vscode from "vscode";
import type { RunListing } from "../../server/protocol";
import { plural } from "../../server/units";
import { asFailure } from "../failures";
import { unreadableItem, warningIcon } from "../folderItems";
import type { Runner } from "./runner";
import { POLL_MS, throttled } from "../throttle";
import { shortModel, shortSource } from "../wording";
import type { Worker } from "../worker";

type Readable = Exclude<RunListing, { unreadable: string }>;

/** The Runs view. It lists folders, so runs from the command line appear too. */
export class RunTree implements vscode.TreeDataProvider<RunListing>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<undefined>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly view = vscode.window.createTreeView("unlost.runs", {
    treeDataProvider: this,
    canSelectMany: true,
  });
  private runs: RunListing[] = [];
  private poll: NodeJS.Timeout | undefined;
  readonly refresh = throttled(1000, () => this.load());

  constructor(
    private readonly worker: Worker,
    private readonly runner: Runner,
  ) {
    this.view.onDidChangeVisibility(this.refresh);
    runner.onDidChange(this.refresh);
    this.refresh();
  }

  getChildren(): RunListing[] {
    return this.runs;
  }

  getTreeItem(run: RunListing): vscode.TreeItem {
    const item = "unreadable" in run ? unreadableItem(run) : this.readableItem(run);
    item.id = run.folder;
    item.command = { command: "unlost.openRun", title: "Open Report", arguments: [{ folder: run.folder }] };
    return item;
  }

  dispose(): void {
    clearTimeout(this.poll);
    this.view.dispose();
  }

  private async load(): Promise<void> {
    clearTimeout(this.poll);
    if (!this.view.visible) return;
    try {
      const lists = (vscode.workspace.workspaceFolders ?? []).map(({ uri }) =>
        this.worker.call("runs/list", { workspace: uri.fsPath }),
      );
      this.runs = (await Promise.all(lists)).flat();
      this.view.message = undefined;
    } catch (error) {
      this.view.message = asFailure(error).message;
    }
    this.changed.fire(undefined);
    if (this.runs.some((run) => "state" in run && run.state === "running")) {
      this.poll = setTimeout(this.refresh, POLL_MS);
    }
  }

  private readableItem(run: Readable): vscode.TreeItem {
    const { source, settings, created, taskCount, promptName, regraded } = run.manifest;
    const attempt = this.runner.working(run.folder);
    const state = attempt ? "running" : stateOf(run);
    const item = new vscode.TreeItem(shortSource(source));
    item.contextValue = state;
    item.iconPath = icons[state];
    item.description = [
      ...(attempt ? [attempt.brief] : headline(run)),
      ...(regraded ? ["graded again"] : []),
      plural(taskCount, "task"),
      shortModel(settings.model),
      ...(promptName ? [promptName] : []),
    ].join(" · ");
    item.tooltip = [run.verdict, settings.model, new Date(created).toLocaleString()].join("\n");
    return item;
  }
}

function stateOf({ state, failed }: Readable): keyof typeof icons {
  if (state === "running") return "elsewhere";
  return state === "finished" && failed > 0 ? "errors" : state;
}

const icons = {
  running: new vscode.ThemeIcon("sync~spin"),
  elsewhere: new vscode.ThemeIcon("sync~spin"),
  stopped: new vscode.ThemeIcon("debug-pause"),
  errors: warningIcon,
  finished: new vscode.ThemeIcon("graph"),
};

function headline({ state, done, total, failed, effects }: Readable): string[] {
  const percent = `${Math.floor((100 * done) / total)}%`;
  if (state !== "finished") return [state === "running" ? percent : `stopped at ${percent}`];
  const lost = effects.contamination && Math.round(effects.contamination.difference);
  return [
    ...(lost === undefined ? [] : [`${plural(Math.abs(lost), "point")} ${lost < 0 ? "gained" : "lost"}`]),
    ...(failed > 0 ? [plural(failed, "error")] : []),
  ];
}
