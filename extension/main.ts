import * as vscode from "vscode";
import { authoring } from "./authoring/feature";
import { benchmark } from "./benchmark/feature";
import { chats } from "./chats/feature";
import { comparison } from "./comparison/feature";
import { sharding } from "./sharding/feature";
import { asFailure } from "./failures";
import type { Feature } from "./feature";
import { modelStatus } from "./modelPicker";
import { generateTasks, openStarter } from "./authoring/newTasks";
import { Panels } from "./panels";
import { Remedies } from "./remedies";
import { ReportPanel } from "./runs/reportPanel";
import { runCommands } from "./runs/commands";
import { Runner } from "./runs/runner";
import { runStatus } from "./runs/status";
import { RunTree } from "./runs/tree";
import { Servers } from "./servers";
import { TaskTree } from "./authoring/tree";
import { training } from "./training/feature";
import { welcome } from "./welcome/feature";
import { TASK_FILES, Worker } from "./worker";
import { onFileEvent } from "./workspace";

let stopWorker: (() => Promise<void>) | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const extension = context.extensionUri;
  const worker = new Worker(context);
  // Requests wait for the worker, and its client reports a failed start, so the views need not wait.
  const started = worker.start();
  started.catch(() => undefined);
  stopWorker = () => started.then(() => worker.stop());

  const servers = new Servers(context.secrets);
  const remedies = new Remedies(worker, servers);
  const runner = new Runner(worker, servers);
  const reports = new Panels(
    "unlost.report",
    (tab, folder) => new ReportPanel(tab, folder, { extension, worker, runner, remedies }),
  );
  const taskTree = new TaskTree(worker);
  const runTree = new RunTree(worker, runner);
  const refresh = () => {
    taskTree.refresh();
    runTree.refresh();
    for (const feature of features) feature.refresh?.();
  };

  const services = { context, worker, servers, remedies, runner, reports };
  const features = [authoring, sharding, benchmark, comparison, chats, training, welcome].map((feature) =>
    feature(services),
  );

  const commands: Feature["commands"] = {
    ...runCommands(services),
    openStarter: () => openStarter(extension),
    generate: () => generateTasks(worker),
    chooseModel: () => remedies.apply("choose-model"),
    setKey: () => remedies.apply("set-key"),
    setHubToken: () => remedies.apply("set-hub-token"),
    showLog: () => worker.log.show(),
    refresh,
  };

  context.subscriptions.push(
    ...[commands, ...features.map((feature) => feature.commands)]
      .flatMap((some) => Object.entries(some))
      .map(([name, command]) =>
        vscode.commands.registerCommand(`unlost.${name}`, async (...given: never[]) => {
          try {
            await command(...given);
          } catch (error) {
            await remedies.notify(asFailure(error));
          }
        }),
      ),
    ...features.flatMap(({ disposables }) => disposables),
    runTree,
    modelStatus(),
    runStatus(runner),
    vscode.window.registerTreeDataProvider("unlost.tasks", taskTree),
    reports,
    vscode.workspace.onDidChangeWorkspaceFolders(refresh),
    onFileEvent(TASK_FILES, taskTree.refresh),
    onFileEvent("{**/.unlost,**/.unlost/runs/**}", (uri) => {
      runTree.refresh();
      reports.fileChanged(uri);
    }),
  );
}

export const deactivate = (): Promise<void> | undefined => stopWorker?.();
