import * as vscode from "vscode";
import type { Feature, Services } from "../feature";
import { Panels } from "../panels";
import type { Target } from "../target";
import { taskLenses } from "./lenses";
import { taskDocuments } from "../worker";
import { shardGradually, verifyShards } from "./checks";
import { CurvePanel } from "./curvePanel";
import { Scores } from "./scores";
import { Sharder } from "./sharder";
import { shardFile } from "./shardFile";
import { shardPrompt } from "./shardPrompt";
import { addProfiles } from "./testRuns";
import { TestTree } from "./testTree";

export function sharding(services: Services): Feature {
  const { worker, runner } = services;
  const sharder = new Sharder(services);
  const curves = new Panels("unlost.curve", (tab, folder) => new CurvePanel(tab, folder, services));
  const scores = new Scores(worker);
  const tests = new TestTree(worker);
  addProfiles(tests, services);

  /** The Test Explorer's menus pass their item. */
  const targetOf = (from?: vscode.Uri | Target | vscode.TestItem): vscode.Uri | Target | undefined =>
    from && "children" in from ? from.uri && { file: from.uri, task: tests.entryOf(from)?.id } : from;
  type From = Parameters<typeof targetOf>[0];

  return {
    commands: {
      shardPrompt: () => shardPrompt(services, sharder),
      shardFile: (file?: vscode.Uri) => shardFile(services, sharder, file),
      verifyShards: (from: From) => verifyShards(services, targetOf(from)),
      scoreByTurns: (from: From) => shardGradually(services, curves, targetOf(from)),
      openCurve: ({ folder }: { folder: string }) => curves.show(folder),
    },
    disposables: [
      curves,
      scores,
      tests,
      vscode.languages.registerCodeLensProvider(taskDocuments, taskLenses(worker, scores)),
      // The file watcher may be slow, or told to leave the folder alone.
      runner.onDidChange(({ activity }) => activity.state !== "working" && scores.refreshAll()),
    ],
  };
}
