// From a click on Find a Fix to a search that the user has agreed to.
import { basename } from "node:path";
import * as vscode from "vscode";
import type { FixRequest } from "../../server/protocol";
import { plural } from "../../server/units";
import type { Services } from "../feature";
import { pickModel } from "../modelPicker";
import type { Choice } from "../prompts";
import { modelLine, samplesLine } from "../runs/setup";
import { isSet, runSettings } from "../settings";
import { fileNames, pickMany, pickPromptFiles } from "./pickers";

/** On a task file with the model in the settings, or on a fine-tune. Answers the folder that it has made. */
export async function setUpFix(
  subject: vscode.Uri | FixRequest,
  workspace: vscode.Uri,
  { worker, servers }: Services,
): Promise<string | undefined> {
  const onFile = subject instanceof vscode.Uri;
  const chooseModel = () => pickModel(worker, servers);
  if (onFile && !isSet("model") && !(await chooseModel())) return undefined;
  const options = (await worker.call("fixes/remedies", {})).map(({ name, summary, prompt }) => ({
    value: name,
    label: name,
    description: summary,
    detail: prompt,
  }));
  let remedies = options.map(({ value }) => value);
  let prompts: string[] = [];
  for (;;) {
    const base = onFile ? { experiment: { tasks: subject.fsPath, settings: runSettings() } } : subject;
    const request: FixRequest = { ...base, remedies, prompts };
    const plan = await worker.call("fixes/plan", { request, workspace: workspace.fsPath });
    const confirming =
      plan.heldOut > 0 ? `${plan.heldOut} more confirm the winner` : "too few to confirm the winner";
    const modelChoices = [modelLine(chooseModel), samplesLine()];
    const choice = await vscode.window.showQuickPick<Choice>(
      [
        {
          label: "$(play) Start",
          description: `at most ${plural(plan.mostCalls, "model call")}`,
          detail: `${plural(plan.choosing, "task")} to choose on; ${confirming}`,
        },
        { label: "Change", kind: vscode.QuickPickItemKind.Separator },
        {
          label: "$(lightbulb) Remedies",
          description: remedies.join(", ") || "none",
          change: async () => {
            const picked = await pickMany("Remedies to try", Promise.resolve(options), remedies);
            if (picked.length + prompts.length > 0) remedies = picked;
          },
        },
        {
          label: "$(file-text) Your own prompts",
          description: fileNames(prompts),
          change: async () => {
            const picked = await pickPromptFiles("Prompts to add to the tasks' own");
            if (picked.length + remedies.length > 0) prompts = picked;
          },
        },
        ...(onFile ? modelChoices : []),
      ],
      {
        title: `Find a fix on ${request.source ?? basename(request.experiment.tasks)}`,
        placeHolder: "Press Enter to start",
      },
    );
    if (!choice) return undefined;
    if (!choice.change) {
      await worker.call("fixes/create", { request, folder: plan.folder });
      return plan.folder;
    }
    await choice.change();
  }
}
