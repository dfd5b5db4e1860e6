// One conversation as it is being played: it asks the model, and writes down each turn.
import type { CallOptions, GenerateRequest, Reply } from "../backends/backend";
import { converse, type Exchange } from "../conversation/converse";
import { assistant, opening, user } from "../conversation/messages";
import type { ViewName } from "../conversation/views";
import type { LiveText } from "../protocol";
import { deriveSeed } from "../random";
import type { Task } from "../tasks/task";
import { type Settings, systemOf, type Turn } from "./format";
import type { Marker } from "./marking";
import type { Script } from "./plan";

export type TimedReply = Reply & { seconds: number };
export type Call = (request: GenerateRequest, onText?: CallOptions["onText"]) => Promise<TimedReply>;

/** What a run lends to a conversation. */
export interface Stage extends Marker {
  settings: Settings;
  model: Call;
  helper: Call;
  /** Lets another conversation use the model meanwhile. */
  aside(grading: () => Promise<void>): Promise<void>;
  onText?: (text: LiveText) => void;
}

function turnOf({ user, reply }: Exchange<TimedReply>): Turn {
  const { text, reasoning, cut, promptTokens, replyTokens, seconds } = reply;
  return { user, reply: text, reasoning, cut, promptTokens, replyTokens, seconds };
}

export class Take {
  readonly turns: Turn[] = [];
  readonly hidden: Turn[] = [];
  readonly task: Task;
  readonly sample: number;

  constructor(
    readonly stage: Stage,
    private readonly script: Script,
    readonly view: ViewName,
  ) {
    ({ task: this.task, sample: this.sample } = script);
  }

  /** Takes over a chat that was played already. */
  adopt(turns: Turn[]): void {
    for (const turn of turns) {
      this.showing(turn.user)?.(turn.reply);
      this.turns.push({ ...turn });
    }
  }

  /** A copy of the script's own chat, to carry on where nothing shows or stores it. */
  unrecorded(turns: Turn[]): Take {
    const copy = new Take({ ...this.stage, onText: undefined }, this.script, this.script.view);
    copy.adopt(turns);
    return copy;
  }

  /** Carries on the chat so far. */
  chat(texts: Iterable<string> | AsyncIterable<string>): AsyncGenerator<Turn> {
    return this.play(this.turns, texts, this.turns.length);
  }

  /** One message in a new chat, in place of the script's turn `position`. */
  restart(text: string, position: number): AsyncGenerator<Turn> {
    return this.play([], [text], position);
  }

  /** A request that is no part of the chat, without the task's system prompt and tools. */
  async askAside(text: string, position: number): Promise<string> {
    const seed = deriveSeed(this.seedAt(position), "hidden");
    const respond = (messages: GenerateRequest["messages"]) =>
      this.stage.model({ messages, seed, sampling: this.sampling });
    for await (const exchange of converse(undefined, [text], respond)) this.hidden.push(turnOf(exchange));
    return this.hidden.at(-1)?.reply ?? "";
  }

  private async *play(earlier: Turn[], texts: Iterable<string> | AsyncIterable<string>, position: number) {
    const { task, stage, sampling } = this;
    const start = [
      ...opening(systemOf(task, stage.settings)),
      ...earlier.flatMap((turn) => [user(turn.user), assistant(turn.reply)]),
    ];
    const fresh = earlier.length < this.turns.length || undefined;
    const exchanges = converse(start, texts, (messages, turn) =>
      stage.model(
        { messages, seed: this.seedAt(position + turn), tools: task.tools, sampling },
        this.showing(messages.at(-1)?.content ?? ""),
      ),
    );
    for await (const exchange of exchanges) {
      const turn: Turn = { ...turnOf(exchange), fresh };
      this.turns.push(turn);
      yield turn;
    }
  }

  private get sampling() {
    const { temperature, topK, topP, maxTokens, think } = this.stage.settings;
    return { temperature, topK, topP, maxTokens, think };
  }

  /** Counted from the script's end, so that the reply to the user's last turn has one seed in every view. */
  private seedAt(position: number): number {
    return deriveSeed(
      this.stage.settings.seed,
      this.task.id,
      this.sample,
      this.script.turns.length - position,
    );
  }

  private showing(text: string): CallOptions["onText"] {
    const { onText } = this.stage;
    const views = this.view === this.script.view ? this.script.recorded : [this.view];
    const place = { task: this.task.id, sample: this.sample, turn: this.turns.length, user: text };
    return onText && ((piece) => views.forEach((view) => onText({ ...place, view, piece })));
  }
}
