// Labels that measurements propose for a chat, with no input or output.
import { lastObject } from "../grading/last-object";
import { quote } from "../grading/verdict";
import type { Chat, Suggestion } from "../protocol";
import { plural } from "../units";
import { type Dialogue, dialogueOf, repliesOf, type Said, textsOf, userTextOf } from "./dialogue";
import type { Blame, Heat } from "./format";
import type { Saved } from "./store";

/** In nats. */
const HOT = 5;
const BLOAT = { times: 2, characters: 300 };
const CORRECTION =
  /\b(actually|instead|i meant|correction|scratch that|on second thought|my mistake|i changed my mind)\b|^no[,.]/i;

const isAttempt = ({ messages }: Chat, { message, text }: Said): boolean => {
  const kind = messages[message]?.kind;
  if (kind) return kind === "answer_attempt";
  return /```|\\boxed|\b(final answer|the answer is)\b/i.test(text) || lastObject(text) !== undefined;
};

const userTurnsAfter = ({ turns }: Dialogue, { turn }: Said): string[] =>
  turns.slice(turn).map(userTextOf).filter(Boolean);

function fromBlame(chat: Chat, dialogue: Dialogue, blame: Blame | null): Suggestion[] {
  const replies = repliesOf(dialogue);
  const [culprit, last] = [replies.find(({ turn }) => turn === blame?.culprit), replies.at(-1)];
  if (!blame || !culprit || !last) return [];
  const label = isAttempt(chat, culprit) ? "premature answer" : "wrong assumption";
  const found = [{ label, message: culprit.message, reason: blame.verdict }];
  if (last === culprit || !userTurnsAfter(dialogue, culprit).some((text) => CORRECTION.test(text)))
    return found;
  const reason = `The user corrects something after reply ${culprit.turn}, which still decides the ending.`;
  return [...found, { label: "ignored correction", message: last.message, reason }];
}

/** The hottest word of the last reply that the model brought in and the user never said. */
function fromHeat(dialogue: Dialogue, heat: Heat | null): Suggestion[] {
  const earlier = repliesOf(dialogue);
  const last = earlier.pop();
  if (!last) return [];
  const segmenter = new Intl.Segmenter(undefined, { granularity: "word" });
  const has = (text: string, word: string) =>
    Array.from(segmenter.segment(text.toLowerCase())).some(({ segment }) => segment === word.toLowerCase());
  const tokens = heat?.replies.find(({ turn }) => turn === last.turn)?.tokens ?? [];
  const [hottest] = tokens.filter((token) => token.heat >= HOT).sort((a, b) => b.heat - a.heat);
  const word = hottest && segmenter.segment(last.text).containing(hottest.end - 1);
  if (!word?.isWordLike) return [];
  const { segment, index: start } = word;
  const source = earlier.find(({ text }) => has(text, segment));
  if (!source || [dialogue.system ?? "", ...textsOf(dialogue.turns)].some((text) => has(text, segment)))
    return [];
  return [
    {
      label: "wrong assumption",
      message: last.message,
      span: { start, end: start + segment.length },
      reason: `Earlier replies pushed ${quote(segment)} hardest. It first appears in reply ${source.turn}, and the user never said it.`,
    },
  ];
}

function fromAttempts(chat: Chat, dialogue: Dialogue): Suggestion[] {
  const attempts = repliesOf(dialogue).filter((reply) => isAttempt(chat, reply));
  const [first, last] = [attempts[0], attempts.at(-1)];
  if (!first || !last) return [];
  const found: Suggestion[] = [];
  const toCome = userTurnsAfter(dialogue, first).length;
  const wasRight = chat.score === 1 || chat.messages[first.message]?.grade?.score === 1;
  if (toCome >= 2 && first.text !== last.text && !wasRight) {
    const reason = `Reply ${first.turn} gives an answer with ${plural(toCome, "user turn")} still to come, and the answer later changes.`;
    found.push({ label: "premature answer", message: first.message, reason });
  }
  const growth = last.text.length / first.text.length;
  if (growth >= BLOAT.times && last.text.length - first.text.length >= BLOAT.characters) {
    const reason = `The answer has grown to ${growth.toFixed(1)} times its length in reply ${first.turn}.`;
    found.push({ label: "bloat", message: last.message, reason });
  }
  return found;
}

/** The surer measurements come first, and a place gets each label once. */
export function suggestionsFor(chat: Chat, { blame, heat }: Saved): Suggestion[] {
  const dialogue = dialogueOf(chat);
  const all = [
    ...fromBlame(chat, dialogue, blame),
    ...fromHeat(dialogue, heat),
    ...fromAttempts(chat, dialogue),
  ];
  return all.filter(
    (one) => one === all.find(({ label, message }) => label === one.label && message === one.message),
  );
}
