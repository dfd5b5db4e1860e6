// How a fine-tune reaches someone who is busy with other things.
import * as vscode from "vscode";
import type { JobStatus } from "../../server/protocol";
import type { Listings } from "../listings";
import { jobHeadline, shortSource, withoutLinks } from "../wording";

const AWAITED = "awaitedJobs";

/** Jobs take turns, so one entry shows the one that is furthest on. */
export function jobStatus(jobs: Listings<JobStatus>): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("job", vscode.StatusBarAlignment.Left, -3);
  item.name = "Unlost Fine-tune";
  const listener = jobs.onDidChange(() => {
    const [first, ...queued] = jobs.statuses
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
  });
  return vscode.Disposable.from(item, listener);
}

/** One notification for each job that was seen running, even if it ended while the editor was closed. */
export const announceEndings = (jobs: Listings<JobStatus>, memory: vscode.Memento): vscode.Disposable =>
  jobs.onDidChange(() => {
    const awaited = memory.get<string[]>(AWAITED, []);
    const running = jobs.statuses.filter(({ state }) => state === "running").map(({ folder }) => folder);
    if (running.join() !== awaited.join()) void memory.update(AWAITED, running);
    for (const status of jobs.statuses) {
      if (awaited.includes(status.folder) && !["running", "stopped"].includes(status.state))
        void announce(status);
    }
  });

async function announce({ folder, job, verdict, failure }: JobStatus): Promise<void> {
  const news =
    verdict?.text ?? failure?.message ?? "Its process was ended. It can go on from its last checkpoint.";
  const buttons = [
    ...(verdict?.finding === "helped" ? [{ title: "Send to Ollama", command: "unlost.sendToOllama" }] : []),
    { title: "Open Dashboard", command: "unlost.openJob" },
  ];
  const message = withoutLinks(`Fine-tune on ${shortSource(job.source)}: ${news}`);
  const chosen = await (verdict
    ? vscode.window.showInformationMessage(message, ...buttons)
    : vscode.window.showWarningMessage(message, ...buttons));
  if (chosen) await vscode.commands.executeCommand(chosen.command, { folder });
}
