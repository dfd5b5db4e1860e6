import * as vscode from "vscode";
import type { Activity, Preparation, RunEnding } from "../../server/protocol";
import { asFailure } from "../failures";
import type { Models } from "../servers";

interface Effort {
  activity: Activity;
  /** Those that a failure is about. */
  models?: Models;
  cancellation: vscode.CancellationTokenSource;
}

type Work = (token: vscode.CancellationToken) => Promise<RunEnding | Activity>;

/** Work of several runs that this window has started, by the key of its page. */
export class Efforts {
  private readonly efforts = new Map<string, Effort>();
  private readonly changed = new vscode.EventEmitter<string>();
  readonly onDidChange = this.changed.event;

  get(key: string): Readonly<Effort> | undefined {
    return this.efforts.get(key);
  }

  /** What it is doing, if it is under way. */
  step(key: string): Preparation | undefined {
    const activity = this.get(key)?.activity;
    return activity?.state === "working" ? activity : undefined;
  }

  /** Does nothing if it is under way already. */
  async start(key: string, work: Work): Promise<Activity | undefined> {
    if (this.step(key)) return undefined;
    const effort: Effort = {
      activity: { state: "working", message: "Getting the model ready" },
      cancellation: new vscode.CancellationTokenSource(),
    };
    this.efforts.set(key, effort);
    this.changed.fire(key);
    const { token } = effort.cancellation;
    const ending = await work(token).catch((error: unknown) =>
      token.isCancellationRequested ? "cancelled" : asFailure(error),
    );
    effort.activity = typeof ending === "string" ? { state: ending } : ending;
    this.changed.fire(key);
    return effort.activity;
  }

  update(key: string, { message, fraction }: Preparation, models?: Models): void {
    const effort = this.efforts.get(key);
    if (effort?.activity.state !== "working") return;
    effort.activity = { state: "working", message, fraction };
    effort.models = models ?? effort.models;
    this.changed.fire(key);
  }

  stop(key: string): void {
    this.get(key)?.cancellation.cancel();
  }
}
