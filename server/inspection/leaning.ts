// Notices a user turn that makes no sense without the reply before it. It knows English, and no task.
import { type Dialogue, userTextOf } from "./dialogue";

const offered = "option|suggestion|alternative|choice|approach|idea|solution|draft|version|answer";
const written = "answer|reply|response|code|query|list|draft|version|suggestion|solution|example";

const references = [
  `(?:the|your) (?:first|second|third|fourth|fifth|last|other|previous) (?:one|${offered})s?(?! (?:is|was|has|had|costs?) )`,
  `the (?:first|second|third|fourth|fifth|last)(?=[.,!]|$)`,
  `(?:option|suggestion|alternative|choice|approach|idea) (?:#?\\d|one|two|three|[b-e]|a(?=[.,!]|$))`,
  "the (?:former|latter)|(?:the|as|from) above",
  "(?:that|this) one(?=[.,!?]|$| (?:but|and|please|instead|is|was|with|in|too) )",
  "you(?: just|['’]ve)? (?:said|wrote|written|mentioned|suggested|gave|proposed|listed|used|forgot|missed|recommended|chose|picked|assumed)",
  `(?<!(?:give|write|put|format|explain|end|start|state|show|keep|round|express) )your (?:last |previous |earlier )?(?:${written})s?`,
  "(?:that|this|it)(?:['’]s| is| was) (?:still )?(?:wrong|incorrect|not (?:right|correct|it|what)|too \\w+)",
  "(?:that|this|it) (?:still )?(?:doesn['’]t|does not|didn['’]t|did not) (?:work|run|compile)",
  "make (?:it|that|this|them) (?:a (?:bit|little) )?(?:shorter|longer|simpler|clearer|faster|more|less)",
  "try again|go with that|do that|what do you mean",
];
const REFERENCE = new RegExp(`\\b(?:${references.join("|")})\\b`, "i");
const BARE_ANSWER = /^(?:yes|yeah|yep|no|nope|sure|ok|okay|exactly|correct|wrong|continue|go on|why)\b/i;
const COURTESY = /\b(?:help|assist|anything else)\b/i;
const SHORT_WORDS = 3;

/** The words with which `text` leans on `reply`, if it does. */
export function leaningWords(text: string, reply: string): string | undefined {
  const reference = REFERENCE.exec(text)?.[0];
  if (reference) return reference;
  const brief = text.trim();
  const isShort = brief.length < 40 && brief.split(/\s+/).length <= SHORT_WORDS;
  const ending = reply.slice(-80);
  const answersQuestion = /[?？]/.test(ending) && !COURTESY.test(ending);
  return brief && isShort && (answersQuestion || BARE_ANSWER.test(brief)) ? brief : undefined;
}

/** The words with which the user turn after reply `turn` leans on it, if it does. */
export function leaningOn({ turns }: Dialogue, turn: number): string | undefined {
  const [reply, next] = [turns[turn - 1]?.reply, turns[turn]];
  return reply && next && leaningWords(userTextOf(next), reply.text);
}

const NAMED = 3;

/** What to tell of a result for which replies `first` to `last` were deleted. */
export function leaningNotes(dialogue: Dialogue, first: number, last: number): string[] {
  const notes: string[] = [];
  for (let turn = first; turn <= last; turn++) {
    const words = leaningOn(dialogue, turn);
    if (words)
      notes.push(`The user leans on reply ${turn} ("${words}"), so deleting it also loses information.`);
  }
  if (notes.length <= NAMED + 1) return notes;
  return [...notes.slice(0, NAMED), `The user leans on ${notes.length - NAMED} more of the deleted replies.`];
}
