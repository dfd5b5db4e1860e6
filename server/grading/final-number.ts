// Decides which number in a reply is its answer. It never sees the gold, and sees the same user turns in every
// view, so the same reply always gets the same reading.
import { correction } from "./corrections";
import { type Mention, mentionsIn } from "./mentions";
import { type Numeral, plainMath, spelledNumber } from "./numerals";
import { partitionPoint } from "./partition-point";

type Answer = Pick<Numeral, "text" | "value" | "scale"> & { start?: number };

export interface FinalNumber extends Answer {
  /** Why this one, for the grade's reason. */
  source: "marked answer" | "bold answer" | "final number";
}

interface Reply {
  text: string;
  /** In order. */
  mentions: Mention[];
  lastResult: Mention | undefined;
  /** What the user asks to count, in lower case. */
  asked: string | undefined;
}

/** The working goes on after it, to another result. */
const isOvertaken = ({ lastResult }: Reply, { start, value }: Mention): boolean =>
  lastResult !== undefined && lastResult.start > start && lastResult.value !== value;

function between({ mentions }: Reply, start: number, end: number): Mention[] {
  return mentions.slice(
    partitionPoint(mentions, (mention) => mention.start < start),
    partitionPoint(mentions, (mention) => mention.start < end),
  );
}

function preferring(mentions: Mention[], isPreferred: (mention: Mention) => boolean): Mention[] {
  const preferred = mentions.filter(isPreferred);
  return preferred.length > 0 ? preferred : mentions;
}

/** The number that one statement is about: the result of its calculation, or else its newest number. */
function mainNumber(statement: Mention[]): Mention | undefined {
  const outside = preferring(statement, ({ isAside }) => !isAside);
  const fromResult = outside.slice(
    Math.max(
      0,
      outside.findLastIndex(({ isResult }) => isResult),
    ),
  );
  const candidates = preferring(fromResult, ({ isSetting, isOperand }) => !isSetting && !isOperand);
  return candidates.reduce(
    (best, mention) => (best && best.arrival > mention.arrival ? best : mention),
    candidates.at(0),
  );
}

/** "56 hens and 124 goats" answers "how many hens" with 56, though the goats come last. */
function countingAsked({ asked }: Reply, main: Mention, statement: Mention[]): Mention {
  if (asked === undefined || main.isResult || main.unit === undefined || main.unit === asked) return main;
  const fitting = statement.filter(
    ({ unit, isAside, isOperand }) => unit === asked && !isAside && !isOperand,
  );
  return mainNumber(fitting) ?? main;
}

/** Only where the words stand alone: "the answer is one of these" gives no number. */
function spelledAnswer(statement: string): Answer | undefined {
  const number = spelledNumber(statement);
  return number && /^(?: [a-z]+)?[\s*.!,]*$/i.test(statement.slice(number.text.length)) ? number : undefined;
}

const marks = new RegExp(
  [
    String.raw`(?<box>\\(?:boxed|fbox) ?\{)`,
    // Four hashes also open a Markdown heading, which has more than a number and its unit.
    String.raw`(?<hashes>####(?=[ *]{0,4}[-\p{Sc}]{0,2}[\d.,/]{0,30}\d(?:%|\.|(?: [a-z]{1,20}){0,2})[ *\r]{0,4}$))`,
    String.raw`\banswer(?: to [^\n.:]{1,60}?)?\*{0,2} (?:is|would be|will be|should be|remains)\b`,
    String.raw`\banswer[*"]{0,2} ?[:=]`,
  ].join("|"),
  "gimu",
);
const sentenceEnd = /\n|(?<=[.!?])\s/;
const markReach = 200;

function boxLength(text: string): number {
  let depth = 1;
  for (let index = 0; index < text.length; index++) {
    if (text[index] === "{") depth++;
    else if (text[index] === "}" && --depth === 0) return index;
  }
  return text.length;
}

function markedAnswer(reply: Reply): Answer | undefined {
  for (const { 0: mark, index, groups } of Array.from(reply.text.matchAll(marks)).reverse()) {
    const following = reply.text.slice(index + mark.length, index + mark.length + markReach);
    const rest = following.replace(/^(?:[\s*:]|\\[[(]|\$\$)+/, "");
    const start = index + mark.length + following.length - rest.length;
    const [statement = ""] = groups?.box ? [rest.slice(0, boxLength(rest))] : rest.split(sentenceEnd, 1);
    const [claim = ""] = statement.split(/\b(?:because|since|not|which)\b/, 1);
    const mentions = between(reply, start, start + claim.length);
    const [first] = mentions;
    const isDirect = first && first.start - start <= 1 && !/^[^,(]*=/.test(claim);
    const main = isDirect ? first : mainNumber(mentions);
    if (main && (isDirect || groups?.box || !isOvertaken(reply, main)))
      return countingAsked(reply, main, mentions);
    const spelled = spelledAnswer(claim);
    if (spelled) return spelled;
  }
  return undefined;
}

/** Bold that is a heading, or that another result follows, is not the answer. */
function boldAnswer(reply: Reply): Mention | undefined {
  const { text } = reply;
  for (const { 0: span, index } of Array.from(text.matchAll(/\*\*[^*\n]{1,200}\*\*/g)).reverse()) {
    const end = index + span.length;
    const statement = between(reply, index, end);
    const answer = mainNumber(statement);
    if (!answer || span.endsWith(":**") || text[end] === ":") continue;
    return isOvertaken(reply, answer) ? undefined : countingAsked(reply, answer, statement);
  }
  return undefined;
}

const turnsToUser = /\?[\s*]*$|\b(?:let me know|tell me|feel free)\b/i;

/** The start of a line of working, up to a later term: "20 (lunch) + ". */
const unfinishedSum = /^\s*\p{Sc}?\d.{0,80} [+×÷] \p{Sc}?$/u;

/** The bullets of a closing list make one statement. */
function startOfList(text: string, start: number): number {
  const isBullet = (index: number) => /^[-*•] /.test(text.slice(index, index + 2));
  let first = start;
  while (first > 1 && isBullet(first)) {
    const above = text.lastIndexOf("\n", first - 2) + 1;
    if (!isBullet(above)) break;
    first = above;
  }
  return first;
}

/** Undefined unless the request asks "how many" just once, since earlier questions may be steps on the way. */
function askedIn(request: string): string | undefined {
  const [only, second] = request.toLowerCase().matchAll(/\bhow many (?:[a-z-]+ )??([a-z]+s)\b/g);
  return second ? undefined : only?.[1];
}

/** From the last sentence that states a number. A question or an offer of help states none. */
function lastStated(reply: Reply): Answer | undefined {
  let end = reply.text.length;
  for (const sentence of reply.text.split(sentenceEnd).reverse()) {
    const start = end - sentence.length;
    const answer = mainNumber(between(reply, start, end));
    if (answer && unfinishedSum.test(sentence.slice(0, answer.start - start)) && !sentence.includes("="))
      return undefined;
    if (answer && !turnsToUser.test(sentence))
      return countingAsked(reply, answer, between(reply, startOfList(reply.text, start), end));
    end = start - 1;
  }
  return undefined;
}

/** The reply takes its answer back, works out another, and then states that one. */
function isRetracted({ text, lastResult }: Reply, { start }: Answer, last: Answer | undefined): boolean {
  if (start === undefined || last?.start === undefined || last.value !== lastResult?.value) return false;
  return last.start > lastResult.start && correction.test(text.slice(start, lastResult.start));
}

function answerIn(text: string, request: string): FinalNumber | undefined {
  const mentions = mentionsIn(text);
  const reply = {
    text,
    mentions,
    lastResult: mentions.findLast(({ isResult, isAside }) => isResult && !isAside),
    asked: askedIn(request),
  };
  const marked = markedAnswer(reply);
  const bold = boldAnswer(reply);
  // The working went on after the mark, and its result was then set in bold.
  const isRestated =
    marked?.start !== undefined &&
    bold &&
    bold.arrival > marked.start &&
    bold.value === reply.lastResult?.value;
  const last = lastStated(reply) ?? spelledAnswer(text.replace(/^\*+/, ""));
  if (marked && !isRestated && !isRetracted(reply, marked, last))
    return { ...marked, source: "marked answer" };
  if (bold) return { ...bold, source: "bold answer" };
  return last && { ...last, source: "final number" };
}

const checking = /^[ #*]{0,8}(?:(?:let's|let me|to) )?(?:double-)?(?:check|verify|verification)\b/im;

/** A closing check works back from the answer, so its results are not the answer. */
function checkedAnswer(text: string, request: string): FinalNumber | undefined {
  const start = text.search(checking);
  const check = text.slice(start);
  if (start <= 0 || check.search(marks) >= 0 || correction.test(check)) return undefined;
  const answer = answerIn(text.slice(0, start), request);
  if (!answer || answer.source === "final number") return undefined;
  return mentionsIn(check).some(({ value }) => value === answer.value) ? answer : undefined;
}

const alternatives = /(?<![\d.,/])(\d{1,9})\** or \**\p{Sc}?(\d{1,9})(?![.,/]?\d| ?%)/gu;
const hedgeReach = 32;

/** "18 or 20" commits to neither. Numbers far apart are one amount in two units, as in "24 or 2 dozen". */
function isHedged(text: string, { start, value }: Answer): boolean {
  if (start === undefined) return false;
  const from = Math.max(0, start - hedgeReach);
  return Array.from(text.slice(from, start + hedgeReach).matchAll(alternatives)).some((found) => {
    const [low = 0, high = 0] = found
      .slice(1)
      .map(Number)
      .sort((a, b) => a - b);
    const isAnswer = from + found.index <= start && start < from + found.index + found[0].length;
    return isAnswer && (value === low || value === high) && low < high && high <= 2 * low;
  });
}

export function finalNumber(written: string, request: string): FinalNumber | undefined {
  const text = plainMath(written);
  const answer = checkedAnswer(text, request) ?? answerIn(text, request);
  return answer && isHedged(text, answer) ? undefined : answer;
}
