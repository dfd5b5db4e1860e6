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

/** One engine serves every command that uses its model, at once or in turn. */
class SharedEngine {
  private readonly engine;
  private readonly facts;
  private loaded = false;
  private users = 0;
  private idleTimer: NodeJS.Timeout | undefined;

  constructor(python: string, params: Parameters<EngineCalls["load"]>[0]) {
    this.engine = new EngineProcess(python);
    this.facts = this.engine.call("load", params);
    this.facts.then(
      () => (this.loaded = true),
      () => this.engine.stop(),
    );
  }

  get alive(): boolean {
    return this.engine.alive;
  }

  async use(name: string, digest: string, { signal, onProgress }: ConnectOptions): Promise<Backend> {
    this.users++;
    clearTimeout(this.idleTimer);
    let closed = false;
    const close = () => {
      if (closed) return;
      closed = true;
      if (--this.users > 0) return;
      if (!this.loaded) return this.engine.stop();
      for (const other of engines.values()) if (other !== this) other.freeIfIdle();
      this.idleTimer = setTimeout(() => this.freeIfIdle(), IDLE_MS).unref();
    };
    try {
      if (!this.loaded) onProgress?.({ message: `Loading ${name}` });
      return asBackend(
        { engine: this.engine, facts: await unlessAborted(this.facts, signal) },
        digest,
        close,
      );
    } catch (error) {
      close();
      throw error;
    }
  }

  freeIfIdle(): void {
    if (this.users === 0) this.engine.stop();
  }
}

const engines = new Map<string, SharedEngine>();

export async function connectEngine(name: string, options: ConnectOptions): Promise<Backend> {
  const { adapter, context } = options;
  if (adapter) assertAdapter(adapter);
  const python = await preparePython(options);
  const model = await downloadModel(name, options);
  const digest = adapter ? `${model.digest}+${await folderDigest(adapter)}` : model.digest;

  options.signal?.throwIfAborted();
  const key = JSON.stringify([python, model.folder, digest, context]);
  let shared = engines.get(key);
  if (!shared?.alive) {
    freeIdleEngine();
    shared = new SharedEngine(python, {
      folder: model.folder,
      adapter: adapter && resolve(adapter),
      context,
    });
    engines.set(key, shared);
  }
  return shared.use(name, digest, options);
}

/** Leaves the work itself running, since others may be waiting for it. */
function unlessAborted<T>(work: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal?.reason as Error);
    signal?.addEventListener("abort", abort);
    work.then(resolve, reject).finally(() => signal?.removeEventListener("abort", abort));
  });
}

export function asBackend({ engine, facts }: Loaded, digest: string, close: () => void): Backend {
  return {
    info: {
      digest,
      server: `engine on ${facts.ranks ? `${facts.ranks} × ` : ""}${facts.device} in ${facts.dtype}, torch ${facts.torch}, transformers ${facts.transformers}`,
      context: facts.context,
    },
    // The engine admits what its memory allows; this only has to keep it supplied.
    // More would not speed a CPU up, and would delay the first scores.
    concurrency: (facts.device === "cuda" ? 512 : 128) * (facts.ranks ?? 1),
    generate: ({ messages, sampling, seed, tools, schema }, callOptions) =>
      engine.call("generate", { messages, sampling, seed, tools, schema }, callOptions),
    score: (exchanges, callOptions) => engine.call("score", { exchanges }, callOptions),
    close,
  };
}

export function freeIdleEngine(): void {
  for (const [key, shared] of engines) {
    shared.freeIfIdle();
    if (!shared.alive) engines.delete(key);
  }
}
