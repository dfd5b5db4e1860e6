// Task files and their tasks in the Test Explorer. A file is read once it is opened, expanded or run.
import { basename, dirname } from "node:path";
import * as vscode from "vscode";
import type { Answer } from "../../server/protocol";
import { asFailure } from "../failures";
import { throttled } from "../throttle";
import { TASK_FILES, type Worker } from "../worker";
import { exists, onFileEvent } from "../workspace";
import { asRange, findTaskFiles, onTaskDocument } from "./documents";

type Entry = Answer<"tasks/outline">["tasks"][number];

export class TestTree implements vscode.Disposable {
  readonly controller = vscode.tests.createTestController("unlost", "Unlost");
  private readonly entries = new WeakMap<vscode.TestItem, Entry>();
  private readonly loaded = new WeakSet<vscode.TestItem>();
  private readonly stale = new Set<vscode.TestItem>();
  private readonly subscriptions;

  private readonly catchUp = throttled(500, async () => {
    for (const file of [...this.stale]) await this.load(file);
  });

  constructor(private readonly worker: Worker) {
    const { controller } = this;
    controller.resolveHandler = (file) => (file ? this.load(file) : this.discover());
    this.subscriptions = [
      controller,
      onTaskDocument(({ uri }) => this.refresh(uri)),
      vscode.workspace.onDidChangeWorkspaceFolders(() => this.discover()),
      onFileEvent(TASK_FILES, (uri) => void this.fileChanged(uri)),
    ];
    controller.refreshHandler = () => this.discover();
  }

  entryOf(item: vscode.TestItem): Entry | undefined {
    return this.entries.get(item);
  }

  async discover(): Promise<void> {
    for (const uri of await findTaskFiles()) this.fileItem(uri);
    for (const [id, { uri }] of this.controller.items)
      if (uri && !(await exists(uri))) this.controller.items.delete(id);
  }

  /** Touches only the items that differ, since each change is a message to the editor's window. */
  async load(file: vscode.TestItem): Promise<void> {
    this.stale.delete(file);
    this.loaded.add(file);
    const { uri, children } = file;
    if (!uri) return;
    try {
      const { tasks, problems } = await this.worker.call("tasks/outline", { path: uri.fsPath });
      const broken = problems.find(({ severity }) => severity === "error");
      file.error = broken && `Line ${broken.line}: ${broken.message}`;
      const items = tasks.map((entry) => this.taskItem(file, entry));
      if (items.length !== children.size || items.some(({ parent }) => !parent)) children.replace(items);
    } catch (error) {
      file.error = asFailure(error).message;
    }
  }

  dispose(): void {
    vscode.Disposable.from(...this.subscriptions).dispose();
  }

  private refresh(uri: vscode.Uri): void {
    this.stale.add(this.fileItem(uri));
    this.catchUp();
  }

  private async fileChanged(uri: vscode.Uri): Promise<void> {
    if (/\/(node_modules|\.unlost)\//.test(uri.path)) return;
    if (!(await exists(uri))) this.controller.items.delete(uri.toString());
    else if (this.loaded.has(this.fileItem(uri))) this.refresh(uri);
  }

  private fileItem(uri: vscode.Uri): vscode.TestItem {
    const known = this.controller.items.get(uri.toString());
    if (known) return known;
    const item = this.controller.createTestItem(uri.toString(), basename(uri.fsPath), uri);
    const folder = dirname(vscode.workspace.asRelativePath(uri));
    item.description = folder === "." ? undefined : folder;
    item.canResolveChildren = true;
    this.controller.items.add(item);
    return item;
  }

  private taskItem(file: vscode.TestItem, entry: Entry): vscode.TestItem {
    // A test's id may not hold a null character.
    const id = JSON.stringify(entry.id);
    const item = file.children.get(id) ?? this.controller.createTestItem(id, entry.id, file.uri);
    const before = this.entries.get(item);
    this.entries.set(item, entry);
    const range = asRange(entry.range);
    if (!item.range?.isEqual(range)) item.range = range;
    if (before?.intent !== entry.intent) item.description = entry.intent.slice(0, 100);
    if (String(before?.tags ?? []) !== String(entry.tags))
      item.tags = entry.tags.map((tag) => new vscode.TestTag(tag));
    return item;
  }
}
