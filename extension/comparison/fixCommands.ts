import * as vscode from "vscode";
import type { FixPage, FixRequest } from "../../server/protocol";
import type { Feature } from "../feature";
import { type Clicked, deleteFolder } from "../folderItems";
import { Listings } from "../listings";
import { forward } from "../panel";
import { Panels } from "../panels";
import { askFolder } from "../prompts";
import { savedWorkspaceOf, type Target, targetOf } from "../target";
import { withoutLinks } from "../wording";
import { ensureFolder, ensureTrusted } from "../workspace";
import { setUpFix } from "./fixSetup";
import { fixTree, type Readable } from "./fixTree";
import { type PanelServices, ResultPanel } from "./resultPanel";

export function fixing(services: PanelServices): Feature {
  const { worker, servers, remedies, efforts } = services;
  const searches = new Listings<Readable>(worker, (params) => worker.call("fixes/list", params));
  const pages = new Panels("unlost.fix", (tab, folder) => {
    tab.title = "Find a Fix";
    const answers = forward(worker, ["fixes/report"], () => ({ folder }));
    return new ResultPanel<FixPage>(
      tab,
      { key: folder, folders: [folder], answers, resume: () => search(folder) },
      services,
    );
  });

  async function search(folder: string): Promise<void> {
    if (!ensureTrusted()) return;
    const options = { location: vscode.ProgressLocation.Window, title: "Unlost: finding a fix" };
    const ending = await vscode.window.withProgress(options, () =>
      efforts.start(folder, async (token) => {
        const { settings } = (await worker.call("fixes/report", { folder })).manifest;
        efforts.update(folder, { message: "Getting the model ready" }, settings);
        return worker.call("fixes/search", { folder, execution: await servers.execution(settings) }, token);
      }),
    );
    // A page that is in view says all this itself.
    if (pages.isVisible(folder)) return;
    if (ending?.state === "failed") await remedies.notify(ending, efforts.get(folder)?.models);
    if (ending?.state !== "finished") return;
    const { verdict } = await worker.call("fixes/report", { folder });
    if (await vscode.window.showInformationMessage(withoutLinks(verdict), "Open")) pages.show(folder);
  }

  async function begin(subject: vscode.Uri | FixRequest, workspace: vscode.Uri | undefined): Promise<void> {
    const folder = workspace && (await setUpFix(subject, workspace, services));
    if (folder === undefined) return;
    pages.show(folder);
    await search(folder);
  }

  return {
    commands: {
      findFix: async (clicked?: vscode.Uri | Target) => {
        const target = await targetOf(clicked);
        if (target) await begin(target.file, await savedWorkspaceOf(target.file));
      },
      fixTuned: async ({ folder }: Clicked) => {
        if (ensureTrusted())
          await begin(await worker.call("fixes/forJob", { folder }), ensureFolder(vscode.Uri.file(folder)));
      },
      openFix: async (clicked?: Clicked) => {
        const folder = clicked?.folder ?? (await askFolder("Open the folder of a search for a fix"));
        if (folder !== undefined) pages.show(folder);
      },
      stopFix: ({ folder }: Clicked) => efforts.stop(folder),
      resumeFix: ({ folder }: Clicked) => {
        pages.show(folder);
        return search(folder);
      },
      deleteFix: ({ folder }: Clicked) =>
        deleteFolder(folder, "search", "Its runs are deleted for good. The task file stays.", pages),
    },
    refresh: searches.refresh,
    disposables: [
      searches,
      fixTree(searches, efforts),
      pages,
      efforts.onDidChange(searches.refresh),
      services.onDidChangeFile(({ path }) => path.includes("/.unlost/fixes") && searches.refresh()),
      worker.on("fixes/progress", ({ folder, progress }) => efforts.update(folder, progress)),
    ],
  };
}
