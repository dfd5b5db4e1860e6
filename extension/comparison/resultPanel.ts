import * as vscode from "vscode";
import type { ResultActions, ToResultPage } from "../../server/protocol";
import type { Services } from "../feature";
import { type Answers, Panel } from "../panel";
import { throttled } from "../throttle";
import type { Efforts } from "./efforts";
import { exportResult } from "./export";

export interface PanelServices extends Services {
  efforts: Efforts;
  onDidChangeFile: vscode.Event<vscode.Uri>;
}

interface Shown<Requests> {
  key: string;
  /** Those that it is read from. */
  folders: string[];
  answers: Answers<Requests>;
  resume: () => unknown;
}

/** The tab of a comparison, or of a search for a fix. It tells the page when to look again. */
export class ResultPanel<Requests> {
  readonly panel: Panel<ToResultPage, never>;
  private version = 0;
  readonly filesChanged = throttled(1000, () => this.send(1));

  constructor(
    tab: vscode.WebviewPanel,
    private readonly shown: Shown<Requests>,
    private readonly services: PanelServices,
  ) {
    const { key, folders, answers, resume } = shown;
    const { context, worker, remedies, efforts, onDidChangeFile } = services;
    const actions = { stop: () => efforts.stop(key), resume, log: () => worker.log.show() };
    const common: Answers<ResultActions> = {
      "page/ready": () => this.send(),
      "page/act": ({ action }) => void actions[action](),
      "page/mend": async ({ remedy }) => {
        // The work keeps its model for good, so another model is for the next time.
        if ((await remedies.apply(remedy, efforts.get(key)?.models)) && remedy !== "choose-model")
          void resume();
      },
      "page/export": ({ subject }) => exportResult(worker, subject),
      "page/openRun": ({ folder }) => vscode.commands.executeCommand("unlost.openRun", { folder }),
      "page/copy": ({ text }) => vscode.env.clipboard.writeText(text),
    };
    this.panel = new Panel(tab, context.extensionUri);
    this.panel.serve<ResultActions>({ ...answers, ...common });
    this.panel.own(
      efforts.onDidChange((changed) => {
        if (changed !== key) return;
        this.send();
        this.filesChanged();
      }),
      onDidChangeFile(
        ({ fsPath }) => folders.some((folder) => fsPath.startsWith(folder)) && this.filesChanged(),
      ),
    );
  }

  private send(step = 0): void {
    const { key } = this.shown;
    this.version += step;
    this.panel.post({
      folder: key,
      version: this.version,
      activity: this.services.efforts.get(key)?.activity,
    });
  }
}
