import * as vscode from "vscode";
import type { FixListing } from "../../server/protocol";
import { unreadableItem } from "../folderItems";
import { POLL_MS, throttled } from "../throttle";
import { shortModel, shortSource } from "../wording";
import type { Worker } from "../worker";
import type { Efforts } from "./efforts";

type Readable = Exclude<FixListing, { unreadable: string }>;

const icons = { running: "sync~spin", elsewhere: "sync~spin", stopped: "debug-pause", finished: "lightbulb" };

function headline({ state, finding, winner }: Readable): string {
  const outcome = finding?.replaceAll("-", " ") ?? state;
  return finding && winner ? `${winner.name}, ${outcome}` : outcome;
}

/** The Fixes view, which appears with the first search. */
export class FixTree implements vscode.TreeDataProvider<FixListing>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<undefined>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly view = vscode.window.registerTreeDataProvider("unlost.fixes", this);
  private searches: FixListing[] = [];
  private poll: NodeJS.Timeout | undefined;
  readonly refresh = throttled(1000, () => this.load());

  constructor(
    private readonly worker: Worker,
    private readonly efforts: Efforts,
  ) {
    this.refresh();
  }

  getChildren(): FixListing[] {
    return this.searches;
  }

  getTreeItem(search: FixListing): vscode.TreeItem {
    const item = "unreadable" in search ? unreadableItem(search) : this.readableItem(search);
    item.id = search.folder;
    item.command = { command: "unlost.openFix", title: "Open", arguments: [{ folder: search.folder }] };
    return item;
  }

  dispose(): void {
    clearTimeout(this.poll);
    this.view.dispose();
  }

  private async load(): Promise<void> {
    clearTimeout(this.poll);
    const lists = (vscode.workspace.workspaceFolders ?? []).map(({ uri }) =>
      this.worker.call("fixes/list", { workspace: uri.fsPath }).catch(() => []),
    );
    this.searches = (await Promise.all(lists)).flat();
    await vscode.commands.executeCommand("setContext", "unlost.hasFixes", this.searches.length > 0);
    this.changed.fire(undefined);
    if (this.searches.some((search) => "state" in search && search.state === "running"))
      this.poll = setTimeout(this.refresh, POLL_MS);
  }

  private readableItem(search: Readable): vscode.TreeItem {
    const { source, settings, created } = search.manifest;
    const step = this.efforts.step(search.folder);
    const state = step ? "running" : search.state === "running" ? "elsewhere" : search.state;
    const item = new vscode.TreeItem(shortSource(source));
    item.contextValue = state;
    item.iconPath = new vscode.ThemeIcon(icons[state]);
    item.description = `${step?.message ?? headline(search)} · ${shortModel(settings.model)}`;
    item.tooltip = [search.verdict, settings.model, new Date(created).toLocaleString()].join("\n");
    return item;
  }
}
