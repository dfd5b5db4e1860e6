// The two runs that test the shards themselves: verification, and gradual sharding.
import { basename } from "node:path";
import * as vscode from "vscode";
import type { Experiment } from "../../server/protocol";
import { plural } from "../../server/units";
import type { Services } from "../feature";
import type { Panels } from "../panels";
import type { Choice } from "../prompts";
import { modelLine, samplesLine } from "../runs/setup";
import { isSet, reach, runSettings } from "../settings";
import { savedWorkspaceOf, type Target, targetOf } from "../target";
import { withoutLinks } from "../wording";

type Design = (target: Target) => Promise<Omit<Experiment, "tasks">>;

async function setUp(
  { worker, remedies }: Services,
  title: string,
  from: Parameters<typeof targetOf>[0],
  design: Design,
) {
  const target = await targetOf(from);
  const workspace = target && (await savedWorkspaceOf(target.file));
  const chooseModel = () => remedies.apply("choose-model");
  if (!target || !workspace || (!isSet("model") && !(await chooseModel()))) return undefined;
  for (;;) {
    const experiment = { tasks: target.file.fsPath, ...reach(workspace), ...(await design(target)) };
    const { calls, folder } = await worker.call("runs/plan", { experiment, workspace: workspace.fsPath });
    const choice = await vscode.window.showQuickPick<Choice>(
      [
        { label: "$(play) Start", description: plural(calls, "model call") },
        { label: "Change", kind: vscode.QuickPickItemKind.Separator },
        modelLine(chooseModel),
        samplesLine(),
      ],
      {
        title: `${title}: ${target.task ?? basename(target.file.fsPath)}`,
        placeHolder: "Press Enter to start",
      },
    );
    if (!choice?.change) return choice && { experiment, folder };
    await choice.change();
  }
}

export async function verifyShards(services: Services, from?: vscode.Uri | Target): Promise<void> {
  const { worker, runner, remedies, reports } = services;
  const agreed = await setUp(services, "Verify shards", from, async ({ file, task }) => ({
    only: await worker.call("sharding/verifiable", { path: file.fsPath, only: task }),
    settings: { ...runSettings(), protocol: "final", views: ["full", "concat", "shuffled"] },
  }));
  if (!agreed) return;
  const { folder, activity, models } = await runner.start(agreed.experiment, agreed.folder);
  if (activity.state === "failed") return void remedies.notify(activity, models);
  if (activity.state === "cancelled") return;
  const { verdict } = await worker.call("sharding/verified", { folder });
  void vscode.window
    .showInformationMessage(withoutLinks(verdict), "Open Report")
    .then((open) => open && reports.show(folder));
}

export async function shardGradually(
  services: Services,
  curves: Panels,
  from?: vscode.Uri | Target,
): Promise<void> {
  const agreed = await setUp(services, "Score by turns", from, ({ task }) =>
    Promise.resolve({
      only: task,
      gradual: true,
      settings: { ...runSettings(), protocol: "final", views: ["sharded"] },
    }),
  );
  if (!agreed) return;
  const playing = services.runner.start(agreed.experiment, agreed.folder);
  curves.show(agreed.folder);
  const { folder, activity, models } = await playing;
  if (activity.state === "failed" && !curves.isVisible(folder))
    void services.remedies.notify(activity, models);
}
