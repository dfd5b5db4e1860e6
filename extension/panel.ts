import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import type { Calls, FromPage, PageAnswer, PageParams, PageProgress, ToPage } from "../server/protocol";
import { asFailure } from "./failures";
import { POLL_MS } from "./throttle";
import type { Worker } from "./worker";

export interface Asking<Progress> {
  /** Cancelled when the page aborts the request, or its tab closes. */
  token: vscode.CancellationToken;
  report: (progress: Progress) => void;
}

/** One function for each request of a page. Nothing else can be asked for. */
export type Answers<Requests> = {
  [Method in keyof Requests]: (
    params: PageParams<Requests[Method]>,
    asking: Asking<PageProgress<Requests[Method]>>,
  ) => PageAnswer<Requests[Method]> | PromiseLike<PageAnswer<Requests[Method]>>;
};

type AnyRequest = Record<string, (params: unknown) => unknown>;

/** Answers these requests by calling the worker. What `fill` gives, such as a path or keys, overrides the page. */
export function forward<Method extends keyof Calls>(
  worker: Worker,
  methods: Method[],
  fill: () => object | Promise<object> = () => ({}),
) {
  const call =
    (method: Method) =>
    async (params: unknown, { token }: Asking<never>) =>
      worker.call(method, Object.assign({}, params, await fill()) as never, token);
  return Object.fromEntries(methods.map((method) => [method, call(method)])) as unknown as {
    [Name in Method]: (params: unknown, asking: Asking<never>) => Promise<ReturnType<Calls[Name]>>;
  };
}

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
    this.onDidReceive = (listener) =>
      tab.webview.onDidReceiveMessage((message: object) => {
        if (!("bridge" in message)) listener(message as Received);
      });
    tab.onDidDispose(() => {
      this.disposed = true;
      vscode.Disposable.from(...this.owned).dispose();
    });
  }

  /** A hidden page is unloaded, and asks for everything again when it comes back. */
  get visible(): boolean {
    return !this.disposed && this.tab.visible;
  }

  post(message: Sent | ToPage): void {
    if (this.visible || (!this.disposed && this.tab.options.retainContextWhenHidden))
      void this.tab.webview.postMessage(message);
  }

  /** Answers what the page asks through `requester`. An error reaches it as `Failed`, with its remedies. */
  serve<Requests>(answers: Answers<Requests>): void {
    const byMethod = new Map(Object.entries(answers as Record<string, Answers<AnyRequest>[string]>));
    const pending = new Map<string, vscode.CancellationTokenSource>();
    const answer = async (id: string, method: string, params: unknown) => {
      const cancellation = new vscode.CancellationTokenSource();
      pending.set(id, cancellation);
      try {
        const handle = byMethod.get(method);
        if (!handle) throw new Error(`This page may not ask for ${method}.`);
        const report = (value: unknown) => this.post({ bridge: "progress", id, value });
        this.post({
          bridge: "answer",
          id,
          value: await handle(params, { token: cancellation.token, report }),
        });
      } catch (error) {
        this.post({ bridge: "failure", id, value: asFailure(error) });
      } finally {
        pending.delete(id);
      }
    };
    this.own(
      this.tab.webview.onDidReceiveMessage((message: FromPage | { bridge?: undefined }) => {
        if (message.bridge === "request") void answer(message.id, message.method, message.params);
        if (message.bridge === "cancel") pending.get(message.id)?.cancel();
      }),
      new vscode.Disposable(() => pending.forEach((cancellation) => cancellation.cancel())),
    );
  }

  /** Calls `look` now and then until the tab closes, for work in another process. */
  poll(look: () => unknown): void {
    const timer = setInterval(look, POLL_MS);
    this.own(new vscode.Disposable(() => clearInterval(timer)));
  }

  retitle(title: string): void {
    if (!this.disposed) this.tab.title = title;
  }

  /** Disposes of these when the tab closes. */
  own(...disposables: vscode.Disposable[]): void {
    if (this.disposed) vscode.Disposable.from(...disposables).dispose();
    else this.owned.push(...disposables);
  }
}

function page({ webview, viewType }: vscode.WebviewPanel, dist: vscode.Uri): string {
  const nonce = randomUUID();
  const asset = (name: string) => webview.asWebviewUri(vscode.Uri.joinPath(dist, name)).toString();
  return `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <title>Unlost</title>
    <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src ${webview.cspSource}; script-src 'nonce-${nonce}'">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <link rel="stylesheet" href="${asset("webview.css")}">
  </head>
  <body data-page="${viewType}"><script nonce="${nonce}" src="${asset("webview.js")}"></script></body>
</html>`;
}
