import * as vscode from "vscode";
import type { FromCurve, ToCurve } from "../../server/protocol";
import { asFailure } from "../failures";
import type { Services } from "../feature";
import { Panel } from "../panel";
import { throttled } from "../throttle";
import { shortSource } from "../wording";
import { ensureTrusted } from "../workspace";

/** Keeps one tab in step with one run of gradual sharding. */
export class CurvePanel {
  readonly panel: Panel<ToCurve, FromCurve>;
  readonly filesChanged = throttled(500, () => this.load());
  private curve: ToCurve["curve"] = null;

  constructor(
    tab: vscode.WebviewPanel,
    private readonly folder: string,
    private readonly services: Services,
  ) {
    this.panel = new Panel(tab, services.context.extensionUri);
    this.panel.retitle("Score by turns");
    this.panel.poll(() => this.curve?.state === "running" && this.filesChanged());
    this.panel.own(
      this.panel.onDidReceive((message) => void this.receive(message)),
      services.runner.onDidChange((attempt) => attempt.folder === folder && this.filesChanged()),
    );
  }

  private async receive(message: FromCurve): Promise<unknown> {
    const { runner, remedies, reports, worker } = this.services;
    switch (message.type) {
      case "show":
        return this.filesChanged();
      case "stop":
        return runner.stop(this.folder);
      case "log":
        return worker.log.show();
      case "report":
        return reports.show(this.folder);
      case "mend":
        return (await remedies.apply(message.remedy, runner.attempt(this.folder)?.models)) && this.resume();
      case "resume":
        return this.resume();
    }
  }

  /** A run that never got a folder starts afresh, with today's settings. */
  private async resume(): Promise<unknown> {
    const { curve, folder } = this;
    const { runner } = this.services;
    if (!ensureTrusted() || runner.working(folder)) return;
    if (curve) return runner.resume(folder, curve.manifest.source, curve.manifest.settings);
    const { tasks, only } = runner.attempt(folder)?.experiment ?? {};
    this.panel.tab.dispose();
    return vscode.commands.executeCommand(
      "unlost.scoreByTurns",
      tasks && { file: vscode.Uri.file(tasks), task: only },
    );
  }

  private async load(): Promise<void> {
    const { folder, panel } = this;
    if (!panel.visible) return;
    let activity = this.services.runner.attempt(folder)?.activity;
    try {
      this.curve = await this.services.worker.call("sharding/curve", { folder });
      if (this.curve) panel.retitle(`Score by turns: ${shortSource(this.curve.manifest.source)}`);
      else if (!activity) throw new Error(`${folder} holds no run. It may have been moved or deleted.`);
    } catch (error) {
      activity = asFailure(error);
    }
    panel.post({ folder, curve: this.curve, activity });
  }
}
