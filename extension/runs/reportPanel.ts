import { basename } from "node:path";
import * as vscode from "vscode";
import type { Experiment, FromReport, LiveTurn, Report, ToReport } from "../../server/protocol";
import { asFailure } from "../failures";
import { Panel } from "../panel";
import type { Remedies } from "../remedies";
import type { Runner } from "./runner";
import type { Target } from "../target";
import { throttled } from "../throttle";
import { shortSource } from "../wording";
import type { Worker } from "../worker";

export interface ReportServices {
  extension: vscode.Uri;
  worker: Worker;
  runner: Runner;
  remedies: Remedies;
}

const commands = { regrade: "unlost.regrade", export: "unlost.exportReport", compare: "unlost.compare" };

const onlyTask = (experiment?: Experiment): string | undefined =>
  typeof experiment?.only === "string" ? experiment.only : undefined;

/** Keeps one tab in step with one run's folder. */
export class ReportPanel {
  readonly panel: Panel<ToReport, FromReport>;
  private report: Report | null = null;
  private task: string | undefined;
  private readonly unsent = new Set<LiveTurn>();
  private readonly refresh = throttled(1000, () => this.load());
  private readonly sendProgress = throttled(60, () => {
    // An ending is sent with the last report, or the page would show it beside stale figures.
    if (this.attempt?.activity.state === "working") this.sendActivity();
    if (this.unsent.size > 0) this.panel.post({ type: "live", turns: [...this.unsent] });
    this.unsent.clear();
  });
  private loads = 0;

  constructor(
    tab: vscode.WebviewPanel,
    private readonly folder: string,
    private readonly services: ReportServices,
  ) {
    const { extension, runner } = services;
    this.panel = new Panel(tab, extension);
    this.panel.poll(() => {
      if (this.report?.state === "running") this.refresh();
    });
    this.panel.own(
      this.panel.onDidReceive((message) => void this.receive(message)),
      runner.onDidChange((attempt) => {
        if (attempt.folder !== folder) return;
        if (attempt.activity.state !== "working") return void this.load();
        this.sendProgress();
        this.refresh();
      }),
      runner.onDidWrite((written) => {
        if (written.folder !== folder) return;
        this.unsent.add(written.turn);
        this.sendProgress();
      }),
    );
  }

  filesChanged(): void {
    this.refresh();
  }

  private get attempt() {
    return this.services.runner.attempt(this.folder);
  }

  private async receive(message: FromReport): Promise<void> {
    const { worker, runner, remedies } = this.services;
    switch (message.type) {
      case "show":
        this.task = message.task;
        this.panel.post({ type: "live", turns: [...(this.attempt?.live.values() ?? [])] });
        return this.load();
      case "stop":
        runner.stop(this.folder);
        return;
      case "log":
        worker.log.show();
        return;
      case "regrade":
      case "export":
      case "compare":
        return vscode.commands.executeCommand(commands[message.type], { folder: this.folder });
      case "inspect":
        return vscode.commands.executeCommand("unlost.inspect", {
          folder: this.folder,
          ...message.conversation,
        });
      case "resume":
        return this.resume();
      case "mend": {
        const mended = await remedies.apply(message.remedy, this.attempt?.models);
        // A run keeps its model for good, so another model is for the next run.
        if (mended && !(this.report && message.remedy === "choose-model")) await this.resume();
      }
    }
  }

  /** A run that never got a folder has nothing to resume, and starts afresh with today's settings. */
  private async resume(): Promise<void> {
    const experiment = this.attempt?.experiment;
    if (this.report || !experiment)
      return vscode.commands.executeCommand("unlost.resume", { folder: this.folder });
    const target: Target = { file: vscode.Uri.file(experiment.tasks), task: onlyTask(experiment) };
    this.panel.tab.dispose();
    return vscode.commands.executeCommand("unlost.run", target);
  }

  private sendActivity(): void {
    this.panel.post({ type: "activity", activity: this.attempt?.activity });
  }

  private async load(): Promise<void> {
    if (!this.panel.visible) return;
    const { folder, task } = this;
    const { worker } = this.services;
    const load = ++this.loads;
    try {
      const report = await worker.call("runs/report", { folder });
      const conversations =
        report && task !== undefined ? await worker.call("runs/conversations", { folder, task }) : undefined;
      if (load !== this.loads) return;
      if (!report && (this.report || !this.attempt))
        throw new Error(`${folder} holds no run. It may have been moved or deleted.`);
      this.sendRun(report);
      if (conversations) this.panel.post({ type: "conversations", conversations });
      this.sendActivity();
    } catch (error) {
      this.sendRun(this.report);
      this.panel.post({ type: "activity", activity: asFailure(error) });
    }
  }

  private sendRun(report: Report | null): void {
    this.report = report;
    const { attempt, folder } = this;
    const source = report?.manifest.source ?? attempt?.source ?? basename(folder);
    const model = report?.manifest.settings.model ?? attempt?.models.model ?? "";
    const only =
      onlyTask(attempt?.experiment) ?? (report?.manifest.taskCount === 1 ? report.tasks[0]?.name : undefined);
    this.panel.retitle(`Report: ${only ?? shortSource(source)}`);
    this.panel.post({ type: "run", run: { folder, source, model, only, report } });
  }
}
