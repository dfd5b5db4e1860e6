// How a fine-tune reaches someone who is busy with other things.
import * as vscode from "vscode";
import type { AblationStatus, JobStatus } from "../../server/protocol";
import type { Listings } from "../listings";
import { jobHeadline, shortSource, asNotice } from "../wording";

/** Jobs take turns, so one entry shows the one that is furthest on. */
export function jobStatus(jobs: Listings<JobStatus>, ablations: Listings<AblationStatus>): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("job", vscode.StatusBarAlignment.Left, -3);
  item.name = "Unlost Fine-tune";
  const update = () => {
    const [first, ...queued] = [...jobs.statuses, ...ablations.statuses.flatMap((ablation) => ablation.jobs)]
      .filter(({ state }) => state === "running")
      .sort((a, b) => b.step - a.step);
    if (!first) return item.hide();
    item.text = `$(beaker) Fine-tune: ${jobHeadline(first)}${queued.length > 0 ? ` · ${queued.length} more` : ""}`;
    item.tooltip = `Training on ${first.job.source}, even if this window closes. Click for the dashboard.`;
    item.command = {
      command: "unlost.openJob",
      title: "Open Dashboard",
      arguments: [{ folder: first.folder }],
    };
    item.show();
  };
  return vscode.Disposable.from(item, jobs.onDidChange(update), ablations.onDidChange(update));
}

/** One notification for each job that was seen running, even if it ended while the editor was closed. */
export const announceEndings = <Status extends { folder: string; state: string }>(
  listings: Listings<Status>,
  memory: vscode.Memento,
  key: string,
  announce: (status: Status) => Promise<void>,
): vscode.Disposable =>
  listings.onDidChange(() => {
    const awaited = memory.get<string[]>(key, []);
    const running = listings.statuses.filter(({ state }) => state === "running").map(({ folder }) => folder);
    if (running.join() !== awaited.join()) void memory.update(key, running);
    for (const status of listings.statuses) {
      if (awaited.includes(status.folder) && !["running", "stopped"].includes(status.state))
        void announce(status);
    }
  });

export async function announceAblation({ folder, source, state }: AblationStatus): Promise<void> {
  const news = state === "finished" ? "has finished" : "has ended, and some of its fine-tunes failed";
  const message = asNotice(`The ablation on ${shortSource(source)} ${news}.`);
  if (await vscode.window.showInformationMessage(message, "Open Table"))
    await vscode.commands.executeCommand("unlost.openJob", { folder });
}

export async function announceJob({ folder, job, verdict, failure }: JobStatus): Promise<void> {
  const news =
    verdict?.text ?? failure?.message ?? "Its process was ended. It can go on from its last checkpoint.";
  const buttons = [
    ...(verdict?.finding === "helped" ? [{ title: "Send to Ollama", command: "unlost.sendToOllama" }] : []),
    { title: "Open Dashboard", command: "unlost.openJob" },
  ];
  const message = asNotice(`Fine-tune on ${shortSource(job.source)}: ${news}`);
  const chosen = await (verdict
    ? vscode.window.showInformationMessage(message, ...buttons)
    : vscode.window.showWarningMessage(message, ...buttons));
  if (chosen) await vscode.commands.executeCommand(chosen.command, { folder });
}
