// What the Runs, Fixes and Fine-tunes views have in common.
import { basename } from "node:path";
import * as vscode from "vscode";
import type { Panels } from "./panels";

/** What a command gets from a row of these views, or from a page. */
export interface Clicked {
  folder: string;
}

export const warningIcon = new vscode.ThemeIcon("warning", new vscode.ThemeColor("list.warningForeground"));

export function unreadableItem({
  folder,
  unreadable,
}: {
  folder: string;
  unreadable: string;
}): vscode.TreeItem {
  const item = new vscode.TreeItem(basename(folder));
  item.contextValue = "unreadable";
  item.iconPath = warningIcon;
  item.description = "cannot be read";
  item.tooltip = unreadable;
  return item;
}

export async function deleteFolder(
  folder: string,
  kind: string,
  detail: string,
  panels: Panels,
): Promise<void> {
  const question = `Delete the ${kind} ${basename(folder)}?`;
  if (!(await vscode.window.showWarningMessage(question, { modal: true, detail }, "Delete"))) return;
  panels.close(folder);
  await vscode.workspace.fs.delete(vscode.Uri.file(folder), { recursive: true });
  await vscode.commands.executeCommand("unlost.refresh");
}
