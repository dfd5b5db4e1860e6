// From a click on Ablate to a queue that the user has agreed to.
import { basename } from "node:path";
import * as vscode from "vscode";
import type { AblationRequest } from "../../server/protocol";
import { gigabytes, plural } from "../../server/units";
import type { Services } from "../feature";
import { askInteger, type Choice } from "../prompts";
import { callWithProgress } from "./progress";
import { agreeOnTraining, changeLines, timeRange, warningLines } from "./setup";

const SEEDS = 2;

export async function setUpAblation(
  file: vscode.Uri,
  services: Services,
): Promise<{ request: AblationRequest; folder: string } | undefined> {
  const { worker } = services;
  const papers = await worker.call("ablations/variants", null);
  const queue = { variants: papers.map(({ name }) => name), seeds: SEEDS };

  const askVariants = async () => {
    const items = [...new Set([...papers.map(({ name }) => name), ...queue.variants])].map((label) => ({
      label,
      description: papers.find(({ name }) => name === label)?.description,
      picked: queue.variants.includes(label),
    }));
    const picked = await vscode.window.showQuickPick(items, { title: "Variants", canPickMany: true });
    if (picked?.length) queue.variants = picked.map(({ label }) => label);
  };
  const askSetting = async () => {
    const typed = await vscode.window.showInputBox({
      title: "Another variant",
      prompt: "SETTING=VALUE, with any recipe setting of unlost.fineTune. Join several with commas.",
      placeHolder: "learningRate=1e-4",
      validateInput: (variant) => worker.call("ablations/objection", { variant }),
    });
    if (typed) queue.variants = [...new Set([...queue.variants, typed])];
  };
  const askSeeds = async () => {
    const prompt = "Each variant is trained once with each seed.";
    queue.seeds = (await askInteger({ title: "Seeds", prompt, value: queue.seeds })) ?? queue.seeds;
  };

  return agreeOnTraining(file, services, { preset: "paper-objective" }, async (draft) => {
    const { fineTune, workspace, access } = draft;
    const request = { fineTune, ...queue };
    const params = { request, workspace, access };
    const plan = await callWithProgress(worker, "Planning the ablation", "ablations/plan", params);
    if (!plan) return undefined;
    const lines: Choice[] = [
      {
        label: "$(play) Start",
        description: `${plural(plan.jobs, "fine-tune")}, ${timeRange(plan.seconds)}, and their tests`,
        detail: `${gigabytes(plan.diskBytes)} of disk.`,
      },
      ...warningLines(plan.warnings),
      { label: "$(checklist) Variants", description: queue.variants.join(", "), change: askVariants },
      { label: "$(add) Another variant…", change: askSetting },
      { label: "$(symbol-number) Seeds", description: String(queue.seeds), change: askSeeds },
      ...changeLines(plan.recipe, draft),
    ];
    return { title: `Ablate on ${basename(file.fsPath)}`, lines, agreed: { request, folder: plan.folder } };
  });
}
