// Finds the numbers and names of a text that some shards lack. It knows English, and no task.
import { numeralsIn, plainMath, spelledNumber } from "../grading/numerals";

export interface Fact {
  kind: "number" | "name";
  /** As the text writes it, from `start`. */
  text: string;
  start: number;
}

/** Words that state an amount, with the values that mean the same in a rewording. */
const amounts = new Map(
  Object.entries({
    "half halves halved": [0.5, 50],
    "twice double doubles doubled": [2],
    "thrice triple triples tripled": [3],
    "quadruple quadruples quadrupled": [4],
    "dozen dozens": [12],
  }).flatMap(([words, values]) => words.split(" ").map((word) => [word, values] as const)),
);

/** Words that can stand for a number, but are too often something else to be missed. */
const hints = new Map([
  ..."first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
    .split(" ")
    .flatMap((word, index) =>
      [word, `${word}s`].map((form) => [form, [index + 1, 1 / (index + 1)]] as const),
    ),
  ...Object.entries({
    "a an each every per single once": [1],
    "both pair couple": [2],
    "no none": [0],
    "quarter quarters": [0.25, 4, 25],
    hundred: [100],
    thousand: [1000],
  }).flatMap(([words, values]) => words.split(" ").map((word) => [word, values] as const)),
]);

const word = /[\p{L}\p{M}]+/gu;

interface Amount {
  text: string;
  start: number;
  /** Any one of these lists, whole, carries the amount. */
  readings: number[][];
}

const digitRuns = (text: string): number[] =>
  Array.from(text.matchAll(/\d+(?:,\d{3})*(?:\.\d+)?/g), ([run]) => Number(run.replaceAll(",", "")));

function amountsIn(text: string): Amount[] {
  const found: Amount[] = numeralsIn(text).map(({ text: written, start, value, scale }) => ({
    text: written,
    start,
    // A sign may be put in words, and "2/3" may become "2 out of 3".
    readings: [[Math.abs(value) * scale], digitRuns(written)],
  }));
  let end = 0;
  for (const { 0: written, index: start } of text.matchAll(word)) {
    if (start < end) continue;
    const spelled = spelledNumber(text.slice(start, start + 200));
    const values = spelled ? [spelled.value] : amounts.get(written.toLowerCase());
    if (!values) continue;
    end = start + (spelled?.text ?? written).length;
    found.push({ text: text.slice(start, end), start, readings: values.map((value) => [value]) });
  }
  return found;
}

const rounded = (value: number): number => Number(value.toPrecision(12));

function valuesIn(text: string): Set<number> {
  const plain = plainMath(text);
  return new Set(
    [
      ...amountsIn(plain).flatMap(({ readings }) => readings.flat()),
      ...digitRuns(plain),
      ...(plain.toLowerCase().match(word) ?? []).flatMap((found) => hints.get(found) ?? []),
    ].map(rounded),
  );
}

function missingNumbers(text: string, told: string): Fact[] {
  const values = valuesIn(told);
  return amountsIn(text)
    .filter(({ text: written }) => !/^one$/i.test(written))
    .filter(({ readings }) => !readings.some((all) => all.every((value) => values.has(rounded(value)))))
    .map(({ text: written, start }) => ({ kind: "number", text: written, start }));
}

/** A capitalised word inside a sentence. */
const name = /(?<=[\p{Ll}\d,] )\p{Lu}\p{Ll}{2,}/gu;

function missingNames(text: string, told: string): Fact[] {
  const lower = told.toLowerCase();
  return Array.from(text.matchAll(name))
    .filter(([written]) => !lower.includes(written.toLowerCase().replace(/s$/, "")))
    .map(({ 0: written, index: start }) => ({ kind: "name", text: written, start }));
}

/** Each once, in the text's order. "3" carries "three", and "two times" carries "twice". */
export function missingFacts(text: string, shards: string[]): Fact[] {
  const told = shards.join("\n");
  const seen = new Set<string>();
  return [...missingNumbers(text, told), ...missingNames(text, told)]
    .sort((a, b) => a.start - b.start)
    .filter((fact) => !seen.has(fact.text) && seen.add(fact.text));
}
