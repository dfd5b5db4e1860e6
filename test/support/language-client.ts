// Speaks LSP to the built worker, over the same kind of channel as the editor.
import { fork } from "node:child_process";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { createMessageConnection, IPCMessageReader, IPCMessageWriter } from "vscode-jsonrpc/node";
import type { Diagnostic, PublishDiagnosticsParams, Range } from "vscode-languageserver";

export async function startLanguageClient(workspace: string, folders = [workspace], launcher: string[] = []) {
  const [execPath, ...execArgv] = [...launcher, process.execPath];
  const worker = fork(join(__dirname, "../../dist/worker.js"), ["--node-ipc"], {
    cwd: workspace,
    execPath,
    execArgv,
  });
  const connection = createMessageConnection(new IPCMessageReader(worker), new IPCMessageWriter(worker));
  const listeners = new Map<string, (diagnostics: Diagnostic[]) => void>();
  connection.onNotification(
    "textDocument/publishDiagnostics",
    ({ uri, diagnostics }: PublishDiagnosticsParams) => listeners.get(uri)?.(diagnostics),
  );
  connection.listen();
  await connection.sendRequest("initialize", {
    processId: process.pid,
    rootUri: null,
    capabilities: {},
    workspaceFolders: folders.map((folder) => ({ name: "", uri: pathToFileURL(folder).href })),
  });

  async function open(name: string, text: string) {
    const path = join(workspace, name);
    const uri = pathToFileURL(path).href;
    let version = 1;
    const file = {
      path,
      /** The latest that were published. */
      diagnostics: [] as Diagnostic[],
      /** Answers the diagnostics that follow. */
      change: (range: Range, text: string) =>
        notify("didChange", { textDocument: { uri, version: ++version }, contentChanges: [{ range, text }] }),
      close: () => notify("didClose", { textDocument: { uri } }),
      ask: (feature: string, params = {}) =>
        connection.sendRequest(`textDocument/${feature}`, { textDocument: { uri }, ...params }),
    };
    const notify = (event: string, params: object) =>
      new Promise<Diagnostic[]>((resolve) => {
        listeners.set(uri, (diagnostics) => resolve((file.diagnostics = diagnostics)));
        void connection.sendNotification(`textDocument/${event}`, params);
      });
    await notify("didOpen", { textDocument: { uri, languageId: "jsonl", version, text } });
    return file;
  }

  function stop() {
    connection.dispose();
    worker.kill();
  }
  return { open, connection, stop, pid: worker.pid };
}
