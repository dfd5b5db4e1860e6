// Where did a span come from? Scores it as the earlier replies are put back, one by one.
import { sum } from "simple-statistics";
import { Failure } from "../failure";
import { quote } from "../grading/verdict";
import type { CannotScore, OpenedChat, SpanOrigin, TextSpan } from "../protocol";
import { answeredBy, contextOf, dialogueOf, repliesOf, replyAt } from "./dialogue";
import { CONTEXTS_AT_ONCE, withScorer } from "./heat";
import type { Hooks, ModelUse } from "./session";

/** In nats. A reply that makes a span less than e times as likely is not called its source. */
const NOTABLE_PUSH = 1;

export async function traceSpan(
  opened: OpenedChat,
  request: ModelUse & { turn: number; span: TextSpan },
  hooks: Hooks,
): Promise<SpanOrigin | CannotScore> {
  const dialogue = dialogueOf(opened.chat);
  const { turn, text } = replyAt(dialogue, request.turn);
  const { start, end } = request.span;
  if (!(start >= 0 && start < end && end <= text.length))
    throw new Failure(`Reply ${turn} has no text from ${start} to ${end}. Select some of its words.`);
  const earlier = repliesOf(dialogue).filter((reply) => reply.turn < answeredBy(dialogue, turn));
  const words = quote(text.slice(start, end));
  if (earlier.length === 0)
    return { state: "traced", replies: [], source: null, verdict: `No reply comes before ${words}.` };

  // What follows the span cannot change its probability. A cut inside a word could change its tokens.
  const reply = text.slice(0, end + text.slice(end).search(/(?<=\S)\s|$/));
  return withScorer(request, hooks, async (score) => {
    const likelihoods: number[] = [];
    while (likelihoods.length <= earlier.length) {
      const done = likelihoods.length;
      hooks.onProgress?.({ message: "Scoring", fraction: done / (earlier.length + 1) });
      const length = Math.min(CONTEXTS_AT_ONCE, earlier.length + 1 - done);
      const pairs = Array.from({ length }, (_, index) => ({
        messages: contextOf(dialogue, turn, done + index),
        reply,
      }));
      for (const tokens of await score(pairs)) {
        const inside = tokens.filter((token) => token.start < end && token.end > start);
        likelihoods.push(sum(inside.map(({ logProbability }) => logProbability)));
      }
    }
    const replies = earlier.map(({ turn: kept, message }) => ({
      turn: kept,
      message,
      push: (likelihoods[kept] ?? 0) - (likelihoods[kept - 1] ?? 0),
    }));
    const [source] = replies.filter(({ push }) => push >= NOTABLE_PUSH).sort((a, b) => b.push - a.push);
    const verdict = source
      ? `${words} came from reply ${source.turn}, which pushed it by ${source.push.toFixed(1)} nats.`
      : `No earlier reply pushed ${words} much.`;
    return { state: "traced", replies, source: source?.turn ?? null, verdict };
  });
}
