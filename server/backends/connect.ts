// The only place that knows the kinds of backend. Each is loaded on first use, to keep start-up short.
import { assertNotShared } from "../confine";
import { Failure } from "../failure";
import { type BackendKind, splitModel } from "../protocol/models";
import type { Access, Backend, ConnectOptions, ModelChoice } from "./backend";

interface Kind {
  connect(name: string, options: ConnectOptions): Promise<Backend>;
  list(access: Access): Promise<ModelChoice[]>;
}

const kinds: Record<BackendKind, () => Promise<Kind>> = {
  async hf() {
    const { connectEngine, suggestedModels } = await import("./embedded/backend");
    return { connect: connectEngine, list: () => Promise.resolve(suggestedModels) };
  },
  async ollama() {
    const { connectOllama, listOllamaModels } = await import("./ollama");
    return { connect: connectOllama, list: listOllamaModels };
  },
  async openai() {
    const { connectOpenAi, listOpenAiModels } = await import("./openai");
    return { connect: connectOpenAi, list: listOpenAiModels };
  },
};

export function parseModel(model: string): { kind: BackendKind; name: string } {
  const parts = splitModel(model);
  if (parts?.kind === "hf") assertNotShared(parts.name);
  if (parts) return parts;
  throw new Failure(
    `The model "${model}" does not say where it runs. Write ollama:NAME, openai:NAME or hf:REPO_OR_FOLDER.`,
    {
      fix: "choose-model",
    },
  );
}

export async function connect(model: string, options: ConnectOptions): Promise<Backend> {
  const { kind, name } = parseModel(model);
  if (options.adapter && kind !== "hf") {
    throw new Failure(
      `An adapter needs an hf: model, and ${model} is not one. Load the adapter in its server instead.`,
    );
  }
  if (options.adapter) assertNotShared(options.adapter);
  return (await kinds[kind]()).connect(name, options);
}

export const listModels = async (kind: BackendKind, access: Access): Promise<ModelChoice[]> =>
  (await kinds[kind]()).list(access);
