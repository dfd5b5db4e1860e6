import { unwatchFile, watchFile } from "node:fs";
import { basename, dirname } from "node:path";
import * as vscode from "vscode";
import { ErrorCodes, ResponseError } from "vscode-languageclient/node";
import type {
  Arrival,
  FailureData,
  InspectorRequests,
  ModelCall,
  ModelMethod,
  ModelStep,
  ModelVariation,
  Remedy,
  SettingsInput,
  ToInspector,
} from "../../server/protocol";
import { splitModel } from "../../server/protocol";
import type { Services } from "../feature";
import { type Answers, type Asking, forward, Panel } from "../panel";
import { isSet, runSettings, setting } from "../settings";
import { throttled } from "../throttle";
import type { ModelCalls } from "./modelCalls";
import { addTasks, exportAnnotations } from "./saving";

const WATCH_MS = 1000;

interface TabServices extends Services {
  calls: ModelCalls;
  takeArrival: () => Arrival | undefined;
}

/** Answers the inspector's page for one chats file or one run. */
export class InspectorTab {
  readonly panel: Panel<ToInspector, never>;
  readonly filesChanged = throttled(200, () => this.panel.post({ type: "changed" }));
  private readonly workspace: vscode.Uri;
  private readonly watched = new Set<string>();
  /** A run's conversations are replayed as they were played, until the user chooses another model. */
  private played: SettingsInput | undefined;
  private modelChosen = false;

  constructor(
    tab: vscode.WebviewPanel,
    private readonly path: string,
    private readonly services: TabServices,
  ) {
    const folder =
      vscode.workspace.getWorkspaceFolder(vscode.Uri.file(path)) ?? vscode.workspace.workspaceFolders?.[0];
    this.workspace = folder?.uri ?? vscode.Uri.file(dirname(path));
    this.panel = new Panel(tab, services.context.extensionUri);
    if (tab.viewType === "unlost.inspector") this.panel.retitle(`Conversations: ${basename(path)}`);
    this.panel.serve(this.answers());
    this.panel.own(
      vscode.workspace.onDidGrantWorkspaceTrust(this.filesChanged),
      vscode.workspace.onDidChangeConfiguration((change) => {
        if (change.affectsConfiguration("unlost.model")) this.filesChanged();
      }),
    );
  }

  private answers(): Answers<InspectorRequests> {
    const { path, workspace } = this;
    const { worker, takeArrival } = this.services;
    const place = { path, workspace: workspace.fsPath };
    const modelled =
      <Method extends ModelMethod>(method: Method) =>
      (params: ModelVariation, asking: Asking<ModelStep>) =>
        this.withModel(params, asking, (model) =>
          forward(worker, [method], () => ({ ...place, ...model }))[method](params, asking),
        );

    return {
      ...forward(worker, ["chats/next", "annotations/undo", "inspect/saved", "inspect/suggest"], () => place),
      ...forward(worker, ["tasks/checks", "annotations/edit", "inspect/check", "inspect/changes"]),
      "chats/list": async (params, { token }) => {
        const list = await worker.call("chats/list", { ...params, path }, token);
        for (const file of list.files) this.watch(file);
        return list;
      },
      "chats/read": async (params) => {
        const opened = await worker.call("chats/read", params);
        // A published log names a model that is not at hand.
        if (!this.played && opened.run && splitModel(opened.run.settings.model)) {
          this.played = opened.run.settings;
          this.filesChanged();
        }
        return opened;
      },
      "inspect/regenerate": modelled("inspect/regenerate"),
      "inspect/replay": modelled("inspect/replay"),
      "inspect/blame": modelled("inspect/blame"),
      "inspect/heat": modelled("inspect/heat"),
      "inspect/origin": modelled("inspect/origin"),
      "inspect/replies": ({ chat, expect, judged }, asking) => {
        // A check can run code, and may have come from a file in the workspace.
        const params = { chat, expect: vscode.workspace.isTrusted ? expect : undefined };
        const grade = (judge?: ModelCall) =>
          worker.call("inspect/replies", { ...params, judge }, asking.token);
        return judged ? this.withModel({}, asking, grade) : grade();
      },
      "inspect/draftTasks": ({ chats, rewritten }, asking) => {
        const draft = (rewriter?: ModelCall) =>
          worker.call("inspect/draftTasks", { chats, workspace: workspace.fsPath, rewriter }, asking.token);
        return rewritten ? this.withModel({}, asking, draft) : draft();
      },
      "inspector/setup": () => {
        const model = this.settings().model ?? "";
        const trusted = vscode.workspace.isTrusted;
        return { path, model, trusted, arrival: takeArrival() };
      },
      "inspector/mend": ({ remedy, model }) => this.mend(remedy, model),
      "inspector/export": () => exportAnnotations(worker, path, workspace),
      "inspector/addTasks": ({ drafts }) => addTasks(worker, drafts, path, workspace),
    };
  }

  private settings({ model, attempt = 0 }: ModelVariation = {}): SettingsInput {
    const settings = this.played ?? runSettings();
    const other = model ?? (this.modelChosen ? setting("model") : undefined);
    return {
      ...settings,
      ...(other !== undefined && { model: other, adapter: undefined }),
      seed: (settings.seed ?? 0) + attempt,
    };
  }

  private async withModel<Result>(
    variation: ModelVariation,
    { report }: Asking<ModelStep>,
    call: (model: ModelCall) => Promise<Result>,
  ): Promise<Result> {
    if (!vscode.workspace.isTrusted)
      throw new ResponseError<FailureData>(
        ErrorCodes.InvalidRequest,
        "Unlost runs models only in a workspace that you trust. Reading and labelling work here.",
        { fix: "trust" },
      );
    // A preview tab would close, with this work, at the next click on a file.
    if (this.panel.tab.active) void vscode.commands.executeCommand("workbench.action.keepEditor");
    const known = variation.model !== undefined || this.played !== undefined || isSet("model");
    if (!known && !(await this.mend("choose-model")))
      throw new Error("This needs a model. Try again to choose one.");
    return this.services.calls.make(this.settings(variation), report, call);
  }

  private async mend(remedy: Remedy, model?: string): Promise<boolean> {
    const mended = await this.services.remedies.apply(remedy, this.settings({ model }));
    if (mended && remedy === "choose-model") {
      this.modelChosen = true;
      this.filesChanged();
    }
    return mended;
  }

  /** Another window may label the same chats. The editor's own watcher misses files in folders that are new. */
  private watch(file: string): void {
    if (this.watched.has(file)) return;
    this.watched.add(file);
    watchFile(file, { interval: WATCH_MS }, this.filesChanged);
    this.panel.own(new vscode.Disposable(() => unwatchFile(file, this.filesChanged)));
  }
}
