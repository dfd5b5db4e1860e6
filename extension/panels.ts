import * as vscode from "vscode";

interface FolderPanel {
  readonly panel: { tab: vscode.WebviewPanel; visible: boolean };
  filesChanged(): void;
}

/** The open tabs of one kind, one for each folder. They come back after a reload. */
export class Panels implements vscode.WebviewPanelSerializer, vscode.Disposable {
  private readonly open = new Map<string, FolderPanel>();
  private readonly registration;

  constructor(
    private readonly viewType: string,
    private readonly create: (tab: vscode.WebviewPanel, folder: string) => FolderPanel,
    private readonly options: vscode.WebviewPanelOptions = { enableFindWidget: true },
  ) {
    this.registration = vscode.window.registerWebviewPanelSerializer(viewType, this);
  }

  show(folder: string): void {
    const existing = this.open.get(folder);
    if (existing) return existing.panel.tab.reveal();
    this.adopt(
      vscode.window.createWebviewPanel(this.viewType, "Unlost", vscode.ViewColumn.Active, this.options),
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
    for (const [folder, shown] of this.open) if (fsPath.startsWith(folder)) shown.filesChanged();
  }

  deserializeWebviewPanel(tab: vscode.WebviewPanel, state: { folder?: string } | undefined): Promise<void> {
    if (state?.folder === undefined || this.open.has(state.folder)) tab.dispose();
    else this.adopt(tab, state.folder);
    return Promise.resolve();
  }

  dispose(): void {
    this.registration.dispose();
  }

  private adopt(tab: vscode.WebviewPanel, folder: string): void {
    this.open.set(folder, this.create(tab, folder));
    tab.onDidDispose(() => this.open.delete(folder));
  }
}
