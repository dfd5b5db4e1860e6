import * as vscode from "vscode";
import { asFailure } from "./failures";
import { POLL_MS, throttled } from "./throttle";
import type { Worker } from "./worker";

interface Unreadable {
  folder: string;
  unreadable: string;
}

/** The workspace's folders of one kind, as they last looked. None of them belongs to this window. */
export class Listings<Status extends { state: string }> implements vscode.Disposable {
  listings: (Status | Unreadable)[] = [];
  private readonly changed = new vscode.EventEmitter<undefined>();
  readonly onDidChange = this.changed.event;
  readonly refresh = throttled(1000, () => this.load());
  private poll: NodeJS.Timeout | undefined;

  constructor(
    private readonly worker: Worker,
    private readonly list: (params: { workspace: string }) => Promise<(Status | Unreadable)[]>,
  ) {
    this.refresh();
  }

  get statuses(): Status[] {
    return this.listings.filter((listing): listing is Status => "state" in listing);
  }

  dispose(): void {
    clearTimeout(this.poll);
  }

  private async load(): Promise<void> {
    clearTimeout(this.poll);
    try {
      const folders = vscode.workspace.workspaceFolders ?? [];
      this.listings = (
        await Promise.all(folders.map(({ uri }) => this.list({ workspace: uri.fsPath })))
      ).flat();
      this.changed.fire(undefined);
    } catch (error) {
      this.worker.log.error(asFailure(error).message);
    }
    if (this.statuses.some(({ state }) => state === "running")) this.poll = setTimeout(this.refresh, POLL_MS);
  }
}
