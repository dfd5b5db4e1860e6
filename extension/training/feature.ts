import * as vscode from "vscode";
import type { AblationStatus, JobStatus } from "../../server/protocol";
import type { Feature, Services } from "../feature";
import { Listings } from "../listings";
import { Panels } from "../panels";
import { onFileEvent } from "../workspace";
import { AblationPanel } from "./ablationPanel";
import { jobCommands } from "./commands";
import { DashboardPanel } from "./dashboardPanel";
import { announceAblation, announceEndings, announceJob, jobStatus } from "./news";
import { jobTree } from "./tree";

export function training(services: Services): Feature {
  const { context, worker } = services;
  const jobs = new Listings<JobStatus>(worker, (params) => worker.call("jobs/list", params));
  const ablations = new Listings<AblationStatus>(worker, (params) => worker.call("ablations/list", params));
  const dashboards = new Panels(
    "unlost.dashboard",
    (tab, folder) => new DashboardPanel(tab, folder, services),
  );
  const tables = new Panels("unlost.ablation", (tab, folder) => new AblationPanel(tab, folder, services));
  const refresh = () => {
    jobs.refresh();
    ablations.refresh();
  };
  const changed = (uri: vscode.Uri) => {
    refresh();
    dashboards.fileChanged(uri);
    tables.fileChanged(uri);
  };
  return {
    commands: jobCommands(services, { dashboards, tables, changed }),
    refresh,
    disposables: [
      jobs,
      ablations,
      dashboards,
      tables,
      jobStatus(jobs, ablations),
      announceEndings(jobs, context.workspaceState, "awaitedJobs", announceJob),
      announceEndings(ablations, context.workspaceState, "awaitedAblations", announceAblation),
      jobTree(jobs, ablations),
      onFileEvent("**/.unlost", changed),
      onFileEvent("**/.unlost/{jobs,ablations}/{*,*/*,*/jobs/*/*}", changed),
    ],
  };
}
