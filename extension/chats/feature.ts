import * as vscode from "vscode";
import type { Arrival, ChatRef } from "../../server/protocol";
import type { Feature, Services } from "../feature";
import { Panels } from "../panels";
import { chatTree } from "./chatTree";
import { importChats } from "./importing";
import { InspectorTab } from "./inspectorTab";
import { ModelCalls } from "./modelCalls";

const EDITOR = "unlost.chats";
// The page holds replies as they are written, and edits that are not saved yet.
const tabOptions = { retainContextWhenHidden: true, enableFindWidget: true };

export function chats(services: Services): Feature {
  const calls = new ModelCalls(services);
  const arrivals = new Map<string, Arrival>();
  const tabs = new Map<string, InspectorTab>();

  function adopt(tab: vscode.WebviewPanel, path: string): InspectorTab {
    const takeArrival = () => {
      const arrival = arrivals.get(path);
      arrivals.delete(path);
      return arrival;
    };
    const inspector = new InspectorTab(tab, path, { ...services, calls, takeArrival });
    tabs.set(path, inspector);
    tab.onDidDispose(() => tabs.delete(path));
    return inspector;
  }

  function arrive(path: string, arrival: Arrival): void {
    arrivals.set(path, arrival);
    tabs.get(path)?.filesChanged();
  }

  const tree = chatTree(services.worker);
  const runTabs = new Panels("unlost.inspector", adopt, tabOptions);
  const editor: vscode.CustomReadonlyEditorProvider = {
    openCustomDocument(uri) {
      // Such as an older version from git, whose path would show today's chats.
      if (uri.scheme !== "file")
        throw new Error("Unlost opens chats only from the disk. Reopen this one as text.");
      // The worker reads the file while the page loads. The page asks again, and shows any error.
      services.worker.call("chats/list", { path: uri.fsPath, limit: 0 }).catch(() => undefined);
      return { uri, dispose: () => undefined };
    },
    resolveCustomEditor: ({ uri }, tab) => void adopt(tab, uri.fsPath),
  };

  return {
    commands: {
      async importChats(clicked?: unknown, selected?: vscode.Uri[]) {
        const sources = clicked instanceof vscode.Uri ? (selected?.length ? selected : [clicked]) : undefined;
        const imported = await importChats(services.worker, sources);
        if (!imported) return;
        tree.refresh();
        const file = vscode.Uri.file(imported.file);
        arrive(file.fsPath, { chat: imported.first, imported });
        await vscode.commands.executeCommand("vscode.openWith", file, EDITOR, { preview: false });
      },
      /** Takes a run, or one of its conversations. */
      inspect(run: { folder: string } | Extract<ChatRef, { folder: string }>) {
        if ("task" in run) arrive(run.folder, { chat: run });
        runTabs.show(run.folder);
      },
    },
    disposables: [
      runTabs,
      tree.view,
      vscode.window.registerCustomEditorProvider(EDITOR, editor, { webviewOptions: tabOptions }),
    ],
    refresh: tree.refresh,
  };
}
