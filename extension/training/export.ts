import { basename } from "node:path";
import * as vscode from "vscode";
import type { Destinations, Job } from "../../server/protocol";
import { asFailure, fixOf } from "../failures";
import { callWithProgress } from "./progress";
import type { Services } from "../feature";
import { remember } from "../settings";
import { shortModel, withoutLinks } from "../wording";
import { unusedName } from "../workspace";

const formats = [
  {
    key: "gguf",
    label: "GGUF",
    description: "One merged file, for llama.cpp and LM Studio",
    ending: ".gguf",
  },
  {
    key: "merged",
    label: "Merged safetensors",
    description: "A whole model, for transformers and vLLM",
    ending: "",
  },
  { key: "adapter", label: "PEFT adapter", description: "The LoRA alone", ending: "-adapter" },
] as const;

const nameFor = ({ choices }: Job): string =>
  `${shortModel(choices.model)
    .toLowerCase()
    .replace(/[^\w.-]+/g, "-")}-unlost`;

export async function sendToOllama(folder: string, { worker, servers, remedies }: Services): Promise<void> {
  const { job } = await worker.call("jobs/dashboard", { folder });
  const typed = await vscode.window.showInputBox({
    title: "Name in Ollama",
    value: nameFor(job),
    ignoreFocusOut: true,
  });
  const name = typed?.trim();
  if (!name) return;

  const model = `ollama:${name}`;
  for (let overwrite = false; ;) {
    const params = { folder, to: { ollama: name }, overwrite, access: await servers.access("ollama") };
    try {
      if (!(await callWithProgress(worker, "Sending to Ollama", "jobs/export", params))) return;
      break;
    } catch (error) {
      if (fixOf(error) === "overwrite") {
        overwrite = await confirmReplacing(name);
        if (!overwrite) return;
      } else if (!(await remedies.notify(asFailure(error), { model }))) return;
    }
  }
  const use = await vscode.window.showInformationMessage(withoutLinks(`Ollama has ${name}.`), "Use for Runs");
  if (use) await remember("model", model);
}

async function confirmReplacing(name: string): Promise<boolean> {
  const options = { modal: true, detail: "The model that has this name now is lost." };
  return (
    (await vscode.window.showWarningMessage(`Replace ${name} in Ollama?`, options, "Replace")) !== undefined
  );
}

export async function exportToFile(folder: string, { worker, servers }: Services): Promise<void> {
  const { job } = await worker.call("jobs/dashboard", { folder });
  const format = await vscode.window.showQuickPick(formats, { title: "Export the fine-tuned model" });
  if (!format) return;
  // In .unlost, where git does not see it, and outside every job, which may be deleted.
  const workspace = vscode.workspace.workspaceFolders?.[0]?.uri;
  const defaultUri =
    workspace && (await unusedName(vscode.Uri.joinPath(workspace, ".unlost"), nameFor(job), format.ending));
  const chosen = await vscode.window.showSaveDialog({ title: `Export as ${format.label}`, defaultUri });
  if (!chosen) return;
  // The dialog has asked about replacing a file, which stays until the new one is whole. The worker refuses a folder.
  const replaces = await isFile(chosen);
  const written = replaces
    ? await unusedName(vscode.Uri.joinPath(chosen, ".."), `new-${basename(chosen.fsPath)}`, "")
    : chosen;
  const to: Destinations = { [format.key]: written.fsPath };
  const access = await servers.access(undefined);
  if (!(await callWithProgress(worker, "Exporting", "jobs/export", { folder, to, access }))) return;
  if (replaces) await vscode.workspace.fs.rename(written, chosen, { overwrite: true });
  void vscode.window.showInformationMessage(withoutLinks(`Exported to ${chosen.fsPath}`));
}

const isFile = (uri: vscode.Uri): Thenable<boolean> =>
  vscode.workspace.fs.stat(uri).then(
    ({ type }) => type === vscode.FileType.File,
    () => false,
  );
