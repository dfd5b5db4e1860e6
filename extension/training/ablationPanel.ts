import * as vscode from "vscode";
import type { AblationReport, FromAblation, ToAblation } from "../../server/protocol";
import { asFailure } from "../failures";
import type { Services } from "../feature";
import { Panel } from "../panel";
import { throttled } from "../throttle";
import { shortSource } from "../wording";

/** Keeps one tab in step with one ablation's folder. */
export class AblationPanel {
  readonly panel: Panel<ToAblation, FromAblation>;
  readonly filesChanged = throttled(1000, () => this.load());
  private report: AblationReport | undefined;

  constructor(
    tab: vscode.WebviewPanel,
    private readonly folder: string,
    private readonly services: Services,
  ) {
    this.panel = new Panel(tab, services.context.extensionUri);
    this.panel.poll(() => this.report?.state !== "finished" && this.filesChanged());
    this.panel.own(this.panel.onDidReceive((message) => void this.receive(message)));
  }

  private receive(message: FromAblation): Thenable<unknown> {
    if (message.type === "show") return this.load();
    const folder = message.type === "open" ? this.report?.jobs[message.job]?.folder : this.folder;
    return vscode.commands.executeCommand(`unlost.${message.type}Job`, { folder });
  }

  private async load(): Promise<void> {
    const { folder, panel } = this;
    if (!panel.visible) return;
    try {
      this.report = await this.services.worker.call("ablations/report", { folder });
      panel.retitle(`Ablation: ${shortSource(this.report.source)}`);
      panel.post({ folder, shown: this.report });
    } catch (error) {
      panel.post({ folder, shown: asFailure(error).message });
    }
  }
}
