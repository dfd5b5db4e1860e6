import * as vscode from "vscode";
import type { Standing } from "../../server/protocol";
import { plural } from "../../server/units";
import type { Scores } from "./scores";
import type { Target } from "../target";
import type { Worker } from "../worker";

/** It gets its command once it is in view, so that a long file sends the window only lines. */
class Lens extends vscode.CodeLens {
  constructor(
    line: number,
    readonly describe: () => vscode.Command,
  ) {
    super(new vscode.Range(line - 1, 0, line - 1, 0));
  }
}

const command = (title: string, name: string, argument: Target | { folder: string }): vscode.Command => ({
  title: title.replace(") ", ")\u00a0"),
  command: `unlost.${name}`,
  arguments: [argument],
});

function scoresCommand({ scores, verification, model, folder }: Standing): vscode.Command {
  const name = (view: string) => (view === "sharded" ? "contaminated" : view);
  const figures = scores.map(({ view, score }) => `${name(view)} ${Math.round(score)}`);
  if (verification?.finding === "passed") figures.push("verified");
  const samples = scores.map(({ view, samples }) => `${plural(samples, "sample")} of ${name(view)}`);
  return {
    ...command(figures.join(" · "), "openRun", { folder }),
    tooltip: `The last scores of ${model}, out of 100: ${samples.join(", ")}. Click for the report.`,
  };
}

export const taskLenses = (worker: Worker, scores: Scores): vscode.CodeLensProvider<Lens> => ({
  onDidChangeCodeLenses: scores.onDidChange,
  resolveCodeLens: (lens) => Object.assign(lens, { command: lens.describe() }),
  async provideCodeLenses(document, token) {
    const file = document.uri;
    const { tasks } = await worker.call("tasks/outline", { path: file.fsPath }, token);
    const { tasks: standings, gradual } = scores.of(document);
    const byId = new Map(standings.map((standing) => [standing.id, standing]));
    const each = tasks.flatMap(({ id, line }) => {
      const standing = byId.get(id);
      return [
        new Lens(line, () => command("$(play) Run this task", "run", { file, task: id })),
        new Lens(line, () => command("Edit", "editTask", { file, task: id })),
        ...(standing ? [new Lens(line, () => scoresCommand(standing))] : []),
      ];
    });
    const whole = [
      command(`$(run-all) Run all ${plural(tasks.length, "task")}`, "run", { file }),
      command("$(beaker) Fine-tune", "fineTune", { file }),
    ];
    const above = [
      ...(tasks.length > 1 ? whole : []),
      ...(gradual ? [command("$(graph-line) Score by turns", "openCurve", { folder: gradual })] : []),
    ];
    return [...above.map((shown) => new Lens(1, () => shown)), ...each];
  },
});
