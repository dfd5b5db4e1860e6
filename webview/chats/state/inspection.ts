import type {
  Annotation,
  Answer,
  Blame,
  CannotScore,
  Change,
  ChatRef,
  Expect,
  Heat,
  NewReply,
  ReplyFacts,
  SpanOrigin,
  TextSpan,
} from "../../../server/protocol";
import { ask, redraw } from "./link";
import { Work } from "./work";

/** A reply that is shown beside the chat's own. It is only text until it is whole. */
export type OtherReply = Pick<NewReply, "text"> & Partial<NewReply>;

export interface Regeneration {
  reply: OtherReply;
  attempt: number;
  work: Work;
}

export interface Replay {
  turn: number;
  /** Null for a deleted reply. */
  text: string | null;
  replies: Map<number, OtherReply>;
  work: Work;
}

export interface Trace {
  reply: ReplyFacts;
  span: TextSpan;
  origin?: SpanOrigin | CannotScore;
  work: Work;
}

type Read = Answer<"chats/read">;

function groupByMessage(annotations: Annotation[]): Map<number | undefined, Annotation[]> {
  const groups = new Map<number | undefined, Annotation[]>();
  for (const one of annotations) groups.set(one.message, [...(groups.get(one.message) ?? []), one]);
  return groups;
}

/** One chat, and all that has been asked of a model about it. The chat itself is never changed. */
export class Inspection {
  /** By message. Those of the whole chat are under undefined. */
  annotations = groupByMessage([]);
  /** By message. */
  replies = new Map<number, ReplyFacts>();
  expect: Expect | undefined;
  askingCheck = false;
  grading: Work | undefined;
  blame: Blame | null = null;
  /** It comes back if a later blame is stopped or fails. */
  private savedBlame: Blame | null = null;
  blaming: Work | undefined;
  heat: Heat | CannotScore | null = null;
  heatShown = false;
  heating: Work | undefined;
  trace: Trace | undefined;
  /** These are by turn. */
  readonly changes = new Map<number, Change[]>();
  readonly regenerations = new Map<number, Regeneration>();
  editing: number | undefined;
  replay: Replay | undefined;

  private constructor(
    readonly ref: ChatRef,
    readonly opened: Read,
  ) {}

  /** Keeps `known`, with its work, unless the chat has changed since. */
  static async open(chat: ChatRef, known?: Inspection): Promise<Inspection> {
    const opened = await ask("chats/read", { ref: chat });
    const same = known && JSON.stringify(known.opened.chat) === JSON.stringify(opened.chat);
    const inspection = same ? known : new Inspection(chat, opened);
    inspection.annotate(opened.annotations);
    if (same) return inspection;

    const [{ blame, heat }, replies] = await Promise.all([
      ask("inspect/saved", { chat }),
      ask("inspect/replies", { chat }),
    ]);
    Object.assign(inspection, {
      blame,
      savedBlame: blame,
      heat,
      expect: blame?.expect ?? opened.run?.task.expect ?? opened.chat.expect,
    });
    inspection.setReplies(replies);
    if (!inspection.isGraded) inspection.grade({ judged: false });
    return inspection;
  }

  /** Something would be lost if it were dropped. */
  get hasWork(): boolean {
    return Boolean(this.blaming ?? this.heating ?? this.replay ?? this.editing ?? this.regenerations.size);
  }

  get lastReply(): ReplyFacts | undefined {
    return [...this.replies.values()].at(-1);
  }

  annotate(annotations: Annotation[]): void {
    this.annotations = groupByMessage(annotations);
  }

  async toggleChanges(turn: number): Promise<void> {
    if (!this.changes.delete(turn)) {
      const changes = await ask("inspect/changes", { chat: this.ref, turn });
      if (changes) this.changes.set(turn, changes);
    }
    redraw();
  }

  regenerate(turn: number): void {
    const earlier = this.regenerations.get(turn);
    earlier?.work.stop();
    const shown = { reply: { text: "" }, attempt: earlier ? earlier.attempt + 1 : 0 };
    const work = new Work({
      act: async (hooks) => {
        shown.reply = { text: "" };
        const params = { chat: this.ref, turn, expect: this.expect, attempt: shown.attempt };
        shown.reply = await ask("inspect/regenerate", params, hooks);
      },
      onStep: (step) => {
        if ("piece" in step) shown.reply.text += step.piece;
      },
    });
    this.regenerations.set(turn, Object.assign(shown, { work }));
  }

  closeRegeneration(turn: number): void {
    this.regenerations.get(turn)?.work.stop();
    this.regenerations.delete(turn);
    redraw();
  }

  /** The last message has nothing after it to replay. */
  canReplay({ message }: ReplyFacts): boolean {
    return message < this.opened.chat.messages.length - 1;
  }

  edit(turn: number | undefined): void {
    this.editing = turn;
    redraw();
  }

  replayFrom(turn: number, text: string | null): void {
    this.closeReplay();
    const replies = new Map<number, OtherReply>();
    const work = new Work({
      act: async (hooks) => {
        replies.clear();
        const params = { chat: this.ref, turn, text, expect: this.expect };
        for (const reply of await ask("inspect/replay", params, hooks)) replies.set(reply.turn, reply);
      },
      onStep: (step) => {
        if ("reply" in step) replies.set(step.reply.turn, step.reply);
        if ("piece" in step)
          replies.set(step.turn, { text: (replies.get(step.turn)?.text ?? "") + step.piece });
      },
    });
    this.replay = { turn, text, replies, work };
  }

  closeReplay(): void {
    this.replay?.work.stop();
    [this.replay, this.editing] = [undefined, undefined];
    redraw();
  }

  askCheck(asking: boolean): void {
    this.askingCheck = asking;
    redraw();
  }

  /** `finished` is called once its suggested labels are written. */
  findCulprit({ expect, samples }: { expect?: Expect; samples?: number }, finished: () => void): void {
    const chat = this.ref;
    this.blaming?.stop();
    this.askingCheck = false;
    const blaming: Work = new Work({
      act: async (hooks) => {
        this.showBlame(null, expect);
        try {
          const blame = await ask("inspect/blame", { chat, expect, samples }, hooks);
          if (this.blaming !== blaming) return;
          [this.blame, this.expect] = [blame, blame.expect];
          if (blame.state === "finished") this.savedBlame = blame;
          else if (this.savedBlame) hooks.signal.throwIfAborted();
          // A judge takes the model's time, so it waits until blame has had its share.
          if (blame.state === "finished" && (!expect || !this.isGraded)) this.grade({ judged: true });
          finished();
        } catch (error) {
          if (this.blaming === blaming && this.savedBlame)
            this.showBlame(this.savedBlame, this.savedBlame.expect);
          throw error;
        }
      },
      onStep: (step) => {
        if ("blame" in step) this.blame = step.blame;
      },
    });
    this.blaming = blaming;
  }

  /** `model` scores in place of the tab's. */
  measureHeat(model: string | undefined, finished: () => void): void {
    this.heating?.stop();
    this.heatShown = true;
    this.heating = new Work({
      model,
      act: async (hooks) => {
        [this.heat, this.trace] = [null, undefined];
        this.heat = await ask("inspect/heat", { chat: this.ref, model }, hooks);
        finished();
      },
    });
  }

  traceSpan(reply: ReplyFacts, span: TextSpan, model: string | undefined): void {
    this.trace?.work.stop();
    const trace: Omit<Trace, "work"> = { reply, span };
    const work = new Work({
      model,
      act: async (hooks) => {
        trace.origin = await ask("inspect/origin", { chat: this.ref, turn: reply.turn, span, model }, hooks);
      },
    });
    this.trace = Object.assign(trace, { work });
  }

  private showBlame(blame: Blame | null, expect: Expect | undefined): void {
    [this.blame, this.expect] = [blame, expect];
    this.grade({ judged: false });
  }

  private get isGraded(): boolean {
    return [...this.replies.values()].some(({ grade }) => grade);
  }

  private grade({ judged }: { judged: boolean }): void {
    if (!this.expect) return;
    this.grading?.stop();
    const params = { chat: this.ref, expect: this.expect, judged };
    this.grading = new Work({
      act: async (hooks) => this.setReplies(await ask("inspect/replies", params, hooks)),
    });
  }

  private setReplies(replies: ReplyFacts[]): void {
    this.replies = new Map(replies.map((reply) => [reply.message, reply]));
  }
}
