import { basename } from "node:path";
import * as vscode from "vscode";
import type { Activity, Execution, Experiment, LiveText, LiveTurn, RunEnding } from "../../server/protocol";
import { asFailure } from "../failures";
import type { Models, Servers } from "../servers";
import { reach } from "../settings";
import { describe } from "../wording";
import type { Worker } from "../worker";

/** A run that this window started or resumed. Its results are in its folder, never here. */
export interface Attempt {
  folder: string;
  source: string;
  models: Models;
  /** Absent for a resumed run. */
  experiment?: Experiment;
  activity: Activity;
  /** The progress in a few words. */
  brief: string;
  live: Map<string, LiveTurn>;
  cancellation: vscode.CancellationTokenSource;
}

type Request = (execution: Execution, token: vscode.CancellationToken) => Promise<RunEnding>;

/** Starts and stops runs, and tells the views how they go. */
export class Runner {
  private readonly attempts = new Map<string, Attempt>();
  private readonly changed = new vscode.EventEmitter<Attempt>();
  private readonly wrote = new vscode.EventEmitter<{ folder: string; turn: LiveTurn }>();
  readonly onDidChange = this.changed.event;
  readonly onDidWrite = this.wrote.event;

  constructor(
    private readonly worker: Worker,
    private readonly servers: Servers,
  ) {
    worker.on("runs/progress", ({ folder, progress }) => {
      const attempt = this.working(folder);
      if (!attempt) return;
      const { brief, ...step } = describe(progress);
      attempt.brief = brief;
      this.update(attempt, { state: "working", ...step });
    });
    worker.on("runs/text", ({ folder, text }) => this.append(folder, text));
  }

  attempt(folder: string): Attempt | undefined {
    return this.attempts.get(folder);
  }

  working(folder: string): Attempt | undefined {
    const attempt = this.attempts.get(folder);
    return attempt?.activity.state === "working" ? attempt : undefined;
  }

  start(experiment: Experiment, folder: string): Promise<Attempt> {
    const run = { folder, source: basename(experiment.tasks), models: experiment.settings, experiment };
    return this.play(run, (execution, token) =>
      this.worker.call("runs/start", { experiment, folder, execution }, token),
    );
  }

  resume(folder: string, source: string, models: Models): Promise<Attempt> {
    const workspace = vscode.workspace.getWorkspaceFolder(vscode.Uri.file(folder))?.uri;
    const databases = workspace && reach(workspace);
    return this.play({ folder, source, models }, (execution, token) =>
      this.worker.call("runs/resume", { folder, execution: { ...execution, ...databases } }, token),
    );
  }

  /** Without a folder, stops every run. */
  stop(folder?: string): void {
    for (const attempt of this.attempts.values()) {
      if (folder === undefined || folder === attempt.folder) attempt.cancellation.cancel();
    }
  }

  private async play(run: Pick<Attempt, "folder" | "source" | "models" | "experiment">, request: Request) {
    const attempt: Attempt = {
      ...run,
      activity: { state: "working", message: "Getting the model ready" },
      brief: "Getting ready",
      live: new Map(),
      cancellation: new vscode.CancellationTokenSource(),
    };
    this.attempts.set(run.folder, attempt);
    this.changed.fire(attempt);
    const { token } = attempt.cancellation;
    try {
      this.update(attempt, { state: await request(await this.servers.execution(run.models), token) });
    } catch (error) {
      this.update(attempt, token.isCancellationRequested ? { state: "cancelled" } : asFailure(error));
    }
    attempt.live.clear();
    return attempt;
  }

  private update(attempt: Attempt, activity: Activity): void {
    attempt.activity = activity;
    if (activity.state === "failed") this.worker.log.error(`${attempt.source}: ${activity.message}`);
    this.changed.fire(attempt);
  }

  private append(folder: string, { piece, ...place }: LiveText): void {
    const live = this.working(folder)?.live;
    if (!live) return;
    const key = `${place.view} ${place.sample} ${place.turn}`;
    const turn = live.get(key) ?? { ...place, reply: "" };
    turn.reply += piece;
    live.set(key, turn);
    this.wrote.fire({ folder, turn });
  }
}
