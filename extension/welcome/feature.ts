// The walkthrough's commands.
import { cp } from "node:fs/promises";
import * as vscode from "vscode";
import type { Feature, Services } from "../feature";
import { ensureFolder, ensureTrusted, exists } from "../workspace";
import { checkSetup } from "./checkup";

/** The tasks that the default recipe was measured on. */
const PRACTICE = { family: "forms", count: 1000, seed: 1 };

export function welcome(services: Services): Feature {
  const { context, worker, reports } = services;

  /** Labels are written beside a sample, so the user gets a copy that needs no folder and outlives an update. */
  async function sample(name: string): Promise<vscode.Uri> {
    const copies = vscode.Uri.joinPath(vscode.Uri.file(context.globalStorageUri.fsPath), "samples");
    await cp(context.asAbsolutePath("media/samples"), copies.fsPath, { recursive: true, force: false });
    return vscode.Uri.joinPath(copies, name);
  }

  async function getStarted(): Promise<void> {
    const open = () =>
      vscode.commands.executeCommand("workbench.action.openWalkthrough", `${context.extension.id}#start`);
    // An editor that has shown no welcome page learns of walkthroughs in the first call, and opens its own.
    await open();
    await open();
  }

  async function fineTuneOnForms(): Promise<void> {
    const folder = ensureTrusted() ? ensureFolder() : undefined;
    if (!folder) return;
    const file = vscode.Uri.joinPath(folder, "practice.tasks.jsonl");
    if (!(await exists(file))) await worker.call("tasks/generate", { ...PRACTICE, out: file.fsPath });
    await vscode.commands.executeCommand("unlost.fineTune", file);
  }

  return {
    commands: {
      getStarted,
      openSampleReport: async () => reports.show((await sample("run")).fsPath),
      openSampleChats: async () =>
        vscode.commands.executeCommand(
          "vscode.openWith",
          await sample("sample.chats.jsonl"),
          "unlost.chats",
          {
            preview: false,
          },
        ),
      fineTuneOnForms,
      doctor: () => checkSetup(services),
    },
    disposables: [],
  };
}
