// The task files of the workspace, and those that are open.
import * as vscode from "vscode";
import type { Range } from "../../server/protocol";
import { TASK_FILES, taskDocuments } from "../worker";

/** Work on a whole file waits for this long, and leaves the worker to the diagnostics of each keystroke. */
const TYPING_PAUSE_MS = 400;

export const findTaskFiles = async (): Promise<vscode.Uri[]> =>
  (await vscode.workspace.findFiles(TASK_FILES, "**/{node_modules,.unlost}/**")).sort((a, b) =>
    a.path.localeCompare(b.path),
  );

export const isTaskFile = (document: vscode.TextDocument): boolean =>
  vscode.languages.match(taskDocuments, document) > 0;

export const asRange = ({ start, end }: Range): vscode.Range =>
  new vscode.Range(start.line, start.character, end.line, end.character);

/** Tells of each task file that is open, opens, or has been edited. */
export function onTaskDocument(listener: (document: vscode.TextDocument) => void): vscode.Disposable {
  const timers = new WeakMap<vscode.TextDocument, NodeJS.Timeout>();
  const tell = (document: vscode.TextDocument, delay: number) => {
    if (!isTaskFile(document)) return;
    clearTimeout(timers.get(document));
    timers.set(
      document,
      setTimeout(() => document.isClosed || listener(document), delay),
    );
  };
  for (const document of vscode.workspace.textDocuments) tell(document, 0);
  return vscode.Disposable.from(
    vscode.workspace.onDidOpenTextDocument((document) => tell(document, 0)),
    vscode.workspace.onDidChangeTextDocument(({ document }) => tell(document, TYPING_PAUSE_MS)),
  );
}
