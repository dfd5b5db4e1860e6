// Connects the models of one call, and writes replies to a chat with them.
import type { CallOptions, Preparation, Reply } from "../backends/backend";
import { Refusal } from "../backends/faults";
import { converse } from "../conversation/converse";
import type { Message } from "../conversation/messages";
import { Failure } from "../failure";
import type { ModelCall, OpenedChat } from "../protocol";
import { type Settings, settingsSchema } from "../runs/format";
import { type Players, withPlayers } from "../runs/players";
import { parseSettings } from "../settings";
import { taskSchema, type Tool } from "../tasks/task";
import type { Opening } from "./dialogue";

export type ModelUse = Omit<ModelCall, "request">;

export interface Hooks {
  signal: AbortSignal;
  onProgress?: (progress: Preparation) => void;
}

export interface Session extends Players, Hooks {
  settings: Settings;
  /** How many requests the model gets at once. */
  concurrency: number;
}

/** The helper model is connected only for a call that has work for it. */
export function withSession<T>(
  { settings: chosen, execution }: ModelUse,
  { needsHelper, ...hooks }: Hooks & { needsHelper: boolean },
  work: (session: Session) => Promise<T>,
): Promise<T> {
  const settings = parseSettings(
    settingsSchema,
    needsHelper ? chosen : { ...chosen, helperModel: undefined },
  );
  return withPlayers(
    settings,
    execution,
    { signal: hooks.signal, onProgress: (step) => step.phase === "preparing" && hooks.onProgress?.(step) },
    (players) =>
      work({
        ...players,
        ...hooks,
        settings,
        concurrency: execution.concurrency ?? players.model.concurrency,
      }),
  );
}

/** Rethrows what would spoil every later request too. */
export function assertCanGoOn(fault: unknown, signal: AbortSignal): asserts fault is Failure {
  signal.throwIfAborted();
  if (!(fault instanceof Failure) || fault.fatal) throw fault;
}

/** Tools that are not functions, such as a provider's own search, cannot be offered. */
export const toolsOf = ({ chat, run }: OpenedChat): Tool[] | undefined =>
  run?.task.tools ?? chat.tools?.flatMap((tool) => taskSchema.shape.tools.safeParse([tool]).data ?? []);

export class Writer {
  readonly notes: string[] = [];
  private tools: Tool[] | undefined;

  constructor(
    private readonly session: Session,
    opened: OpenedChat,
  ) {
    this.tools = toolsOf(opened);
  }

  /** Answers the prompt, and then each of the later turns. Steps count from 0. */
  async *play(
    { history, prompt }: Opening,
    later: string[],
    seedOf: (step: number) => number,
    onText?: (step: number, piece: string) => void,
  ): AsyncGenerator<Reply> {
    const exchanges = converse(history, [prompt, ...later], (messages, step) =>
      this.generate(messages, seedOf(step), {
        signal: this.session.signal,
        onText: onText && ((piece) => onText(step, piece)),
      }),
    );
    for await (const { reply } of exchanges) yield reply;
  }

  async write(opening: Opening, seed: number): Promise<Reply> {
    for await (const reply of this.play(opening, [], () => seed)) return reply;
    throw new Error("The conversation loop gave no reply.");
  }

  private async generate(messages: Message[], seed: number, options: CallOptions): Promise<Reply> {
    const { model, settings } = this.session;
    const { temperature, topK, topP, maxTokens, think } = settings;
    const request = { messages, seed, sampling: { temperature, topK, topP, maxTokens, think } };
    if (!this.tools?.length) return model.generate(request, options);
    try {
      return await model.generate({ ...request, tools: this.tools }, options);
    } catch (fault) {
      if (!(fault instanceof Refusal && /\btools?\b/i.test(fault.detail))) throw fault;
      this.withdrawTools();
      return model.generate(request, options);
    }
  }

  private withdrawTools(): void {
    if (this.tools)
      this.notes.push("The model's server takes no tools, so the chat's tools were not offered.");
    this.tools = undefined;
  }
}
