import { basename } from "node:path";
import * as vscode from "vscode";
import type { Format, Subject } from "../../server/protocol";
import { withoutLinks } from "../wording";
import type { Worker } from "../worker";

const formats: (vscode.QuickPickItem & { format: Format; extension: string })[] = [
  { format: "html", extension: "html", label: "HTML", description: "One file to share or print" },
  { format: "markdown", extension: "md", label: "Markdown", description: "For a pull request" },
  { format: "csv", extension: "csv", label: "CSV", description: "For a spreadsheet" },
  { format: "junit", extension: "xml", label: "JUnit", description: "For a CI service" },
];

function nameOf(subject: Subject): string {
  if ("compared" in subject) return "comparison";
  return "run" in subject ? basename(subject.run) : `fix-${basename(subject.fix)}`;
}

export async function exportResult(worker: Worker, subject: Subject): Promise<void> {
  const chosen = await vscode.window.showQuickPick(formats, { title: "Export as" });
  if (!chosen) return;
  const { format, extension, label } = chosen;
  const workspace = vscode.workspace.workspaceFolders?.[0]?.uri;
  const file = await vscode.window.showSaveDialog({
    title: `Export ${label}`,
    defaultUri: workspace && vscode.Uri.joinPath(workspace, `${nameOf(subject)}.${extension}`),
    filters: { [label]: [extension] },
  });
  if (!file) return;
  await worker.call("comparison/export", { subject, format, path: file.fsPath });
  // A browser on this machine cannot open a file of a remote one.
  const inBrowser = format === "html" && vscode.env.remoteName === undefined;
  void vscode.window
    .showInformationMessage(withoutLinks(`Exported ${basename(file.fsPath)}.`), "Open")
    .then(
      (open) =>
        open &&
        (inBrowser ? vscode.env.openExternal(file) : vscode.commands.executeCommand("vscode.open", file)),
    );
}
