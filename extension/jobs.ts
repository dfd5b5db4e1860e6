import * as vscode from "vscode";
import type { JobListing, JobStatus } from "../server/protocol";
import { asFailure } from "./failures";
import { POLL_MS, throttled } from "./throttle";
import type { Worker } from "./worker";

/** The workspace's fine-tunes, as their folders last showed them. No job belongs to this window. */
export class Jobs implements vscode.Disposable {
  listings: JobListing[] = [];
  private readonly changed = new vscode.EventEmitter<undefined>();
  readonly onDidChange = this.changed.event;
  readonly refresh = throttled(1000, () => this.load());
  private poll: NodeJS.Timeout | undefined;

  constructor(private readonly worker: Worker) {
    this.refresh();
  }

  get statuses(): JobStatus[] {
    return this.listings.filter((listing) => "state" in listing);
  }

  dispose(): void {
    clearTimeout(this.poll);
  }

  private async load(): Promise<void> {
    clearTimeout(this.poll);
    try {
      const lists = (vscode.workspace.workspaceFolders ?? []).map(({ uri }) =>
        this.worker.call("jobs/list", { workspace: uri.fsPath }),
      );
      this.listings = (await Promise.all(lists)).flat();
      this.changed.fire(undefined);
    } catch (error) {
      this.worker.log.error(asFailure(error).message);
    }
    if (this.statuses.some(({ state }) => state === "running")) this.poll = setTimeout(this.refresh, POLL_MS);
  }
}
