import * as vscode from "vscode";
import { asFailure } from "./failures";
import { modelStatus } from "./modelPicker";
import { generateTasks, openStarter } from "./newTasks";
import { Remedies } from "./remedies";
import { REPORT_VIEW, Reports } from "./reports";
import { runCommands } from "./runCommands";
import { Runner } from "./runner";
import { runStatus } from "./runStatus";
import { RunTree } from "./runTree";
import { Servers } from "./servers";
import { taskLenses } from "./taskLenses";
import { TaskTree } from "./taskTree";
import { TASK_FILES, taskDocuments, Worker } from "./worker";
import { onFileEvent } from "./workspace";

let stopWorker: (() => Promise<void>) | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const extension = context.extensionUri;
  const worker = new Worker(context);
  await worker.start();
  stopWorker = () => worker.stop();

  const servers = new Servers(context.secrets);
  const remedies = new Remedies(worker, servers);
  const runner = new Runner(worker, servers);
  const reports = new Reports({ extension, worker, runner, remedies });
  const taskTree = new TaskTree(worker);
  const runTree = new RunTree(worker, runner);
  const refresh = () => {
    taskTree.refresh();
    runTree.refresh();
  };

  const commands: Record<string, (argument: never) => unknown> = {
    ...runCommands({ worker, servers, runner, reports, remedies }),
    openStarter: () => openStarter(extension),
    generate: () => generateTasks(worker),
    chooseModel: () => remedies.apply("choose-model"),
    setKey: () => remedies.apply("set-key"),
    setHubToken: () => remedies.apply("set-hub-token"),
    showLog: () => worker.log.show(),
    refresh,
  };

  context.subscriptions.push(
    ...Object.entries(commands).map(([name, command]) =>
      vscode.commands.registerCommand(`unlost.${name}`, async (argument: never) => {
        try {
          await command(argument);
        } catch (error) {
          await remedies.notify(asFailure(error));
        }
      }),
    ),
    runTree,
    modelStatus(),
    runStatus(runner),
    vscode.window.registerTreeDataProvider("unlost.tasks", taskTree),
    vscode.window.registerWebviewPanelSerializer(REPORT_VIEW, reports),
    vscode.languages.registerCodeLensProvider(taskDocuments, taskLenses(worker)),
    vscode.workspace.onDidChangeWorkspaceFolders(refresh),
    onFileEvent(TASK_FILES, taskTree.refresh),
    onFileEvent("{**/.unlost,**/.unlost/runs/**}", (uri) => {
      runTree.refresh();
      reports.fileChanged(uri);
    }),
  );
}

export const deactivate = (): Promise<void> | undefined => stopWorker?.();
