// Which words? Scores the same reply with and without the replies before it.
import { sum } from "simple-statistics";
import type { ScoredToken, ScoreRequest } from "../backends/backend";
import type { CannotScore, OpenedChat } from "../protocol";
import { suggestSources } from "../training/sources";
import { authorshipNotes } from "./authorship";
import { answeredBy, contextOf, type Dialogue, dialogueOf, repliesOf, type Said } from "./dialogue";
import { type Heat, type HeatToken, INSPECTION_FORMAT, type ReplyHeat } from "./format";
import { leaningNotes } from "./leaning";
import { reliability } from "./reliability";
import { assertCanGoOn, type Hooks, type ModelUse, type Session, withSession } from "./session";

/** More would share more work, and hold up progress and cancelling. */
export const CONTEXTS_AT_ONCE = 32;

export type Scorer = (pairs: ScoreRequest[]) => Promise<ScoredToken[][]>;

export function withScorer<T>(
  use: ModelUse,
  hooks: Hooks,
  work: (score: Scorer, session: Session) => Promise<T>,
): Promise<T | CannotScore> {
  return withSession(use, { ...hooks, needsHelper: false }, async (session) => {
    const { model, settings, signal } = session;
    const score = model.score?.bind(model);
    if (score) return work((pairs) => score(pairs, { signal }), session);
    return {
      state: "cannot-score",
      message: `This needs the probability of each token of a given reply, which ${model.info.server} does not tell. Use the same model on the built-in engine, or on vLLM.`,
      engineModels: await suggestSources(settings.model, use.execution.access),
    };
  });
}

/** Tokens that share a character become one, since only whole characters can be coloured. */
function heatOf(contaminated: ScoredToken[], cleaned: ScoredToken[]): HeatToken[] {
  const tokens: HeatToken[] = [];
  for (const [index, { start, end, logProbability }] of contaminated.entries()) {
    const heat = logProbability - (cleaned[index]?.logProbability ?? logProbability);
    const last = tokens.at(-1);
    if (last && (start < last.end || start === end || last.start === last.end)) {
      last.end = Math.max(last.end, end);
      last.heat += heat;
    } else tokens.push({ start, end, heat });
  }
  return tokens;
}

type Measured = Omit<ReplyHeat, "weight">;

async function measure(dialogue: Dialogue, replies: Said[], score: Scorer): Promise<Measured[]> {
  const scored = await score(
    replies.flatMap(({ turn, text }) =>
      [turn - 1, 0].map((kept) => ({ messages: contextOf(dialogue, turn, kept), reply: text })),
    ),
  );
  return replies.map(({ turn, message }, index) => {
    const [contaminated = [], cleaned = []] = scored.slice(2 * index, 2 * index + 2);
    const tokens = heatOf(contaminated, cleaned);
    return { turn, message, tokens, delta: sum(tokens.map(({ heat }) => heat)) / (contaminated.length || 1) };
  });
}

/** A chat that outgrows the context keeps the replies that fit. */
async function measureAll(dialogue: Dialogue, replies: Said[], score: Scorer, { signal, onProgress }: Hooks) {
  const measured: Measured[] = [];
  for (let size = CONTEXTS_AT_ONCE / 2; measured.length < replies.length;) {
    onProgress?.({ message: "Scoring", fraction: measured.length / replies.length });
    const some = replies.slice(measured.length, measured.length + size);
    try {
      measured.push(...(await measure(dialogue, some, score)));
    } catch (fault) {
      assertCanGoOn(fault, signal);
      size = Math.floor(some.length / 2);
      if (size > 0) continue;
      if (measured.length === 0) throw fault;
      return { measured, notes: [`From reply ${some[0]?.turn ?? 0} on there is no heat. ${fault.message}`] };
    }
  }
  return { measured, notes: [] };
}

export async function heatMap(opened: OpenedChat, use: ModelUse, hooks: Hooks): Promise<Heat | CannotScore> {
  const dialogue = dialogueOf(opened.chat);
  const all = repliesOf(dialogue);
  // With no reply before it, a reply has the same context either way.
  const isFirst = ({ turn }: Said) => answeredBy(dialogue, turn) <= 1;
  const untouched = all.filter(isFirst).map(({ turn, message }) => ({ turn, message, delta: 0, tokens: [] }));

  return withScorer(use, hooks, async (score, { settings }) => {
    const { measured, notes } = await measureAll(dialogue, all.slice(untouched.length), score, hooks);
    const replies = [...untouched, ...measured];
    const deltas = replies.map(({ delta }) => delta);
    return {
      format: INSPECTION_FORMAT,
      created: new Date().toISOString(),
      model: settings.model,
      state: "scored",
      replies: replies.map((reply) => ({
        ...reply,
        // A closing tool call is scored, but is not in the message's text.
        tokens: reply.tokens.filter(
          ({ end }) => end <= (opened.chat.messages[reply.message]?.content.length ?? 0),
        ),
        weight: reply.turn < dialogue.turns.length ? reliability(deltas.slice(0, reply.turn)) : null,
      })),
      notes: [
        ...(measured.length === 0 ? ["No reply here follows another, so nothing was pushed."] : []),
        ...authorshipNotes(opened, settings),
        ...leaningNotes(dialogue, 1, replies.length - 1),
        ...notes,
      ],
    };
  });
}
