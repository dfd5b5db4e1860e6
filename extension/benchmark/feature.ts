// The published benchmark in the editor: fetching it, opening its logs, and grading a run again.
import * as vscode from "vscode";
import type { Events, Preparation } from "../../server/protocol";
import { plural } from "../../server/units";
import type { Feature, Services } from "../feature";
import { withProgress } from "../progress";
import { askFolder } from "../prompts";
import { serverOf } from "../servers";
import { reach, remember, setting } from "../settings";
import { askTaskFile } from "../target";
import { describe, withoutLinks } from "../wording";
import { ensureFolder, ensureTrusted } from "../workspace";

export function benchmark({ worker, servers, reports }: Services): Feature {
  const progressed = new vscode.EventEmitter<Events["benchmark/progress"]>();
  const listening = worker.on("benchmark/progress", (event) => progressed.fire(event));
  const trustedWorkspace = () => (ensureTrusted() ? ensureFolder() : undefined);

  const progressOf = (folder: string) => (show: (step: Preparation) => void) =>
    progressed.event(({ folder: about, progress }) => about === folder && show(describe(progress)));

  async function downloadBenchmark(): Promise<void> {
    const workspace = trustedWorkspace();
    if (!workspace) return;
    const { hubToken } = await servers.access(undefined);
    const got = await withProgress(
      { title: "The benchmark", follow: progressOf(workspace.fsPath) },
      (token) => worker.call("benchmark/download", { ...reach(workspace), hubToken }, token),
    );
    if (!got) return;
    const file = vscode.Uri.file(got.path);
    const news = `${vscode.workspace.asRelativePath(file)} holds ${got.summary} ${got.advice ?? ""}`;
    const locate = "Locate Databases…";
    const next = await vscode.window.showInformationMessage(
      withoutLinks(news),
      "Run…",
      ...(got.advice ? [locate] : []),
    );
    if (next === locate) {
      const folder = await askFolder('Choose Spider\'s folder "database"');
      if (folder === undefined) return;
      await remember("databases", folder);
      return downloadBenchmark();
    }
    if (next) await vscode.commands.executeCommand("unlost.run", file);
  }

  async function openLog(clicked?: vscode.Uri): Promise<void> {
    const options = {
      title: "Open a log of the benchmark",
      filters: { Logs: ["jsonl"] },
      defaultUri: vscode.workspace.workspaceFolders?.[0]?.uri,
    };
    const file = clicked ?? (await vscode.window.showOpenDialog(options))?.[0];
    if (!file) return;
    // A file that is no log is refused here, and gets no tab.
    await worker.call("runs/report", { folder: file.fsPath });
    reports.show(file.fsPath);
  }

  async function regrade({ folder }: { folder: string }): Promise<void> {
    const workspace = trustedWorkspace();
    const manifest = workspace && (await worker.call("runs/report", { folder }))?.manifest;
    if (!manifest) return;
    const own = { label: "By the run's own checks", detail: "For a newer Unlost, or after a judge failed." };
    const edited = { label: "By the checks of a task file…", detail: "Tasks are matched by id." };
    const choice = await vscode.window.showQuickPick(manifest.logged ? [edited] : [own, edited], {
      title: "Grade Again",
      placeHolder: "The new grades go in a new run. No reply is generated again.",
    });
    const tasks = choice === edited ? await askTaskFile() : undefined;
    if (choice !== own && !tasks) return;
    const { model, helperModel } = manifest.settings;
    const judge = (manifest.logged && setting("helperModel")) || undefined;
    const access = await servers.access(serverOf(judge ?? helperModel ?? model));
    const done = await withProgress({ title: "Grading again", follow: progressOf(folder) }, (token) =>
      worker.call(
        "runs/regrade",
        { folder, tasks: tasks?.fsPath, judge, access, ...reach(workspace) },
        token,
      ),
    );
    if (!done) return;
    reports.show(done.folder);
    await vscode.commands.executeCommand("unlost.refresh");
    vscode.window.setStatusBarMessage(
      `The score of ${plural(done.changed, "conversation")} changed.`,
      15_000,
    );
  }

  return {
    commands: { downloadBenchmark, openLog, regrade },
    disposables: [listening, progressed],
  };
}
