// Decides which number in a reply is its answer. It sees neither the gold nor the user turns, so the same
// reply gets the same reading in every view. Every look-around is bounded, which keeps the time linear.
import { type Numeral, numeralsIn, plainMath, spelledNumber } from "./numerals";

export interface FinalNumber extends Pick<Numeral, "text" | "value" | "scale"> {
  /** Why this one, for the grade's reason. */
  source: "marked answer" | "bold answer" | "final number";
}

const reach = 200;
const before = (text: string, index: number, length = 40): string =>
  text.slice(Math.max(0, index - length), index);
const after = (text: string, index: number, length = 40): string => text.slice(index, index + length);

/** "Step 3", or the "3." that opens a line of a list. */
function isLabel(text: string, { start, end }: Numeral): boolean {
  const left = before(text, start);
  const right = after(text, end);
  return (
    /\b(?:step|part|case|option|equation|scenario|method)\s#?$/i.test(left) ||
    /^(?:st|nd|rd|th)\b/.test(right) ||
    (/(?:^|\n)[ \t#*(]*$/.test(left) && /^[.)]\**[ \t]+\S/.test(right) && end - start <= 2)
  );
}

/** A number that sets the scene, as the 4 does in "3360 points over 4 years". */
function isCircumstance(text: string, { start, end }: Numeral): boolean {
  return (
    /\b(?:in|over|after|for|per|every|each|during|within|across|among|between|out of|all|from|on|at|with|first|last|next|those|these|the) \p{Sc}?$/iu.test(
      before(text, start),
    ) || /^-[a-z]/i.test(after(text, end))
  );
}

/** What one statement gives as its result: the end of its calculation, or else its main number. */
function candidatesIn(statement: string): Numeral[] {
  const equals = Math.max(statement.lastIndexOf("="), statement.lastIndexOf("≈"));
  const numerals = numeralsIn(statement).filter((numeral) => !isLabel(statement, numeral));
  const results = numerals.filter(({ start }) => start > equals);
  const main = (results.length > 0 ? results : numerals).filter(
    (numeral) => !isCircumstance(statement, numeral),
  );
  return main.length > 0 ? main : results.length > 0 ? results : numerals;
}

const sentenceEnd = /\n|(?<=[.!?])(?<!^[ \t#*]{0,9}\d{1,2}\.)\s/m;

/** A remark in brackets explains a result that stands outside them. */
function withoutAsides(statement: string): string {
  const outside = statement.replace(/(?<!\\)\([^()]{0,200}\)/g, " ");
  return candidatesIn(outside).length > 0 ? outside : statement;
}

const marks =
  /\\(?:boxed|fbox)\s?\{|####(?=[ \t]*[-\p{Sc}]{0,2}[\d.])|\banswer\b(?: to [^\n.:]{1,60}?)?\**(?: (?:is|would be|will be|should be)\b:?|"?\s?[:=])/giu;

function markedAnswer(text: string): Omit<FinalNumber, "source"> | undefined {
  for (const { 0: mark, index } of Array.from(text.matchAll(marks)).reverse()) {
    const following = after(text, index + mark.length, reach).replace(/^(?:[\s*:]|\\\[|\$\$)+/, "");
    const [statement = ""] = following.split(mark.startsWith("\\") ? /\}(?!\s?[-\d$])|\n/ : sentenceEnd, 1);
    if (/^not\b/i.test(statement)) continue;
    // Four hashes also open a Markdown heading.
    if (mark === "####" && !/^\S+(?: [a-z]+){0,2}\s*$/.test(statement.replace(/.*= /, ""))) continue;
    const [claim = ""] = withoutAsides(statement).split(/\b(?:because|since|as|not|which)\b/, 1);
    const answer = spelledAnswer(claim) ?? candidatesIn(claim)[0];
    if (answer) return answer;
  }
  return undefined;
}

/** Only where the words stand alone: "the answer is one of these" gives no number. */
function spelledAnswer(statement: string): Omit<FinalNumber, "source"> | undefined {
  const number = spelledNumber(statement);
  return number && /^(?: [a-z]+)?[\s*.!,]*$/i.test(statement.slice(number.text.length)) ? number : undefined;
}

/** Bold that is a heading, or that more arithmetic follows, is not the answer. */
function boldAnswer(text: string): Numeral | undefined {
  for (const { 0: span, 1: inside = "", index } of Array.from(
    text.matchAll(/\*\*([^*\n]{1,200})\*\*/g),
  ).reverse()) {
    const end = index + span.length;
    const answer = candidatesIn(withoutAsides(inside)).at(-1);
    if (!answer || inside.endsWith(":") || text[end] === ":") continue;
    return /=\s?\W{0,3}\d/.test(text.slice(end)) ? undefined : answer;
  }
  return undefined;
}

function lastStated(text: string): Numeral | undefined {
  for (const sentence of text.split(sentenceEnd).reverse()) {
    const answer = candidatesIn(withoutAsides(sentence)).at(-1);
    if (answer) return answer;
  }
  return undefined;
}

export function finalNumber(reply: string): FinalNumber | undefined {
  const text = plainMath(reply);
  const marked = markedAnswer(text);
  if (marked) return { ...marked, source: "marked answer" };
  const bold = boldAnswer(text);
  if (bold) return { ...bold, source: "bold answer" };
  const last = lastStated(text) ?? spelledAnswer(text.replace(/^\*+/, ""));
  return last && { ...last, source: "final number" };
}
