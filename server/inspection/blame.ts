// Which reply did it? Samples a fresh last reply with the first so many replies kept, and compares the cuts.
import { setMaxListeners } from "node:events";
import pMap from "p-map";
import { Failure } from "../failure";
import { assertGradable } from "../grading/databases";
import type { Expect, Graded, OpenedChat } from "../protocol";
import { deriveSeed } from "../random";
import { plural } from "../units";
import { authorshipNotes } from "./authorship";
import { verdictOf } from "./blame-wording";
import { GENERAL_CHECK, type Grader, graderOf, locatedCheck, needsJudge } from "./check";
import { answeredBy, type Dialogue, dialogueOf, openingOf, replyAt } from "./dialogue";
import { type Conclusion, stretchesOf, UNKNOWN } from "./effects";
import { type Blame, INSPECTION_FORMAT, type ReplyEffect } from "./format";
import { leaningNotes, leaningOn } from "./leaning";
import { type Draw, type Sampler, Search } from "./search";
import { assertCanGoOn, type Hooks, type ModelUse, type Session, withSession, Writer } from "./session";

const MOST_SAMPLES = 10_000;
/** A batch is written whole before it is graded, so that a judge does not evict the prompt from a server's cache. */
const SMALLEST_BATCH = 8;
const ERRORS_SHOWN = 3;
/** Fewer are too often all alike by chance. */
const ENOUGH_ALIKE = 8;

export interface BlameRequest extends ModelUse {
  expect?: Expect;
  samples?: number;
}

export interface BlameHooks extends Hooks {
  onUpdate?: (blame: Blame) => void;
}

export async function blame(opened: OpenedChat, request: BlameRequest, hooks: BlameHooks): Promise<Blame> {
  const { samples } = request;
  if (samples !== undefined && !(Number.isInteger(samples) && samples >= 1 && samples <= MOST_SAMPLES))
    throw new Failure(`Cannot draw ${samples} samples. Give a whole number from 1 to ${MOST_SAMPLES}.`);
  const dialogue = dialogueOf(opened.chat);
  const replies = answeredBy(dialogue, dialogue.turns.length) - 1;
  if (replies < 1) {
    throw new Failure(
      `The chat "${opened.chat.id}" has no reply before its last user turn, so there is none to blame. Choose a longer chat.`,
    );
  }
  const expect = (await locatedCheck(opened, request.expect)) ?? GENERAL_CHECK;
  assertGradable({ expect });
  return withSession(request, { ...hooks, needsHelper: needsJudge(expect) }, (session) =>
    new Inquiry(opened, dialogue, expect, new Search(replies, samples), session).run(hooks.onUpdate),
  );
}

class Inquiry {
  private readonly created = new Date().toISOString();
  private readonly session: Session;
  private readonly halt = new AbortController();
  private readonly writer: Writer;
  private readonly grader: Grader;
  private readonly leanedOn: (string | undefined)[];
  private readonly warnings: string[];
  private readonly errors = new Map<string, number>();
  private readonly counts = { done: 0, graded: 0, cut: 0 };

  constructor(
    private readonly opened: OpenedChat,
    private readonly dialogue: Dialogue,
    private readonly expect: Expect,
    private readonly search: Search,
    session: Session,
  ) {
    this.session = { ...session, signal: AbortSignal.any([session.signal, this.halt.signal]) };
    setMaxListeners(0, this.session.signal);
    this.writer = new Writer(this.session, opened);
    this.grader = graderOf(dialogue, expect, this.session);
    this.leanedOn = dialogue.turns.map((_, index) => leaningOn(dialogue, index + 1));
    this.warnings = [
      ...authorshipNotes(opened, session.settings),
      ...this.setUpNotes(),
      ...leaningNotes(dialogue, 1, search.replies),
    ];
  }

  async run(onUpdate?: (blame: Blame) => void): Promise<Blame> {
    try {
      const original = this.dialogue.turns.at(-1)?.reply;
      if (original && (await this.grader(original.text)).grade?.score === 1)
        this.warnings.push("The chat's own last reply passes this check, so by it the chat did not fail.");
      const conclusion = await this.search.run(this.sampler(() => onUpdate?.(this.state("running"))));
      return this.state("finished", conclusion);
    } catch (error) {
      if (this.session.signal.aborted) return this.state("cancelled");
      throw error;
    } finally {
      this.halt.abort();
    }
  }

  private sampler(update: () => void): Sampler {
    const { concurrency, helper, model } = this.session;
    const size = Math.max(SMALLEST_BATCH, concurrency);
    return async (draws, record) => {
      const write = async (draw: Draw) => {
        const written = await this.write(draw);
        this.counts.done++;
        update();
        return { draw, written };
      };
      const grade = async ({ draw, written }: Awaited<ReturnType<typeof write>>) => {
        record(draw, this.scoreOf(typeof written === "string" ? await this.grader(written) : written));
        update();
      };
      update();
      for (let start = 0; start < draws.length; start += size) {
        const batch = await pMap(draws.slice(start, start + size), write, { concurrency });
        await pMap(batch, grade, { concurrency: helper === model ? concurrency : helper.concurrency });
      }
    };
  }

  /** Every cut uses the same seeds, so that they differ in nothing but the replies. */
  private async write({ cut, sample }: Draw): Promise<string | Graded> {
    const seed = deriveSeed(this.session.settings.seed, this.opened.chat.id, "blame", sample);
    const opening = openingOf(this.dialogue, this.search.replies + 1, cut);
    try {
      const reply = await this.writer.write(opening, seed);
      if (reply.cut) this.counts.cut++;
      return reply.text;
    } catch (fault) {
      assertCanGoOn(fault, this.session.signal);
      return { gradeError: fault.message };
    }
  }

  private scoreOf({ grade, gradeError = "" }: Graded): number | null {
    if (grade) this.counts.graded++;
    else this.errors.set(gradeError, (this.errors.get(gradeError) ?? 0) + 1);
    return grade?.score ?? null;
  }

  private effects(): ReplyEffect[] {
    return stretchesOf(this.search.scores, this.search.risk).flatMap((stretch) => {
      const { first, last, ...own } = stretch;
      const length = last - first + 1;
      const share = { ...UNKNOWN, effect: own.effect === null ? null : own.effect / length, stretch };
      return Array.from({ length }, (_, index) => {
        const { turn, message } = replyAt(this.dialogue, first + index);
        return { turn, message, ...(length === 1 ? own : share), leanedOn: this.leanedOn[turn - 1] };
      });
    });
  }

  private setUpNotes(): string[] {
    const { settings, model } = this.session;
    const judge = settings.helperModel ?? settings.model;
    const calls = this.opened.chat.messages
      .slice(0, -1)
      .filter(({ tool_calls }) => tool_calls?.length).length;
    return [
      calls > 0 &&
        `Tool calls and their results stay in every sample, so what ${plural(calls, "message")} did with tools is not measured. If no reply is to blame, read those calls.`,
      this.expect === GENERAL_CHECK &&
        `No check was given, so ${judge} judged whether each ending does what the user asked. A small judge is unreliable: a check of your own is surer.`,
      settings.temperature === 0 &&
        "At temperature 0 every sample is the same, so this tells of that one ending alone.",
      model.info.remoteHost && `The chat was sent to ${model.info.remoteHost}.`,
    ].filter((note) => typeof note === "string");
  }

  private samplingNotes(conclusion?: Conclusion): string[] {
    const cleaned = this.search.scores.get(0)?.filter((score) => score !== null).length ?? 0;
    const isAlike = conclusion?.finding === "never" || conclusion?.finding === "always";
    const errors = [...this.errors].sort(([, a], [, b]) => b - a).slice(0, ERRORS_SHOWN);
    const { cut } = this.counts;
    const isPartial = [...this.search.scores.values()]
      .flat()
      .some((score) => score !== null && score % 1 > 0);
    return [
      ...(isAlike && cleaned < ENOUGH_ALIKE
        ? [`That rests on only ${plural(cleaned, "sample")} without the replies. Draw more to be sure.`]
        : []),
      ...(isPartial ? ["This check gives partial marks, so each rate of success is a mean score."] : []),
      ...(cut > 0 ? [`${plural(cut, "sample")} reached the token limit, and counted as written.`] : []),
      ...errors.map(([message, count]) => `${plural(count, "sample")} left out for an error: ${message}`),
    ];
  }

  private state(state: Blame["state"], conclusion?: Conclusion): Blame {
    const { model, adapter, helperModel, seed, temperature, topK, topP, maxTokens, think, context } =
      this.session.settings;
    const { done, graded } = this.counts;
    const { planned } = this.search;
    const progress = `${state === "running" ? "Sampling:" : "Stopped after"} ${done} of ${planned} endings.`;
    return {
      format: INSPECTION_FORMAT,
      created: this.created,
      model,
      state,
      expect: this.expect,
      settings: {
        ...{ adapter, helperModel, seed, temperature, topK, topP, maxTokens, think, context },
        ...{ digest: this.session.model.info.digest, server: this.session.model.info.server },
      },
      turns: this.effects(),
      finding: conclusion?.finding ?? null,
      culprit: conclusion?.finding === "culprit" ? conclusion.stretch.first : null,
      verdict: conclusion ? verdictOf(conclusion, model, graded) : progress,
      notes: [...this.warnings, ...this.writer.notes, ...this.samplingNotes(conclusion)],
      done,
      planned,
      errors: [...this.errors.values()].reduce((sum, count) => sum + count, 0),
    };
  }
}
