import * as vscode from "vscode";
import { deleteFolder } from "./folderItems";
import { exportToFile, sendToOllama } from "./jobExport";
import { callWithProgress } from "./jobProgress";
import type { Jobs } from "./jobs";
import { type SetupServices, setUpJob } from "./jobSetup";
import type { Panels } from "./panels";
import { askFolder } from "./prompts";
import { type Target, targetOf } from "./target";
import { ensureTrusted } from "./workspace";

interface Clicked {
  folder: string;
}

export function jobCommands(services: SetupServices & { jobs: Jobs; dashboards: Panels }) {
  const { worker, servers, jobs, dashboards } = services;
  const show = (folder: string) => {
    jobs.refresh();
    dashboards.show(folder);
    dashboards.fileChanged(vscode.Uri.file(folder));
  };

  return {
    fineTune: async (clicked?: vscode.Uri | Target) => {
      const target = await targetOf(clicked);
      const agreed = target && (await setUpJob(target.file, services));
      if (!agreed) return;
      const params = { ...agreed, access: await servers.access(undefined) };
      if ((await callWithProgress(worker, "Starting the fine-tune", "jobs/start", params)) === null)
        show(agreed.folder);
    },
    openJob: async (clicked?: Clicked) => {
      const folder = clicked?.folder ?? (await askFolder("Open a fine-tune's folder"));
      if (folder !== undefined) dashboards.show(folder);
    },
    stopJob: ({ folder }: Clicked) => worker.call("jobs/stop", { folder }),
    resumeJob: async ({ folder }: Clicked) => {
      if (!ensureTrusted()) return;
      await worker.call("jobs/resume", { folder, access: await servers.access(undefined) });
      show(folder);
    },
    sendToOllama: ({ folder }: Clicked) => ensureTrusted() && sendToOllama(folder, services),
    exportJob: ({ folder }: Clicked) => ensureTrusted() && exportToFile(folder, services),
    deleteJob: ({ folder }: Clicked) =>
      deleteFolder(
        folder,
        "fine-tune",
        "Its adapter and checkpoints are deleted for good. Exported models stay.",
        dashboards,
      ),
  };
}
