import { basename } from "node:path";
import * as vscode from "vscode";
import type { Remedies } from "./remedies";
import type { Reports } from "./reports";
import type { Attempt, Runner } from "./runner";
import { setUpRun, type Target } from "./runSetup";
import type { Servers } from "./servers";
import { withoutLinks } from "./wording";
import { taskDocuments, type Worker } from "./worker";
import { ensureTrusted } from "./workspace";

interface Services {
  worker: Worker;
  servers: Servers;
  runner: Runner;
  reports: Reports;
  remedies: Remedies;
}

interface Run {
  folder: string;
}

export function runCommands({ worker, servers, runner, reports, remedies }: Services) {
  async function run(from?: vscode.Uri | Target): Promise<void> {
    const source = from ?? activeTaskFile() ?? (await askTaskFile());
    const target = source instanceof vscode.Uri ? { file: source } : source;
    const agreed = target && (await setUpRun(target, worker, servers));
    if (!agreed) return;
    const playing = runner.start(agreed.experiment, agreed.folder);
    reports.show(agreed.folder);
    await announce(await playing);
  }

  async function resume({ folder }: Run): Promise<void> {
    if (!ensureTrusted()) return;
    const report = await worker.call("runs/report", { folder });
    reports.show(folder);
    if (!report || runner.working(folder)) return;
    await announce(await runner.resume(folder, report.manifest.source, report.manifest.settings));
  }

  /** A report that is in view says all this itself. */
  async function announce({ folder, source, activity, models }: Attempt): Promise<void> {
    if (reports.isVisible(folder) || activity.state === "cancelled") return;
    if (activity.state === "failed") return remedies.notify(activity, models);
    const report = await worker.call("runs/report", { folder });
    const news =
      activity.state === "budget" ? "Paused at its token budget." : (report?.verdict ?? "Finished.");
    const open = await vscode.window.showInformationMessage(
      withoutLinks(`${source}: ${news}`),
      "Open Report",
    );
    if (open) reports.show(folder);
  }

  async function remove({ folder }: Run): Promise<void> {
    const confirmed = await vscode.window.showWarningMessage(
      `Delete the run ${basename(folder)}?`,
      { modal: true, detail: "Its conversations and grades are deleted for good. The task file stays." },
      "Delete",
    );
    if (!confirmed) return;
    reports.close(folder);
    await vscode.workspace.fs.delete(vscode.Uri.file(folder), { recursive: true });
    await vscode.commands.executeCommand("unlost.refresh");
  }

  return {
    run,
    runOther: async () => {
      const file = await askTaskFile();
      if (file) await run(file);
    },
    resume,
    retryErrors: resume,
    stop: (chosen?: Run) => runner.stop(chosen?.folder),
    openRun: async (chosen?: Run) => {
      const folder = chosen?.folder ?? (await askRunFolder());
      if (folder !== undefined) reports.show(folder);
    },
    revealRun: ({ folder }: Run) =>
      vscode.commands.executeCommand("revealInExplorer", vscode.Uri.file(folder)),
    deleteRun: remove,
  };
}

function activeTaskFile(): vscode.Uri | undefined {
  const document = vscode.window.activeTextEditor?.document;
  return document && vscode.languages.match(taskDocuments, document) ? document.uri : undefined;
}

async function askTaskFile(): Promise<vscode.Uri | undefined> {
  const files = await vscode.window.showOpenDialog({
    title: "Run a task file or a benchmark",
    openLabel: "Run",
    filters: { Tasks: ["jsonl", "json"] },
  });
  return files?.[0];
}

async function askRunFolder(): Promise<string | undefined> {
  const folders = await vscode.window.showOpenDialog({
    title: "Open a run's folder",
    canSelectFiles: false,
    canSelectFolders: true,
  });
  return folders?.[0]?.fsPath;
}
