import * as vscode from "vscode";
import type { JobListing, JobStatus } from "../server/protocol";
import { unreadableItem, warningIcon } from "./folderItems";
import type { Jobs } from "./jobs";
import { jobHeadline, shortModel, shortSource } from "./wording";

const icons: Record<JobStatus["state"], vscode.ThemeIcon> = {
  running: new vscode.ThemeIcon("sync~spin"),
  stopped: new vscode.ThemeIcon("debug-pause"),
  interrupted: new vscode.ThemeIcon("debug-pause"),
  failed: warningIcon,
  finished: new vscode.ThemeIcon("beaker"),
};

export const jobTree = (jobs: Jobs): vscode.TreeDataProvider<JobListing> => ({
  onDidChangeTreeData: jobs.onDidChange,
  getChildren: () => jobs.listings,
  getTreeItem(listing) {
    const item = "unreadable" in listing ? unreadableItem(listing) : readableItem(listing);
    item.id = listing.folder;
    item.command = {
      command: "unlost.openJob",
      title: "Open Dashboard",
      arguments: [{ folder: listing.folder }],
    };
    return item;
  },
});

function readableItem(status: JobStatus): vscode.TreeItem {
  const { job, state, verdict, failure } = status;
  const item = new vscode.TreeItem(shortSource(job.source));
  item.contextValue = state;
  item.iconPath = icons[state];
  item.description = `${jobHeadline(status)} · ${shortModel(job.choices.model)}`;
  item.tooltip = [
    verdict?.text ?? failure?.message,
    job.choices.model,
    new Date(job.created).toLocaleString(),
  ]
    .filter(Boolean)
    .join("\n");
  return item;
}
