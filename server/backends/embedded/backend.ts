import { resolve } from "node:path";
import type { Backend, ConnectOptions, ModelChoice } from "../backend";
import { assertAdapter } from "./adapter";
import { folderDigest } from "./digest";
import { downloadModel } from "./download";
import { preparePython } from "./environment";
import { EngineProcess, type EngineCalls } from "./process";

export const suggestedModels: ModelChoice[] = [
  { model: "hf:HuggingFaceTB/SmolLM2-360M-Instruct", detail: "0.7 GB, quick on any laptop" },
  { model: "hf:HuggingFaceTB/SmolLM2-1.7B-Instruct", detail: "3.4 GB, can do word problems" },
  { model: "hf:Qwen/Qwen2.5-3B-Instruct", detail: "6.2 GB, best on a GPU" },
  { model: "hf:Qwen/Qwen2.5-7B-Instruct", detail: "15 GB, needs a GPU" },
];

/** An engine outlives its last user for this long, so that the next run starts at once. */
const IDLE_MS = 120_000;

interface Loaded {
  engine: EngineProcess;
  facts: ReturnType<EngineCalls["load"]>;
}

let idle: { key: string; loaded: Loaded; timer: NodeJS.Timeout } | undefined;

export async function connectEngine(name: string, options: ConnectOptions): Promise<Backend> {
  const { adapter, context } = options;
  if (adapter) assertAdapter(adapter);
  const model = await downloadModel(name, options);
  const python = await preparePython(options);
  const digest = adapter ? `${model.digest}+${await folderDigest(adapter)}` : model.digest;

  const key = JSON.stringify([python, model.folder, digest, context]);
  const params = { folder: model.folder, adapter: adapter && resolve(adapter), context };
  const loaded = takeIdle(key) ?? (await load(name, python, params, options));
  return asBackend(loaded, digest, () => {
    freeIdleEngine();
    idle = { key, loaded, timer: setTimeout(freeIdleEngine, IDLE_MS).unref() };
  });
}

export async function load(
  name: string,
  python: string,
  params: Parameters<EngineCalls["load"]>[0],
  { signal, onProgress }: ConnectOptions,
): Promise<Loaded> {
  onProgress?.({ message: `Loading ${name}` });
  const engine = new EngineProcess(python);
  try {
    return { engine, facts: await engine.call("load", params, { signal }) };
  } catch (error) {
    engine.stop();
    throw error;
  }
}

export function asBackend({ engine, facts }: Loaded, digest: string, close: () => void): Backend {
  return {
    info: {
      digest,
      server: `engine on ${facts.device} in ${facts.dtype}, torch ${facts.torch}, transformers ${facts.transformers}`,
      context: facts.context,
    },
    // The engine admits what its memory allows; this only has to keep it supplied.
    // More would not speed a CPU up, and would delay the first scores.
    concurrency: facts.device === "cuda" ? 512 : 64,
    generate: ({ messages, sampling, seed, tools, schema }, callOptions) =>
      engine.call("generate", { messages, sampling, seed, tools, schema }, callOptions),
    score: (exchanges, callOptions) => engine.call("score", { exchanges }, callOptions),
    close,
  };
}

export const freeIdleEngine = (): void => void takeIdle();

/** Returns the idle engine if it is the wanted one, and otherwise frees its memory. */
function takeIdle(wanted?: string): Loaded | undefined {
  if (!idle) return undefined;
  const { key, loaded, timer } = idle;
  idle = undefined;
  clearTimeout(timer);
  if (key === wanted && loaded.engine.alive) return loaded;
  loaded.engine.stop();
  return undefined;
}
