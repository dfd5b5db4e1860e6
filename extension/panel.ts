import { randomUUID } from "node:crypto";
import * as vscode from "vscode";

/** A tab that shows the webview bundle and trades typed messages with it. It knows nothing of their meaning. */
export class Panel<Sent, Received> {
  private readonly owned: vscode.Disposable[] = [];
  private disposed = false;
  readonly onDidReceive: vscode.Event<Received>;

  constructor(
    readonly tab: vscode.WebviewPanel,
    extension: vscode.Uri,
  ) {
    const dist = vscode.Uri.joinPath(extension, "dist");
    tab.iconPath = vscode.Uri.joinPath(extension, "media", "icon.png");
    tab.webview.options = { enableScripts: true, localResourceRoots: [dist] };
    tab.webview.html = page(tab, dist);
    this.onDidReceive = tab.webview.onDidReceiveMessage as vscode.Event<Received>;
    tab.onDidDispose(() => {
      this.disposed = true;
      vscode.Disposable.from(...this.owned).dispose();
    });
  }

  /** A hidden page is unloaded, and asks for everything again when it comes back. */
  get visible(): boolean {
    return !this.disposed && this.tab.visible;
  }

  post(message: Sent): void {
    if (this.visible) void this.tab.webview.postMessage(message);
  }

  retitle(title: string): void {
    if (!this.disposed) this.tab.title = title;
  }

  /** Disposes of these when the tab closes. */
  own(...disposables: vscode.Disposable[]): void {
    this.owned.push(...disposables);
  }
}

function page({ webview, viewType }: vscode.WebviewPanel, dist: vscode.Uri): string {
  const nonce = randomUUID();
  const asset = (name: string) => webview.asWebviewUri(vscode.Uri.joinPath(dist, name)).toString();
  return `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src ${webview.cspSource}; script-src 'nonce-${nonce}'">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <link rel="stylesheet" href="${asset("webview.css")}">
  </head>
  <body data-page="${viewType}"><script nonce="${nonce}" src="${asset("webview.js")}"></script></body>
</html>`;
}
