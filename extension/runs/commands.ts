import * as vscode from "vscode";
import type { Services } from "../feature";
import { type Clicked, deleteFolder } from "../folderItems";
import { askFolder } from "../prompts";
import type { Attempt } from "./runner";
import { setUpRun } from "./setup";
import { askTaskFile, type Target, targetOf } from "../target";
import { withoutLinks } from "../wording";
import { ensureTrusted } from "../workspace";

export function runCommands({ worker, servers, runner, reports, remedies }: Services) {
  async function run(from?: vscode.Uri | Target): Promise<void> {
    const target = await targetOf(from);
    const agreed = target && (await setUpRun(target, worker, servers));
    if (!agreed) return;
    const playing = runner.start(agreed.experiment, agreed.folder);
    reports.show(agreed.folder);
    await announce(await playing);
  }

  async function resume({ folder }: Clicked): Promise<void> {
    if (!ensureTrusted()) return;
    const report = await worker.call("runs/report", { folder });
    reports.show(folder);
    if (!report || runner.working(folder)) return;
    await announce(await runner.resume(folder, report.manifest.source, report.manifest.settings));
  }

  /** A report that is in view says all this itself. */
  async function announce({ folder, source, activity, models }: Attempt): Promise<void> {
    if (reports.isVisible(folder) || activity.state === "cancelled") return;
    if (activity.state === "failed") return void remedies.notify(activity, models);
    const report = await worker.call("runs/report", { folder });
    const news =
      activity.state === "budget" ? "Paused at its token budget." : (report?.verdict ?? "Finished.");
    const open = await vscode.window.showInformationMessage(
      withoutLinks(`${source}: ${news}`),
      "Open Report",
    );
    if (open) reports.show(folder);
  }

  return {
    run,
    runOther: async () => {
      const file = await askTaskFile();
      if (file) await run(file);
    },
    resume,
    retryErrors: resume,
    stop: (chosen?: Clicked) => runner.stop(chosen?.folder),
    openRun: async (chosen?: Clicked) => {
      const folder = chosen?.folder ?? (await askFolder("Open a run's folder"));
      if (folder !== undefined) reports.show(folder);
    },
    revealRun: ({ folder }: Clicked) =>
      vscode.commands.executeCommand("revealInExplorer", vscode.Uri.file(folder)),
    deleteRun: ({ folder }: Clicked) =>
      deleteFolder(
        folder,
        "run",
        "Its conversations and grades are deleted for good. The task file stays.",
        reports,
      ),
  };
}
