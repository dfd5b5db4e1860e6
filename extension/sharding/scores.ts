// The last scores of the open task files, and the diagnostics of those whose shards failed verification.
import { isDeepStrictEqual } from "node:util";
import * as vscode from "vscode";
import type { Answer, Standing, Verification } from "../../server/protocol";
import { throttled } from "../throttle";
import { shortModel } from "../wording";
import type { Worker } from "../worker";
import { onFileEvent } from "../workspace";
import { asRange, isTaskFile, onTaskDocument } from "./documents";

const severities: Record<Verification["finding"], vscode.DiagnosticSeverity | undefined> = {
  passed: undefined,
  failed: vscode.DiagnosticSeverity.Warning,
  doubtful: vscode.DiagnosticSeverity.Warning,
  unsolved: vscode.DiagnosticSeverity.Information,
};

function diagnosticsOf({ range, verification }: Standing): vscode.Diagnostic[] {
  const severity = verification && severities[verification.finding];
  if (!verification || severity === undefined) return [];
  const diagnostic = new vscode.Diagnostic(asRange(range), verification.message, severity);
  diagnostic.source = "unlost";
  diagnostic.code = shortModel(verification.model);
  return [diagnostic];
}

/** Both are read from the run folders, so they outlast a reload and leave a task that is edited. */
export class Scores implements vscode.Disposable {
  private readonly diagnostics = vscode.languages.createDiagnosticCollection("unlost-verification");
  private readonly known = new Map<vscode.TextDocument, Answer<"sharding/standings">>();
  private readonly stale = new Set<vscode.TextDocument>();
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private readonly subscriptions;

  private readonly catchUp = throttled(300, async () => {
    for (const document of [...this.stale]) {
      this.stale.delete(document);
      await this.load(document);
    }
  });

  constructor(private readonly worker: Worker) {
    this.subscriptions = [
      this.diagnostics,
      onFileEvent("{**/.unlost,**/.unlost/runs/*,**/.unlost/runs/*/*.jsonl}", () => this.refreshAll()),
      onTaskDocument((document) => this.refresh(document)),
      vscode.workspace.onDidCloseTextDocument((document) => {
        if (this.known.delete(document)) this.diagnostics.delete(document.uri);
      }),
    ];
  }

  refreshAll(): void {
    for (const document of vscode.workspace.textDocuments) this.refresh(document);
  }

  of(document: vscode.TextDocument): Answer<"sharding/standings"> {
    return this.known.get(document) ?? { tasks: [] };
  }

  dispose(): void {
    vscode.Disposable.from(...this.subscriptions).dispose();
  }

  private refresh(document: vscode.TextDocument): void {
    if (!isTaskFile(document)) return;
    this.stale.add(document);
    this.catchUp();
  }

  private async load(document: vscode.TextDocument): Promise<void> {
    const { uri } = document;
    const folder = vscode.workspace.getWorkspaceFolder(uri) ?? vscode.workspace.workspaceFolders?.[0];
    if (!folder) return;
    // A file that cannot be read has a diagnostic of its own.
    const standings = await this.worker
      .call("sharding/standings", { path: uri.fsPath, workspace: folder.uri.fsPath })
      .catch(() => ({ tasks: [] }));
    if (document.isClosed || isDeepStrictEqual(standings, this.of(document))) return;
    this.known.set(document, standings);
    this.diagnostics.set(uri, standings.tasks.flatMap(diagnosticsOf));
    this.changed.fire();
  }
}
