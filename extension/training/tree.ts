// The Fine-tunes view: jobs, and ablations with their jobs beneath them.
import * as vscode from "vscode";
import type { AblationListing, AblationStatus, JobListing, JobStatus } from "../../server/protocol";
import { unreadableItem, warningIcon } from "../folderItems";
import type { Listings } from "../listings";
import { jobHeadline, shortModel, shortSource, withQuotes } from "../wording";

type Queued = AblationStatus["jobs"][number];
type Entry = JobListing | AblationListing | Queued;

const icons: Record<JobStatus["state"], vscode.ThemeIcon> = {
  running: new vscode.ThemeIcon("sync~spin"),
  stopped: new vscode.ThemeIcon("debug-pause"),
  interrupted: new vscode.ThemeIcon("debug-pause"),
  failed: warningIcon,
  finished: new vscode.ThemeIcon("beaker"),
};

export function jobTree(jobs: Listings<JobStatus>, ablations: Listings<AblationStatus>): vscode.Disposable {
  const changed = new vscode.EventEmitter<undefined>();
  return vscode.Disposable.from(
    ...[jobs, ablations].map(({ onDidChange }) => onDidChange(() => changed.fire(undefined))),
    vscode.window.registerTreeDataProvider<Entry>("unlost.jobs", {
      onDidChangeTreeData: changed.event,
      getChildren: (entry) =>
        entry && "jobs" in entry ? entry.jobs : [...jobs.listings, ...ablations.listings],
      getTreeItem(entry) {
        const item = itemOf(entry);
        item.id = entry.folder;
        item.command = { command: "unlost.openJob", title: "Open", arguments: [{ folder: entry.folder }] };
        return item;
      },
    }),
  );
}

function itemOf(entry: Entry): vscode.TreeItem {
  if ("unreadable" in entry) return unreadableItem(entry);
  if ("jobs" in entry) return ablationItem(entry);
  return "variant" in entry ? queuedItem(entry) : jobItem(entry);
}

function jobItem(status: JobStatus): vscode.TreeItem {
  const { job, state, verdict, failure } = status;
  const item = new vscode.TreeItem(shortSource(job.source));
  item.contextValue = state;
  item.iconPath = icons[state];
  item.description = `${jobHeadline(status)} · ${shortModel(job.choices.model)}`;
  item.tooltip = [
    verdict?.text ?? (failure && withQuotes(failure.message)),
    job.choices.model,
    new Date(job.created).toLocaleString(),
  ]
    .filter(Boolean)
    .join("\n");
  return item;
}

function ablationItem({ source, state, jobs }: AblationStatus): vscode.TreeItem {
  const item = new vscode.TreeItem(
    `Ablation on ${shortSource(source)}`,
    vscode.TreeItemCollapsibleState.Collapsed,
  );
  item.contextValue = state === "finished" ? "ablation" : state;
  item.iconPath = icons[state];
  item.description = `${jobs.filter((job) => job.state === "finished").length} of ${jobs.length} finished`;
  return item;
}

/** Its queue stops, resumes and deletes it. */
function queuedItem(queued: Queued): vscode.TreeItem {
  const item = jobItem(queued);
  item.label = queued.variant;
  item.contextValue = "queued";
  item.description = `seed ${queued.seed} · ${queued.waiting ? "waiting" : jobHeadline(queued)}`;
  if (queued.waiting) item.iconPath = new vscode.ThemeIcon("watch");
  return item;
}
