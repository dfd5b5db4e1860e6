import { randomInt } from "node:crypto";
import * as vscode from "vscode";
import { askInteger } from "../prompts";
import type { Worker } from "../worker";
import { ensureFolder, exists, unusedName } from "../workspace";

const STARTER = "starter.tasks.jsonl";

const levels = [
  { label: "Easiest", difficulty: 1 },
  { label: "Easy", difficulty: 2 },
  { label: "Medium", difficulty: 3 },
  { label: "Hard", difficulty: 4 },
  { label: "Hardest", difficulty: 5 },
];

export async function openStarter(extension: vscode.Uri): Promise<void> {
  const folder = ensureFolder();
  if (!folder) return;
  const file = vscode.Uri.joinPath(folder, STARTER);
  if (!(await exists(file)))
    await vscode.workspace.fs.copy(vscode.Uri.joinPath(extension, "media", STARTER), file);
  await vscode.window.showTextDocument(file, { preview: false });
}

export async function generateTasks(worker: Worker): Promise<void> {
  const folder = ensureFolder();
  if (!folder) return;
  const families = await worker.call("tasks/families", null);
  const family = await vscode.window.showQuickPick(
    families.map(({ name, description }) => ({ label: name, detail: description })),
    { title: "Generate tasks", placeHolder: "Which kind?" },
  );
  if (!family) return;
  const count = await askInteger({ title: `Generate ${family.label} tasks`, prompt: "How many?", value: 50 });
  if (!count) return;
  const level = await vscode.window.showQuickPick(levels, {
    title: "Difficulty",
    placeHolder: "A model shows the most on tasks that it can just solve in one message",
  });
  if (!level) return;
  const file = await unusedName(folder, family.label, ".tasks.jsonl");
  await worker.call("tasks/generate", {
    family: family.label,
    count,
    difficulty: level.difficulty,
    seed: randomInt(1e6),
    out: file.fsPath,
  });
  await vscode.window.showTextDocument(file, { preview: false });
}
