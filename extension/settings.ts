import * as vscode from "vscode";
import type { ChoicesInput, Manifest, SettingsInput, ViewName } from "../server/protocol";

/** The `unlost.*` settings. Their defaults stand in package.json. */
interface Configuration {
  model: string;
  helperModel: string;
  protocol: Manifest["settings"]["protocol"];
  databases: string;
  views: ViewName[];
  samples: number;
  seed: number;
  temperature: number;
  topK: number;
  topP: number;
  maxTokens: number;
  think: boolean;
  context: number | null;
  concurrency: number | null;
  tokenBudget: number | null;
  fineTune: Omit<ChoicesInput, "model">;
  ollamaUrl: string;
  openaiUrl: string;
  python: string;
  gpus: number;
}

const section = () => vscode.workspace.getConfiguration("unlost");

export const setting = <Key extends keyof Configuration>(key: Key) =>
  section().get(key) as Configuration[Key];

export function isSet(key: keyof Configuration): boolean {
  const values = section().inspect(key);
  return (values?.workspaceValue ?? values?.globalValue) !== undefined;
}

/** Writes where the value in force comes from, so that the change takes effect. */
export async function remember<Key extends keyof Configuration>(key: Key, value: Configuration[Key]) {
  const inWorkspace = section().inspect(key)?.workspaceValue !== undefined;
  await section().update(key, value, !inWorkspace);
}

export const runSettings = (): SettingsInput => ({
  model: setting("model"),
  helperModel: setting("helperModel") || undefined,
  protocol: setting("protocol"),
  views: setting("views"),
  samples: setting("samples"),
  seed: setting("seed"),
  temperature: setting("temperature"),
  topK: setting("topK"),
  topP: setting("topP"),
  maxTokens: setting("maxTokens"),
  think: setting("think"),
  context: setting("context") ?? undefined,
});

/** The folders in which a task's databases may be. */
export const reach = (workspace: vscode.Uri) => ({
  workspace: workspace.fsPath,
  databases: setting("databases") || undefined,
});
