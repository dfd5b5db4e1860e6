// The engine as a child process, and the typed calls that it answers.
import { spawn } from "node:child_process";
import { dirname, isAbsolute, resolve, basename } from "node:path";
import {
  CancellationTokenSource,
  createMessageConnection,
  type MessageConnection,
  ResponseError,
  StreamMessageReader,
  StreamMessageWriter,
} from "vscode-jsonrpc/node";
import { Failure, messageOf } from "../../failure";
import { engineFolder } from "../../paths";
import type { CallOptions, GenerateRequest, Reply, ScoredToken, ScoreRequest } from "../backend";
import type { Hardware, Lesson, LessonFigures, LoraShape, Teacher } from "./trainer";
import type { ChatFormat } from "../ollama-create";

export interface EngineCalls {
  /** Only several ranks take `identity`, and give their number. */
  load(params: { folder: string; adapter?: string; context?: number; lora?: LoraShape; identity?: string }): {
    ranks?: number;
    device: string;
    dtype: string;
    context: number;
    torch: string;
    transformers: string;
  };
  export_obstacle(params: { folder: string }): string | null;
  hardware(params: { storedInFloat32: boolean }): Hardware;
  /** With `conversation`, the reply has a handle to its tokens. */
  generate(params: GenerateRequest & { conversation?: number }): Reply;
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
/** By default glibc hands each freed activation back to the system, and the next pass faults it in again. */
const REUSED_MEMORY = {
  GLIBC_TUNABLES: [`mmap_threshold=${2 ** 25}`, `trim_threshold=${2 ** 28}`, "hugetlb=1"]
    .map((tunable) => `glibc.malloc.${tunable}`)
    .join(":"),
};
/** oneDNN and its wrapper each keep the products of 1,024 shapes, in 0.7 GB. Few shapes outlast their pass. */
const FEW_SHAPES = { ONEDNN_PRIMITIVE_CACHE_CAPACITY: "128", LRU_CACHE_CAPACITY: "128" };
const QUIET_AND_OFFLINE = {
  HF_HUB_OFFLINE: "1",
  TOKENIZERS_PARALLELISM: "false",
  PYTHONUTF8: "1",
  PYTHONDONTWRITEBYTECODE: "1",
};
const REFUSED = 1;
const INTERNAL_ERROR = -32603;

/** The engine has another working folder. */
export const fromAnywhere = (program: string): string =>
  isAbsolute(program) || basename(program) === program ? program : resolve(program);

export class EngineProcess {
  /** Once no process is left. It gives the failure unless they all ended well. */
  readonly ended: Promise<Failure | undefined>;
  private readonly child;
  private readonly launched: boolean;
  private readonly connection: MessageConnection;
  private readonly streams = new Map<number, (piece: string) => void>();
  private readonly pending = new Set<(reason: unknown) => void>();
  private nextStream = 0;
  private log = "";
  private death: Failure | undefined;

  /** `command` starts several ranks in place of the one process. */
  constructor(
    private readonly python: string,
    command?: string[],
  ) {
    this.launched = command !== undefined;
    this.child = spawn(
      fromAnywhere(python),
      ["-m", ...(command ? ["engine.ranks.tether", ...command] : ["engine"])],
      {
        cwd: dirname(engineFolder),
        env: { ...POLITE_THREADS, ...REUSED_MEMORY, ...FEW_SHAPES, ...process.env, ...QUIET_AND_OFFLINE },
        // Ctrl+C would make a launcher kill its ranks before they save a checkpoint.
        detached: this.launched,
        windowsHide: true,
      },
    );
    this.child.stderr
      .setEncoding("utf8")
      .on("data", (text: string) => (this.log = (this.log + text).slice(-16_000)));
    this.child.on("error", (error) => this.die(messageOf(error)));
    this.ended = new Promise((resolve) =>
      this.child.on("close", (code, signal) => {
        if (this.launched && this.alive && code !== 0) console.error(this.log);
        this.die(signal ?? `exit status ${String(code)}`);
        resolve(code === 0 ? undefined : this.death);
      }),
    );
    const reader = new StreamMessageReader(this.child.stdout);
    reader.onError(() => {
      this.log += "\nLaunchError: something other than the engine printed to stdout.";
      this.stop();
    });
    this.connection = createMessageConnection(reader, new StreamMessageWriter(this.child.stdin));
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
  proceed(conversation: number): void {
    setImmediate(() => {
      if (this.alive) this.connection.sendNotification("proceed", { conversation }).catch(() => undefined);
    });
  }

  stop(): void {
    this.die("closed");
    if (!this.launched) return void this.child.kill("SIGKILL");
    this.child.stdin.end();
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
    // A launcher ends with its own report, so the first error is the one that tells.
    const firstError = this.launched ? /\w*Error: .+|exitcode: -?\d+/.exec(this.log)?.[0] : undefined;
    const lastWords = firstError ?? this.log.trim().split("\n").at(-1) ?? "";
    const unusable = this.child.pid === undefined || /^(ModuleNotFound|Import)Error/.test(lastWords);
    const explanation = this.launched
      ? `Training on several devices stopped (${lastWords.replace(/\.$/, "") || cause}). Check each machine's output and memory, then resume.`
      : `The engine stopped (${cause}${lastWords && `: ${lastWords}`}), which can mean that memory ran out. Close other programs or choose a smaller model, then resume.`;
    this.death ??= unusable
      ? new Failure(
          `${this.python} cannot run the engine: ${lastWords || cause}. Name a Python that has torch, transformers, peft and accelerate, or none, so that Unlost sets up its own.`,
          { fix: "set-python", fatal: true },
        )
      : new Failure(explanation, { fatal: true });
    for (const reject of this.pending) reject(this.death);
  }
}
