import * as vscode from "vscode";
import type { Access, Execution, SettingsInput } from "../server/protocol";
import { remember, setting } from "./settings";

export type Server = "ollama" | "openai";
export type Models = Pick<SettingsInput, "model" | "helperModel">;

const HUB_TOKEN = "hub-token";
/** A key is filed under its address, so a changed address never receives it. */
const keyFor = (url: string) => `key:${url}`;

const addressHelp: Record<Server, vscode.InputBoxOptions> = {
  ollama: {
    title: "Ollama's address",
    prompt: "Leave it empty for OLLAMA_HOST, or Ollama's usual port.",
    placeHolder: "http://127.0.0.1:11434",
  },
  openai: {
    title: "The OpenAI-compatible server's address",
    prompt: "vLLM, SGLang, llama-server, LM Studio or a hosted API.",
    placeHolder: "http://127.0.0.1:8000/v1",
  },
};

export const serverOf = (model: string | undefined): Server | undefined =>
  (["ollama", "openai"] as const).find((server) => model?.startsWith(`${server}:`));

export const urlOf = (server: Server | undefined): string | undefined =>
  (server && setting(`${server}Url`)) || undefined;

/** Answers whether the user gave one. */
export async function askUrl(server: Server): Promise<boolean> {
  const url = await vscode.window.showInputBox({
    ...addressHelp[server],
    value: urlOf(server),
    ignoreFocusOut: true,
    validateInput: (text) =>
      /^(https?:\/\/\S+)?$/.test(text.trim()) ? null : "Start with http:// or https://.",
  });
  if (url !== undefined) await remember(`${server}Url`, url.trim());
  return url !== undefined;
}

/** How to reach each server: addresses from the user's settings, keys from the editor's secret storage. */
export class Servers {
  constructor(private readonly secrets: vscode.SecretStorage) {}

  async access(server: Server | undefined): Promise<Access> {
    const url = urlOf(server);
    return {
      url,
      apiKey: url && (await this.secrets.get(keyFor(url))),
      hubToken: await this.secrets.get(HUB_TOKEN),
      python: setting("python") || undefined,
      placement: { gpus: setting("gpus") },
    };
  }

  async execution({ model, helperModel }: Models): Promise<Execution> {
    const helper = await this.access(serverOf(helperModel));
    return {
      access: await this.access(serverOf(model)),
      helperUrl: helper.url,
      helperKey: helper.apiKey,
      workspace: vscode.workspace.workspaceFolders?.[0]?.uri.fsPath,
      concurrency: setting("concurrency") ?? undefined,
      tokenBudget: setting("tokenBudget") ?? undefined,
    };
  }

  async askKey(server: Server): Promise<boolean> {
    if (!urlOf(server)) await askUrl(server);
    const url = urlOf(server);
    return url !== undefined && this.askSecret(keyFor(url), `API key for ${url}`);
  }

  askHubToken(): Promise<boolean> {
    return this.askSecret(HUB_TOKEN, "Hugging Face access token");
  }

  private async askSecret(name: string, title: string): Promise<boolean> {
    const secret = await vscode.window.showInputBox({
      title,
      prompt: "It is kept in the editor's secret storage. Leave it empty to forget it.",
      password: true,
      ignoreFocusOut: true,
    });
    if (secret === undefined) return false;
    await (secret.trim() ? this.secrets.store(name, secret.trim()) : this.secrets.delete(name));
    return true;
  }
}
