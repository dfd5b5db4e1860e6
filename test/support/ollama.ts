import { existsSync } from "node:fs";
import { cp, mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import getPort from "get-port";
import { Ollama } from "ollama";
import { downloadModel } from "../../server/backends/embedded/download";
import { exclusively, execute, program, testCache } from "./programs";
import { serve } from "./serve";

export type Size = "135M" | "360M" | "1.7B";

export interface ModelServer {
  url: string;
  /** With its prefix, such as "ollama:smollm2-135m". */
  model: string;
  stop(): Promise<void>;
}

const home = join(testCache, "ollama");
const models = join(home, "models");
export const nameOf = (size: Size) => `smollm2-${size.toLowerCase()}`;
const manifestOf = (size: Size) =>
  join(models, "manifests/registry.ollama.ai/library", nameOf(size), "latest");

/** Renders a chat as the model's own template does, default system prompt included. */
const modelfile = `FROM .
SYSTEM You are a helpful AI assistant named SmolLM, trained by Hugging Face
TEMPLATE """{{ range .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}<|im_end|>
{{ end }}<|im_start|>assistant
"""
PARAMETER stop <|im_start|>
PARAMETER stop <|im_end|>
`;

async function importModel(size: Size, url: string) {
  if (existsSync(manifestOf(size))) return;
  const { folder } = await downloadModel(`HuggingFaceTB/SmolLM2-${size}-Instruct`);
  // Ollama wants plain files, and the hub's cache is made of links.
  const copy = join(home, "import");
  const file = join(copy, "Modelfile");
  try {
    await cp(folder, copy, { recursive: true, dereference: true });
    await writeFile(file, modelfile);
    const args = ["create", nameOf(size), "-q", "q8_0", "-f", file];
    await execute(await program("ollama"), args, { OLLAMA_HOST: url });
  } finally {
    await rm(copy, { recursive: true, force: true });
  }
}

/** A real Ollama that shares no port, model or key with the user's own. */
export async function startOllama(
  size: Size = "135M",
  env: NodeJS.ProcessEnv = {},
  onLog?: (text: string) => void,
): Promise<ModelServer> {
  const ollama = await program("ollama");
  await mkdir(models, { recursive: true });
  const url = `http://127.0.0.1:${await getPort({ host: "127.0.0.1" })}`;
  const stop = await serve(
    ollama,
    ["serve"],
    `${url}/api/version`,
    {
      HOME: home,
      USERPROFILE: home,
      OLLAMA_HOST: url,
      OLLAMA_MODELS: models,
      OLLAMA_NO_CLOUD: "1",
      // Pruning at start would delete the blobs that another test process is importing.
      OLLAMA_NOPRUNE: "1",
      ...env,
    },
    onLog,
  );
  try {
    await exclusively("ollama-import", () => importModel(size, url));
  } catch (error) {
    await stop();
    throw error;
  }
  return { url, model: `ollama:${nameOf(size)}`, stop };
}

/** Ollama's threads spin while they wait for each other, and crawl when the browser takes a core from one. */
export async function onOneThread(server: ModelServer): Promise<ModelServer> {
  const client = new Ollama({ host: server.url });
  const from = server.model.replace("ollama:", "");
  const model = `${from}:one-thread`;
  await client.create({ model, from, parameters: { num_thread: 1 } });
  const stop = async () => {
    await client.delete({ model }).finally(server.stop);
  };
  return { url: server.url, model: `ollama:${model}`, stop };
}

/** The GGUF file that Ollama made of the model. */
export async function ggufOf(size: Size): Promise<string> {
  if (!existsSync(manifestOf(size))) await (await startOllama(size)).stop();
  const { layers } = JSON.parse(await readFile(manifestOf(size), "utf8"));
  const weights = layers.find((layer: { mediaType: string }) => layer.mediaType.endsWith(".model"));
  return join(models, "blobs", weights.digest.replace(":", "-"));
}
