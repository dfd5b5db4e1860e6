import * as vscode from "vscode";
import type { Failed, Remedy } from "../server/protocol";
import { pickModel } from "./modelPicker";
import { askUrl, type Models, serverOf, type Servers, urlOf } from "./servers";
import { remember, runSettings, setting } from "./settings";
import { asNotice } from "./wording";
import type { Worker } from "./worker";
import { ensureTrusted } from "./workspace";

/** What the buttons beside a failure do. */
export class Remedies {
  constructor(
    private readonly worker: Worker,
    private readonly servers: Servers,
  ) {}

  /** Answers as `apply` does. */
  async notify({ message, remedies }: Failed, models: Models = runSettings()): Promise<boolean> {
    const buttons = remedies.map(({ remedy, label }) => ({ remedy, title: label }));
    const chosen = await vscode.window.showErrorMessage(asNotice(message), ...buttons);
    return chosen !== undefined && this.apply(chosen.remedy, models);
  }

  /** Answers whether something changed that makes another try worthwhile right now. */
  async apply(remedy: Remedy, { model, helperModel }: Models = runSettings()): Promise<boolean> {
    if (remedy === "trust") await vscode.commands.executeCommand("workbench.trust.manage");
    if (remedy === "trust" || !ensureTrusted()) return false;
    const server = serverOf(model) ?? serverOf(helperModel) ?? "openai";
    switch (remedy) {
      case "start-ollama":
        startOllama();
        return false;
      case "get-ollama":
        await vscode.env.openExternal(vscode.Uri.parse("https://ollama.com/download"));
        return false;
      case "choose-model":
        return pickModel(this.worker, this.servers);
      case "set-url":
        return askUrl(server);
      case "set-key":
        return this.servers.askKey(server);
      case "set-hub-token":
        return this.servers.askHubToken();
      case "set-python":
        return askPython();
    }
  }
}

function startOllama(): void {
  const url = urlOf("ollama");
  const terminal = vscode.window.createTerminal({ name: "Ollama", env: url ? { OLLAMA_HOST: url } : {} });
  terminal.sendText("ollama serve");
  terminal.show(true);
}

async function askPython(): Promise<boolean> {
  const path = await vscode.window.showInputBox({
    title: "Python for the built-in engine",
    prompt: "An interpreter that has torch and transformers. Leave it empty for a private environment.",
    value: setting("python"),
    ignoreFocusOut: true,
  });
  if (path !== undefined) await remember("python", path.trim());
  return path !== undefined;
}
