import * as vscode from "vscode";
import { LanguageClient, TransportKind } from "vscode-languageclient/node";
import type { Answer, Calls, Events, Params } from "../server/protocol";

export const TASK_FILES = "**/*.tasks.jsonl";
export const taskDocuments = [{ scheme: "file", pattern: TASK_FILES }];

// The client would send an undefined token as a second parameter.
const neverCancelled = new vscode.CancellationTokenSource().token;

/** The process that holds all logic, behind the protocol's types. */
export class Worker {
  readonly log = vscode.window.createOutputChannel("Unlost", { log: true });
  private readonly client: LanguageClient;
  private readonly jobProgress = new vscode.EventEmitter<Events["jobs/progress"]>();
  /** Unlike `on`, this takes several listeners. */
  readonly onJobProgress = this.jobProgress.event;

  constructor(context: vscode.ExtensionContext) {
    const run = { module: context.asAbsolutePath("dist/worker.js"), transport: TransportKind.ipc };
    // A trace of the requests would hold keys.
    const untraced = {
      ...this.log,
      logLevel: vscode.LogLevel.Off,
      onDidChangeLogLevel: new vscode.EventEmitter<vscode.LogLevel>().event,
    };
    this.client = new LanguageClient(
      "unlost",
      "Unlost",
      { run, debug: { ...run, options: { execArgv: ["--inspect=127.0.0.1:6009"] } } },
      { documentSelector: taskDocuments, outputChannel: this.log, traceOutputChannel: untraced },
    );
    this.on("jobs/progress", (event) => this.jobProgress.fire(event));
  }

  start(): Promise<void> {
    return this.client.start();
  }

  stop(): Promise<void> {
    return this.client.stop();
  }

  call<Method extends keyof Calls>(
    method: Method,
    params: Params<Method>,
    token = neverCancelled,
  ): Promise<Answer<Method>> {
    return this.client.sendRequest(method, params, token);
  }

  on<Name extends keyof Events>(name: Name, listener: (event: Events[Name]) => void): vscode.Disposable {
    return this.client.onNotification(name, listener);
  }
}
