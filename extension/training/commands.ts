import * as vscode from "vscode";
import type { Services } from "../feature";
import { type Clicked, deleteFolder } from "../folderItems";
import type { Panels } from "../panels";
import { askFolder } from "../prompts";
import { type Target, targetOf } from "../target";
import { ensureTrusted, exists } from "../workspace";
import { setUpAblation } from "./ablationSetup";
import { exportToFile, sendToOllama } from "./export";
import { callWithProgress } from "./progress";
import { setUpJob } from "./setup";

interface Views {
  dashboards: Panels;
  /** Those of ablations. */
  tables: Panels;
  changed: (uri: vscode.Uri) => void;
}

export function jobCommands(services: Services, { dashboards, tables, changed }: Views) {
  const { worker, servers } = services;
  const panelsOf = async (folder: string) =>
    (await exists(vscode.Uri.joinPath(vscode.Uri.file(folder), "ablation.json"))) ? tables : dashboards;
  const show = async (folder: string) => {
    (await panelsOf(folder)).show(folder);
    changed(vscode.Uri.file(folder));
  };

  return {
    fineTune: async (clicked?: vscode.Uri | Target) => {
      const target = await targetOf(clicked);
      const agreed = target && (await setUpJob(target.file, services));
      if (!agreed) return;
      const params = { ...agreed, access: await servers.access(undefined) };
      if ((await callWithProgress(worker, "Starting the fine-tune", "jobs/start", params)) === null)
        await show(agreed.folder);
    },
    ablate: async (clicked?: vscode.Uri | Target) => {
      const target = await targetOf(clicked);
      const agreed = target && (await setUpAblation(target.file, services));
      if (!agreed) return;
      const params = { ...agreed, access: await servers.access(undefined) };
      if ((await callWithProgress(worker, "Starting the ablation", "ablations/start", params)) === null)
        await show(agreed.folder);
    },
    openJob: async (clicked?: Clicked) => {
      const folder = clicked?.folder ?? (await askFolder("Open the folder of a fine-tune or an ablation"));
      if (folder !== undefined) await show(folder);
    },
    stopJob: ({ folder }: Clicked) => worker.call("jobs/stop", { folder }),
    resumeJob: async ({ folder }: Clicked) => {
      if (!ensureTrusted()) return;
      await worker.call("jobs/resume", { folder, access: await servers.access(undefined) });
      await show(folder);
    },
    sendToOllama: ({ folder }: Clicked) => ensureTrusted() && sendToOllama(folder, services),
    exportJob: ({ folder }: Clicked) => ensureTrusted() && exportToFile(folder, services),
    deleteJob: async ({ folder }: Clicked) => {
      const panels = await panelsOf(folder);
      const detail = "Its adapters and checkpoints are deleted for good. Exported models stay.";
      await deleteFolder(folder, panels === tables ? "ablation" : "fine-tune", detail, panels);
    },
  };
}
