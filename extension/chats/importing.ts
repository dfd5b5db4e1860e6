import * as vscode from "vscode";
import type { Imported, Params } from "../../server/protocol";
import { plural } from "../../server/units";
import { withProgress } from "../progress";
import { askFolder } from "../prompts";
import type { Worker } from "../worker";
import { ensureFolder } from "../workspace";

type Source = Params<"chats/import">["from"];

const sources: (vscode.QuickPickItem & { ask: () => Promise<Source | undefined> })[] = [
  {
    label: "$(files) Files or zips…",
    detail:
      "ChatGPT, Claude, Open WebUI, Copilot, OpenAI and Anthropic logs, ShareGPT, Langfuse, OpenTelemetry",
    async ask() {
      const options = { title: "Import chats", openLabel: "Import", canSelectMany: true };
      return (await vscode.window.showOpenDialog(options))?.map(({ fsPath }) => fsPath);
    },
  },
  {
    label: "$(folder) A folder…",
    detail: "Every such file in it",
    async ask() {
      const folder = await askFolder("Import the chats in a folder");
      return folder === undefined ? undefined : [folder];
    },
  },
  {
    label: "$(clippy) The clipboard",
    detail: "Any of those formats, or lines that start with User: and Assistant:",
    ask: async () => ({ text: await vscode.env.clipboard.readText() }),
  },
];

/** Asks what to import unless `files` says. Undefined when the user backs out. */
export async function importChats(worker: Worker, files?: vscode.Uri[]): Promise<Imported | undefined> {
  const workspace = ensureFolder(files?.[0]);
  if (!workspace) return undefined;
  const from =
    files?.map(({ fsPath }) => fsPath) ??
    (await (await vscode.window.showQuickPick(sources, { title: "Import chats from" }))?.ask());
  if (!from) return undefined;

  return withProgress(
    {
      title: "Importing",
      follow: (show) =>
        worker.on("chats/progress", ({ chats, fraction }) =>
          show({ message: plural(chats, "chat"), fraction }),
        ),
    },
    (token) => worker.call("chats/import", { from, workspace: workspace.fsPath }, token),
  );
}
