// What is wrong with some shards, given the prompt that they stand for. It reads English, and asks no model.
import type { Expect } from "../grading/expect";
import { numeralsIn } from "../grading/numerals";
import { fold } from "../grading/text";
import { excerpt, quote } from "../grading/verdict";
import { missingFacts } from "../tasks/facts";
import { indexOfRequest, isCommand, isQuestion, sentencesOf } from "./sentences";

const FEWEST_SHARDS = 3;
export const TOO_FEW = `are fewer than ${FEWEST_SHARDS}`;

/** Of a text's words, the share that a rewording has to keep. */
const SHARE_KEPT = 0.5;

const filler = new Set(
  (
    "the and but for that this these those there then than with from into has have had was were are will " +
    "would should does did she her his him its they them their you your also how what many much please"
  ).split(" "),
);

/** Cut short, so that "bakes" meets "baking". */
const stemsOf = (text: string): string[] =>
  (text.toLowerCase().match(/\p{L}{3,}/gu) ?? [])
    .filter((word) => !filler.has(word))
    .map((word) => word.slice(0, 3));

function isCarried(text: string, stems: Set<string>): boolean {
  const own = stemsOf(text);
  return own.filter((stem) => stems.has(stem)).length >= SHARE_KEPT * own.length;
}

export const missingNumbers = (text: string, shards: string[]): string[] =>
  missingFacts(text, shards).flatMap((fact) => (fact.kind === "number" ? fact.text : []));

/** Also those that the text has more often, as the first 20 of "20 pupils, of whom 20% dance". */
export function lostNumbers(text: string, shards: string[]): string[] {
  const spare = numeralsIn(shards.join("\n")).map(({ value }) => value);
  const told = new Set(spare);
  const unmatched = numeralsIn(text).filter(({ value }) => {
    const match = spare.indexOf(value);
    if (match >= 0) spare.splice(match, 1);
    return match < 0 && told.has(value);
  });
  return [...missingNumbers(text, shards), ...unmatched.map((numeral) => numeral.text)];
}

const calculation = /[\d)] ?[+*×=] ?\(?\p{Sc}?\d/u;
const negation = /\b(?:not|no|never|none|neither|without|except|unless|cannot)\b|n['’]t\b/i;

const listed = (texts: string[]): string => [...new Set(texts)].map(quote).join(", ");

export const lost = (texts: string[]): string[] => (texts.length > 0 ? [`lose ${listed(texts)}`] : []);

function losses(prompt: string, shards: string[]): string[] {
  const told = shards.join("\n");
  const stems = new Set(stemsOf(told));
  const [denial] = negation.test(told) ? [] : (negation.exec(prompt) ?? []);
  return lost([
    ...missingFacts(prompt, shards).map(({ text }) => text),
    ...(denial ? [denial] : []),
    ...sentencesOf(prompt)
      .filter((sentence) => !isCarried(sentence, stems))
      .map(excerpt),
  ]);
}

function inventions(prompt: string, shards: string[]): string[] {
  const stems = new Set(stemsOf(prompt));
  const invented = [
    ...missingFacts(shards.join("\n"), [prompt]).map(({ text }) => text),
    ...shards
      .slice(1)
      .filter((shard) => !isCarried(shard, stems) || (calculation.test(shard) && !calculation.test(prompt))),
  ];
  return invented.length > 0 ? [`add ${listed(invented)}`] : [];
}

function leaks(prompt: string, shards: string[], { number, contains = [] }: Expect = {}): string[] {
  const hasNumber = (text: string) => missingNumbers(String(number), [text]).length === 0;
  const tests = [
    ...(number === undefined ? [] : [hasNumber]),
    ...[contains].flat().map((answer) => (text: string) => fold(text).includes(fold(answer))),
  ];
  return tests.some((tells) => shards.some(tells) && !tells(prompt)) ? ["give the answer away"] : [];
}

/** The intent may leave details out, and may take a name from another sentence. */
function opensWithIntent(prompt: string, [intent = ""]: string[]): boolean {
  const sentences = sentencesOf(prompt);
  const request = sentences[indexOfRequest(sentences)] ?? "";
  const stems = new Set(stemsOf(intent));
  const asked = stemsOf(request);
  const isRelated = asked.length === 0 || asked.some((stem) => stems.has(stem));
  return isRelated && (isQuestion(intent) || !isQuestion(request) || isCommand(intent));
}

/** Each goes on from "The shards". */
export const faultsIn = (prompt: string, shards: string[], expect?: Expect): string[] => [
  ...leaks(prompt, shards, expect),
  ...losses(prompt, shards),
  ...inventions(prompt, shards),
  ...(opensWithIntent(prompt, shards) ? [] : ["do not open with what is asked"]),
  ...(shards.length < FEWEST_SHARDS ? [TOO_FEW] : []),
];
