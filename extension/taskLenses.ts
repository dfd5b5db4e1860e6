import * as vscode from "vscode";
import { plural } from "../server/units";
import type { Target } from "./target";
import type { Worker } from "./worker";

export const taskLenses = (worker: Worker): vscode.CodeLensProvider => ({
  async provideCodeLenses(document, token) {
    const file = document.uri;
    const { tasks } = await worker.call(
      "tasks/outline",
      { path: file.fsPath, text: document.getText() },
      token,
    );
    const each = tasks.map(({ id, line }) => lens(line, "$(play)\u00a0Run this task", { file, task: id }));
    return tasks.length > 1
      ? [
          lens(1, `$(run-all)\u00a0Run all ${plural(tasks.length, "task")}`, { file }),
          lens(1, "$(beaker)\u00a0Fine-tune", { file }, "unlost.fineTune"),
          ...each,
        ]
      : each;
  },
});

const lens = (line: number, title: string, target: Target, command = "unlost.run") =>
  new vscode.CodeLens(new vscode.Range(line - 1, 0, line - 1, 0), {
    title,
    command,
    arguments: [target],
  });
