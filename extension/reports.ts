import * as vscode from "vscode";
import { ReportPanel, type ReportServices } from "./reportPanel";

export const REPORT_VIEW = "unlost.report";

/** The open reports, one for each run. */
export class Reports implements vscode.WebviewPanelSerializer {
  private readonly open = new Map<string, ReportPanel>();

  constructor(private readonly services: ReportServices) {}

  show(folder: string): void {
    const existing = this.open.get(folder);
    if (existing) {
      existing.panel.tab.reveal();
      return;
    }
    const options = { enableFindWidget: true };
    this.adopt(
      vscode.window.createWebviewPanel(REPORT_VIEW, "Report", vscode.ViewColumn.Active, options),
      folder,
    );
  }

  isVisible(folder: string): boolean {
    return this.open.get(folder)?.panel.visible ?? false;
  }

  close(folder: string): void {
    this.open.get(folder)?.panel.tab.dispose();
  }

  fileChanged({ fsPath }: vscode.Uri): void {
    for (const [folder, report] of this.open) if (fsPath.startsWith(folder)) report.filesChanged();
  }

  deserializeWebviewPanel(tab: vscode.WebviewPanel, state: { folder?: string } | undefined): Promise<void> {
    if (state?.folder === undefined || this.open.has(state.folder)) tab.dispose();
    else this.adopt(tab, state.folder);
    return Promise.resolve();
  }

  private adopt(tab: vscode.WebviewPanel, folder: string): void {
    this.open.set(folder, new ReportPanel(tab, folder, this.services));
    tab.onDidDispose(() => this.open.delete(folder));
  }
}
