import { basename } from "node:path";
import * as vscode from "vscode";
import type { RunStatus } from "../../server/protocol";
import { plural } from "../../server/units";
import { askFolder } from "../prompts";
import { shortModel, shortSource } from "../wording";
import type { Worker } from "../worker";

export async function listRuns(worker: Worker): Promise<RunStatus[]> {
  const lists = (vscode.workspace.workspaceFolders ?? []).map(({ uri }) =>
    worker.call("runs/list", { workspace: uri.fsPath }),
  );
  return (await Promise.all(lists)).flat().filter((run) => "manifest" in run);
}

export async function pickRun(worker: Worker, title: string, except?: string): Promise<string | undefined> {
  const items = listRuns(worker).then((runs) => [
    ...runs
      .filter(({ folder }) => folder !== except)
      .map(({ folder, manifest: { source, settings, promptName, taskCount, created } }) => ({
        folder,
        label: shortSource(source),
        description: [shortModel(settings.model), promptName].filter(Boolean).join(" · "),
        detail: `${plural(taskCount, "task")} · ${new Date(created).toLocaleString()}`,
      })),
    { folder: undefined, label: "$(folder-opened) Another folder…" },
  ]);
  const chosen = await vscode.window.showQuickPick(items, { title, matchOnDescription: true });
  return chosen && (chosen.folder ?? askFolder(title));
}

export type Option = vscode.QuickPickItem & { value: string };

/** Dismissing it keeps the choice as it was. */
export async function pickMany(
  title: string,
  options: Promise<Option[]>,
  chosen: string[],
): Promise<string[]> {
  const items = options.then((all) => all.map((item) => ({ ...item, picked: chosen.includes(item.value) })));
  const picked = await vscode.window.showQuickPick(items, {
    title,
    canPickMany: true,
    matchOnDescription: true,
  });
  return picked?.map(({ value }) => value) ?? chosen;
}

/** Dismissing it chooses none. */
export async function pickPromptFiles(title: string): Promise<string[]> {
  const files = await vscode.window.showOpenDialog({ title, openLabel: "Choose", canSelectMany: true });
  return files?.map(({ fsPath }) => fsPath) ?? [];
}

export const fileNames = (paths: string[]): string =>
  paths.map((path) => basename(path)).join(", ") || "none";
