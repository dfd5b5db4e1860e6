// The engine's training primitives. What to train on, and when, is decided in training/.
import { resolve } from "node:path";
import type { Message } from "../../conversation/messages";
import type { Tool } from "../../tasks/task";
import type { Backend, CallOptions, ConnectOptions, GenerateRequest, Reply } from "../backend";
import { asBackend } from "./backend";
import { downloadModel } from "./download";
import { preparePython } from "./environment";
import { EngineProcess } from "./process";
import { identityOf, launchCommand } from "./ranks";

export interface Hardware {
  device: string;
  name: string;
  bytesPerWeight: number;
  memory: number;
  operationsPerSecond: number;
  bytesPerSecond: number;
}

export interface LoraShape {
  /** The base model's, for the adapter's configuration. */
  name: string;
  rank: number;
  alpha: number;
  seed: number;
}

/** A reply whose sampled tokens the engine keeps until `release`. */
export interface KeptReply extends Reply {
  handle: number;
}

export interface Lesson {
  handle: number;
  /** What the teacher sees before the reply. */
  reference: Message[];
  tools: Tool[] | undefined;
  beta: number;
  /** The teacher's. */
  temperature: number;
  /** Takes the reliability weight, among its dialogue's weighted lessons up to itself. */
  weighted: boolean;
  /** Its part of the step's loss. At 0 it is only measured. */
  share: number;
}

/** Means over the reply's tokens. The divergence is not yet weighted. */
export interface LessonFigures {
  divergence: number;
  delta: number;
  weight: number;
  entropy: number;
}

/** "average" is MAIGO's teacher; the other two serve to measure a checkpoint. */
export type Teacher = "average" | "student" | "base";

/** As a backend it is the student, as trained so far. */
export interface Trainer extends Backend {
  /** Conversations that are played together count from 0. */
  rollOut(request: GenerateRequest & { conversation: number }, options: CallOptions): Promise<KeptReply>;
  /** Adds to the student's gradient. Null means that a figure was not a number. */
  distil(dialogues: Lesson[][], teacher: Teacher): Promise<LessonFigures[][] | null>;
  release(): Promise<unknown>;
  /** False, with nothing changed, if the gradient was not a number. */
  step(learningRate: number, ema: number): Promise<boolean>;
  save(folder: string): Promise<unknown>;
  restore(folder: string): Promise<unknown>;
}

/** Resolves once the work has ended and the engine has given its memory back. */
export async function withTrainer<T>(
  lora: LoraShape,
  options: ConnectOptions,
  work: (trainer: Trainer) => Promise<T>,
): Promise<T> {
  const { ended, ...trainer } = await openTrainer(lora, options);
  try {
    return await work(trainer);
  } finally {
    trainer.close();
    await ended;
  }
}

async function openTrainer(
  lora: LoraShape,
  options: ConnectOptions,
): Promise<Trainer & Pick<EngineProcess, "ended">> {
  const { placement = {}, signal, onProgress } = options;
  const python = await preparePython(options);
  const { folder, digest } = await downloadModel(placement.modelFolder ?? lora.name, options);
  const waiting = placement.leader ? ", once the other machines have joined" : "";
  onProgress?.({ message: `Loading ${lora.name}${waiting}` });
  const command = launchCommand(python, placement);
  const engine = new EngineProcess(python, command);
  try {
    const identity = command && identityOf(digest);
    const facts = await engine.call("load", { folder, lora, identity }, { signal });
    const backend = asBackend({ engine, facts }, digest, () => engine.stop());
    return { ...asTrainer(engine, backend), ended: engine.ended };
  } catch (error) {
    engine.stop();
    await engine.ended;
    throw error;
  }
}

function asTrainer(engine: EngineProcess, backend: Backend): Trainer {
  return {
    ...backend,
    async rollOut(request, callOptions) {
      const replying = engine.call("generate", request, callOptions);
      engine.proceed(request.conversation);
      const reply = (await replying) as KeptReply;
      engine.proceed(request.conversation);
      return reply;
    },
    distil: (dialogues, teacher) => engine.call("training/distil", { dialogues, teacher }),
    release: () => engine.call("training/release", {}),
    step: (learningRate, ema) => engine.call("training/step", { learningRate, ema }),
    save: (path) => engine.call("training/save", { folder: resolve(path) }),
    restore: (path) => engine.call("training/restore", { folder: resolve(path) }),
  };
}

interface Prospects {
  hardware: Hardware;
  /** Why the trained model could not go to Ollama. */
  exportObstacle: string | null;
}

/** Asking starts Python, so a plan that is changed and made again reuses the answer. */
const prospects = new Map<string, Prospects>();

/** Needs only the model's settings, not its weights. */
export async function prospectsOf(
  model: { folder: string; digest: string; storedInFloat32: boolean; suitsGguf: boolean },
  options: ConnectOptions,
): Promise<Prospects> {
  const python = await preparePython(options);
  const key = JSON.stringify([python, model]);
  const known = prospects.get(key);
  if (known) return known;
  options.onProgress?.({ message: "Measuring this machine" });
  const { folder, storedInFloat32, suitsGguf } = model;
  const { signal } = options;
  const engine = new EngineProcess(python);
  try {
    const found = {
      hardware: await engine.call("hardware", { storedInFloat32 }, { signal }),
      exportObstacle: suitsGguf ? await engine.call("export_obstacle", { folder }, { signal }) : null,
    };
    prospects.set(key, found);
    return found;
  } finally {
    engine.stop();
  }
}
