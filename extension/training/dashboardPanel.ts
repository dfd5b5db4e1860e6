import * as vscode from "vscode";
import type { Dashboard, Failed, FromDashboard, ToDashboard } from "../../server/protocol";
import { asFailure, withRemedies } from "../failures";
import type { Services } from "../feature";
import { Panel } from "../panel";
import { throttled } from "../throttle";
import { shortSource } from "../wording";

const commands = {
  stop: "stopJob",
  resume: "resumeJob",
  ollama: "sendToOllama",
  export: "exportJob",
  fix: "fixTuned",
};

/** Keeps one tab in step with one fine-tune's folder. */
export class DashboardPanel {
  readonly panel: Panel<ToDashboard, FromDashboard>;
  readonly filesChanged = throttled(500, () => this.load());
  private dashboard: Dashboard | null = null;

  constructor(
    tab: vscode.WebviewPanel,
    private readonly folder: string,
    private readonly services: Services,
  ) {
    this.panel = new Panel(tab, services.context.extensionUri);
    this.panel.poll(() => this.dashboard?.state !== "finished" && this.filesChanged());
    this.panel.own(this.panel.onDidReceive((message) => void this.receive(message)));
  }

  private async receive(message: FromDashboard): Promise<unknown> {
    const { folder, dashboard } = this;
    switch (message.type) {
      case "show":
        return this.load();
      case "log":
        return dashboard && vscode.commands.executeCommand("vscode.open", vscode.Uri.file(dashboard.log));
      case "before":
      case "after":
        return vscode.commands.executeCommand("unlost.openRun", { folder: dashboard?.runs[message.type] });
      case "compare": {
        const runs = [{ folder: dashboard?.runs.before }, { folder: dashboard?.runs.after }];
        return vscode.commands.executeCommand("unlost.compare", runs[0], runs);
      }
      case "mend":
        return (await this.services.remedies.apply(message.remedy)) && this.receive({ type: "resume" });
      default:
        return vscode.commands.executeCommand(`unlost.${commands[message.type]}`, { folder });
    }
  }

  private async load(): Promise<void> {
    const { folder, panel } = this;
    if (!panel.visible) return;
    let failure: Failed | undefined;
    try {
      this.dashboard = await this.services.worker.call("jobs/dashboard", { folder });
      failure = this.dashboard.failure && withRemedies(this.dashboard.failure);
      panel.retitle(`Fine-tune: ${shortSource(this.dashboard.job.source)}`);
    } catch (error) {
      [this.dashboard, failure] = [null, asFailure(error)];
    }
    panel.post({ folder, dashboard: this.dashboard, failure });
  }
}
