import * as vscode from "vscode";
import type { Runner } from "./runner";

/** A status bar entry, with a stop button beside it, for each run under way. */
export function runStatus(runner: Runner): vscode.Disposable {
  const shown = new Map<string, ReturnType<typeof createItems>>();
  return runner.onDidChange(({ folder, source, brief, activity }) => {
    if (activity.state !== "working") {
      shown.get(folder)?.progress.dispose();
      shown.get(folder)?.stop.dispose();
      shown.delete(folder);
      return;
    }
    const items = shown.get(folder) ?? createItems(folder, source);
    shown.set(folder, items);
    items.progress.text = `$(sync~spin) Unlost: ${brief}`;
  });
}

function createItems(folder: string, source: string) {
  const item = (command: string, title: string, priority: number) => {
    const created = vscode.window.createStatusBarItem(vscode.StatusBarAlignment.Left, priority);
    created.name = title;
    created.command = { command, title, arguments: [{ folder }] };
    created.show();
    return created;
  };
  const progress = item("unlost.openRun", "Unlost Progress", -1);
  progress.tooltip = new vscode.MarkdownString()
    .appendText(`Running ${source}. Click for the report.`)
    .appendMarkdown("\n\n[Show log](command:unlost.showLog)");
  progress.tooltip.isTrusted = { enabledCommands: ["unlost.showLog"] };
  const stop = item("unlost.stop", "Unlost Stop", -2);
  stop.text = "$(debug-stop) Stop";
  stop.tooltip = `Stop ${source}. It can be resumed.`;
  return { progress, stop };
}
