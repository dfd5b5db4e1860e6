// The engine as a child process, and the typed calls that it answers.
import { spawn } from "node:child_process";
import { dirname, isAbsolute, resolve, basename } from "node:path";
import {
  CancellationTokenSource,
  createMessageConnection,
  type MessageConnection,
  ResponseError,
} from "vscode-jsonrpc/node";
import { Failure, messageOf } from "../../failure";
import { engineFolder } from "../../paths";
import type { CallOptions, GenerateRequest, Reply, ScoredToken, ScoreRequest } from "../backend";
import type { Hardware, Lesson, LessonFigures, LoraShape, Teacher } from "./trainer";
import type { ChatFormat } from "../ollama-create";

export interface EngineCalls {
  load(params: { folder: string; adapter?: string; context?: number; lora?: LoraShape }): {
    device: string;
    dtype: string;
    context: number;
    torch: string;
    transformers: string;
  };
  export_obstacle(params: { folder: string }): string | null;
  hardware(params: { storedInFloat32: boolean }): Hardware;
  /** With `keep`, the reply has a handle to its tokens. */
  generate(params: GenerateRequest & { keep?: true }): Reply;
  "training/distil"(params: { dialogues: Lesson[][]; teacher: Teacher }): LessonFigures[][] | null;
  "training/release"(params: object): null;
  "training/step"(params: { learningRate: number; ema: number }): boolean;
  "training/save"(params: { folder: string }): null;
  "training/restore"(params: { folder: string }): null;
  score(params: { exchanges: ScoreRequest[] }): ScoredToken[][];
  /** Neither export call needs `load`. */
  plan_export(params: { folder: string; adapter: string; gguf: boolean; ollama: boolean }): {
    mergedBytes: number;
    ggufBytes: number;
    ollama: ChatFormat | null;
  };
  /** Needs `onText`, which receives the fraction done. */
  export(params: { folder: string; adapter: string; merged?: string; gguf?: string }): null;
}

/** Threads that spin for long while they wait make the engine crawl once another program takes a core. */
const POLITE_THREADS = { GOMP_SPINCOUNT: "10000" };
const REFUSED = 1;
const INTERNAL_ERROR = -32603;

export class EngineProcess {
  private readonly child;
  private readonly connection: MessageConnection;
  private readonly streams = new Map<number, (piece: string) => void>();
  private readonly pending = new Set<(reason: unknown) => void>();
  private nextStream = 0;
  private log = "";
  private death: Failure | undefined;

  constructor(private readonly python: string) {
    const program = isAbsolute(python) || basename(python) === python ? python : resolve(python);
    this.child = spawn(program, ["-B", "-m", "engine"], {
      cwd: dirname(engineFolder),
      env: { ...POLITE_THREADS, ...process.env, HF_HUB_OFFLINE: "1", TOKENIZERS_PARALLELISM: "false" },
      windowsHide: true,
    });
    this.child.stderr
      .setEncoding("utf8")
      .on("data", (text: string) => (this.log = (this.log + text).slice(-4000)));
    this.child.on("error", (error) => this.die(messageOf(error)));
    this.child.on("close", (code, signal) => this.die(signal ?? `exit status ${String(code)}`));
    this.connection = createMessageConnection(this.child.stdout, this.child.stdin);
    this.connection.onNotification("text", ({ stream, piece }: { stream: number; piece: string }) =>
      this.streams.get(stream)?.(piece),
    );
    this.connection.listen();
  }

  get alive(): boolean {
    return this.death === undefined;
  }

  /** Rejects as soon as the signal aborts, without waiting for the engine's current step. */
  async call<Method extends keyof EngineCalls>(
    method: Method,
    params: Parameters<EngineCalls[Method]>[0],
    { signal, onText }: CallOptions = {},
  ): Promise<ReturnType<EngineCalls[Method]>> {
    signal?.throwIfAborted();
    if (this.death) throw this.death;
    const stream = this.nextStream++;
    if (onText) this.streams.set(stream, onText);
    const cancellation = new CancellationTokenSource();
    let reject: (reason: unknown) => void = () => undefined;
    const abort = () => {
      if (this.alive) cancellation.cancel();
      reject(signal?.reason);
    };
    signal?.addEventListener("abort", abort);
    try {
      return await new Promise((resolve, rejectCall) => {
        this.pending.add((reject = rejectCall));
        this.connection
          .sendRequest<ReturnType<EngineCalls[Method]>>(
            method,
            onText ? { ...params, stream } : params,
            cancellation.token,
          )
          .then(resolve, (error: unknown) => this.explain(error, rejectCall));
      });
    } finally {
      this.pending.delete(reject);
      this.streams.delete(stream);
      signal?.removeEventListener("abort", abort);
    }
  }

  /** Ends one of the pauses that make rollouts repeatable, once the requests now being made have gone out. */
  proceed(): void {
    setImmediate(() => {
      if (this.alive) this.connection.sendNotification("proceed", {}).catch(() => undefined);
    });
  }

  stop(): void {
    this.die("closed");
    this.child.kill("SIGKILL");
  }

  /** Any other error is a broken pipe, whose cause arrives when the process closes. */
  private explain(error: unknown, reject: (failure: Failure) => void): void {
    if (!(error instanceof ResponseError)) return;
    if (error.code === REFUSED) reject(new Failure(error.message));
    if (error.code === INTERNAL_ERROR) {
      console.error(this.log);
      reject(new Failure(`The engine failed: ${error.message}`, { fatal: true }));
    }
  }

  private die(cause: string): void {
    const lastWords = this.log.trim().split("\n").at(-1) ?? "";
    const unusable = this.child.pid === undefined || /^(ModuleNotFound|Import)Error/.test(lastWords);
    this.death ??= unusable
      ? new Failure(
          `${this.python} cannot run the engine: ${lastWords || cause}. Name a Python that has torch, transformers, peft and accelerate, or none, so that Unlost sets up its own.`,
          { fix: "set-python", fatal: true },
        )
      : new Failure(
          `The engine stopped (${cause}${lastWords && `: ${lastWords}`}), which can mean that memory ran out. Close other programs or choose a smaller model, then resume.`,
          { fatal: true },
        );
    for (const reject of this.pending) reject(this.death);
  }
}
