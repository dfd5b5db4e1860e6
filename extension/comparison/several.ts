// Several models or prompts in one go: the choice, and then one ordinary run after another.
import { basename } from "node:path";
import * as vscode from "vscode";
import { type Activity, backendKinds, type PlannedRun } from "../../server/protocol";
import { plural } from "../../server/units";
import type { Services } from "../feature";
import type { Choice } from "../prompts";
import { samplesLine } from "../runs/setup";
import { serverOf, urlOf } from "../servers";
import { runSettings, setting } from "../settings";
import { savedWorkspaceOf } from "../target";
import { shortModel } from "../wording";
import { fileNames, listRuns, type Option, pickMany, pickPromptFiles } from "./pickers";
import type { PanelServices } from "./resultPanel";

/** Those of every server that answers, of earlier runs, and the one in the settings. */
async function modelOptions({ worker, servers }: Services): Promise<Option[]> {
  const kinds = backendKinds.filter((kind) => kind !== "openai" || urlOf(kind));
  const listed = await Promise.all(
    kinds.map(async (kind) =>
      worker
        .call("models/list", { kind, access: await servers.access(serverOf(`${kind}:`)) })
        .catch(() => []),
    ),
  );
  const details = new Map(listed.flat().map(({ model, detail }) => [model, detail]));
  const used = (await listRuns(worker)).map(({ manifest }) => manifest.settings.model);
  return [...new Set([setting("model"), ...details.keys(), ...used])].map((model) => ({
    value: model,
    label: model,
    description: details.get(model),
  }));
}

async function promptOptions({ worker }: Services): Promise<Option[]> {
  const library = (await worker.call("fixes/remedies", {})).filter(({ prompt }) => prompt);
  return [
    { value: "none", label: "none", description: "The system prompt as it is" },
    ...library.map(({ name, summary, prompt }) => ({
      value: name,
      label: name,
      description: summary,
      detail: prompt,
    })),
  ];
}

export async function setUpSeveral(file: vscode.Uri, services: Services): Promise<PlannedRun[] | undefined> {
  const workspace = await savedWorkspaceOf(file);
  if (!workspace) return undefined;
  const variations = { models: [setting("model")], systems: [] as string[], prompts: ["none"] };
  for (;;) {
    const { models, systems, prompts } = variations;
    const experiment = { tasks: file.fsPath, settings: runSettings() };
    const runs = await services.worker.call("comparison/plan", {
      experiment,
      variations,
      workspace: workspace.fsPath,
    });
    const calls = runs.reduce((sum, run) => sum + run.calls, 0);
    const start = {
      label: "$(play) Start",
      description: `${plural(runs.length, "run")}, ${plural(calls, "model call")}`,
    };
    const choice = await vscode.window.showQuickPick<Choice>(
      [
        ...(runs.length > 1 ? [start, { label: "Change", kind: vscode.QuickPickItemKind.Separator }] : []),
        {
          label: "$(comment-discussion) Models",
          description: models.map(shortModel).join(", "),
          change: async () => (variations.models = await pickMany("Models", modelOptions(services), models)),
        },
        {
          label: "$(lightbulb) Prompts to add",
          description: prompts.join(", "),
          change: async () =>
            (variations.prompts = await pickMany("Prompts to add", promptOptions(services), prompts)),
        },
        {
          label: "$(file-text) System prompt files",
          description: fileNames(systems),
          change: async () =>
            (variations.systems = await pickPromptFiles("Prompts that replace the tasks' own")),
        },
        samplesLine(),
      ],
      {
        title: `Run ${basename(file.fsPath)} several ways`,
        placeHolder:
          runs.length > 1
            ? "Press Enter to start"
            : "Choose more than one model or prompt. Each combination is a run.",
      },
    );
    if (!choice) return undefined;
    if (!choice.change) return runs;
    await choice.change();
  }
}

/** It ends with the first run that does not finish. */
export function playSeveral(key: string, runs: PlannedRun[], { runner, efforts }: PanelServices) {
  return efforts.start(key, async (token): Promise<Activity> => {
    for (const [index, { label, experiment, folder }] of runs.entries()) {
      if (token.isCancellationRequested) return { state: "cancelled" };
      if (runner.working(folder)) continue;
      const listeners = vscode.Disposable.from(
        token.onCancellationRequested(() => runner.stop(folder)),
        runner.onDidChange(({ folder: changed, activity, models }) => {
          if (changed !== folder || activity.state !== "working") return;
          const message = `Run ${index + 1} of ${runs.length}, ${label}: ${activity.message}`;
          efforts.update(
            key,
            { message, fraction: (index + (activity.fraction ?? 0)) / runs.length },
            models,
          );
        }),
      );
      const { activity } = await runner.start(experiment, folder);
      listeners.dispose();
      if (activity.state !== "finished") return activity;
    }
    return { state: "finished" };
  });
}
