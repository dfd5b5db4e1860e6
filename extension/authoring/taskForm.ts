import * as vscode from "vscode";
import type { FormEdit, FormPage, ToForm } from "../../server/protocol";
import type { Services } from "../feature";
import { forward, Panel } from "../panel";
import { setting } from "../settings";

export const textEditorsOf = (file: vscode.Uri): vscode.TextEditor[] =>
  vscode.window.visibleTextEditors.filter(({ document }) => document.uri.toString() === file.toString());

const commands = { undo: "undo", redo: "redo", save: "workbench.action.files.save" };
const MOST_TRIES = 5;

/** The form of one task file. It shows the task under the cursor, and applies what the worker computes. */
export class TaskForm {
  /** The cursor, which outlives the text's tab. */
  private offset: number;
  private readonly panel: Panel<ToForm, never>;

  constructor(
    private readonly document: vscode.TextDocument,
    tab: vscode.WebviewPanel,
    { context, worker, servers, remedies }: Services,
  ) {
    const path = document.uri.fsPath;
    const [editor] = textEditorsOf(document.uri);
    this.offset = editor ? document.offsetAt(editor.selection.active) : 0;
    this.panel = new Panel(tab, context.extensionUri);

    const trusted = async () => {
      if (!vscode.workspace.isTrusted) return undefined;
      const judge = setting("helperModel") || setting("model");
      return { judge, execution: await servers.execution({ model: judge }) };
    };
    this.panel.serve<FormPage>({
      ...forward(worker, ["tasks/checks", "tasks/form"], () => ({ path, offset: this.offset })),
      ...forward(worker, ["tasks/try"], async () => ({ path, trusted: await trusted() })),
      "form/edit": async ({ target, edits }) =>
        (await this.apply(() => worker.call("tasks/edit", { path, target, edits }))).target,
      "form/add": async () => {
        const { range, newText } = await this.apply(() => worker.call("tasks/add", { path }));
        this.go(document.offsetAt(asRange(range).start) + newText.indexOf("{"));
      },
      "form/go": ({ offset }) => (offset === undefined ? this.showText() : this.go(offset)),
      "form/command": ({ command }) => vscode.commands.executeCommand(commands[command]),
      "form/mend": ({ remedy }) => remedies.apply(remedy),
    });

    this.panel.own(
      vscode.window.onDidChangeTextEditorSelection(({ textEditor }) => this.follow(textEditor)),
      vscode.window.onDidChangeActiveTextEditor((active) => active && this.follow(active)),
      vscode.workspace.onDidChangeTextDocument(
        (event) => event.document === document && this.shift(event.contentChanges),
      ),
      // A file that the task names may have come or gone.
      vscode.languages.onDidChangeDiagnostics(
        ({ uris }) => uris.some(({ fsPath }) => fsPath === path) && this.changed(),
      ),
    );
  }

  private changed(): void {
    this.panel.post({ type: "changed" });
  }

  private follow({ document, selection }: vscode.TextEditor): void {
    if (document !== this.document) return;
    this.offset = document.offsetAt(selection.active);
    this.changed();
  }

  private shift(changes: readonly vscode.TextDocumentContentChangeEvent[]): void {
    for (const { rangeOffset, rangeLength, text } of changes) {
      if (this.offset >= rangeOffset + rangeLength) this.offset += text.length - rangeLength;
      else this.offset = Math.min(this.offset, rangeOffset);
    }
    this.changed();
  }

  private get selection(): vscode.Selection {
    const position = this.document.positionAt(this.offset);
    return new vscode.Selection(position, position);
  }

  private go(offset: number): void {
    this.offset = offset;
    for (const editor of textEditorsOf(this.document.uri)) {
      editor.selection = this.selection;
      editor.revealRange(this.selection, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
    }
    this.changed();
  }

  private async showText(): Promise<void> {
    const viewColumn = textEditorsOf(this.document.uri)[0]?.viewColumn ?? vscode.ViewColumn.Beside;
    await vscode.window.showTextDocument(this.document, { viewColumn, selection: this.selection });
  }

  /** An edit holds for one version of the text, so it is computed again if that has passed. */
  private async apply(compute: () => Promise<FormEdit>): Promise<FormEdit> {
    for (let tries = 0; tries < MOST_TRIES; tries++) {
      const computed = await compute();
      if (computed.version !== this.document.version) continue;
      const range = asRange(computed.range);
      if (range.isEmpty && computed.newText === "") return computed;
      const edit = new vscode.WorkspaceEdit();
      edit.replace(this.document.uri, range, computed.newText);
      if (await vscode.workspace.applyEdit(edit)) return computed;
    }
    throw new Error(
      "The editor did not take this change. Check that the file is not read-only, and try again.",
    );
  }
}

const asRange = ({ start, end }: FormEdit["range"]) =>
  new vscode.Range(start.line, start.character, end.line, end.character);
