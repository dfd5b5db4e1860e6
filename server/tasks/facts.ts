// Finds the numbers and names of a text that some shards lack. It knows English, and no task.
import { numeralsIn, plainMath, spelledNumber } from "../grading/numerals";

export interface Fact {
  kind: "number" | "name";
  /** As the text writes it, from `start`. */
  text: string;
  start: number;
}

const byWord = (table: Record<string, number[]>) =>
  Object.entries(table).flatMap(([words, values]) => words.split(" ").map((word) => [word, values] as const));

/** Words that state an amount, with the values that mean the same in a rewording. */
const amounts = new Map(
  byWord({
    "half halves halved": [0.5, 50],
    "twice double doubles doubled": [2],
    "thrice triple triples tripled": [3],
    "quadruple quadruples quadrupled": [4],
    "dozen dozens": [12],
  }),
);

/** Words that can stand for a number, but are too often something else to be missed. */
const hints = new Map([
  ..."first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
    .split(" ")
    .flatMap((word, index) => byWord({ [`${word} ${word}s`]: [index + 1, 1 / (index + 1)] })),
  ...byWord({
    "a an each every per single once": [1],
    "both pair couple": [2],
    "no none": [0],
    "quarter quarters": [0.25, 4, 25],
    hundred: [100],
    thousand: [1000],
  }),
]);

const numberWords = String.raw`\b(?:zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|(?:thir|four|fif|six|seven|eigh|nine)teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|${[...amounts.keys()].join("|")})\b`;
const amountWord = new RegExp(numberWords, "gi");
const hintWord = new RegExp(String.raw`\b(?:${[...hints.keys()].join("|")})\b`, "g");
const digitRun = /\d+(?:,\d{3})*(?:\.\d+)?/g;

interface Amount {
  text: string;
  start: number;
  /** Any one of these lists, whole, carries the amount. */
  readings: number[][];
}

const digitRuns = (text: string): number[] => (text.match(digitRun) ?? []).map((run) => Number(run.replaceAll(",", "")));

function amountsIn(text: string): Amount[] {
  const found: Amount[] = numeralsIn(text).map(({ text: written, start, value, scale }) => ({
    text: written,
    start,
    // A sign may be put in words, and "2/3" may become "2 out of 3".
    readings: [[Math.abs(value) * scale], digitRuns(written)],
  }));
  let end = 0;
  for (const { 0: word, index: start } of text.matchAll(amountWord)) {
    if (start < end) continue;
    const spelled = spelledNumber(text.slice(start, start + 200));
    const values = spelled ? [spelled.value] : (amounts.get(word.toLowerCase()) ?? []);
    end = start + (spelled?.text ?? word).length;
    found.push({ text: text.slice(start, end), start, readings: values.map((value) => [value]) });
  }
  return found;
}

/** Whether the text gives a value, in whatever form. */
function carrierOf(text: string): (value: number) => boolean {
  const plain = /[^ -[\]-~\n]/.test(text) ? plainMath(text) : text;
  const values = new Set(digitRuns(plain));
  for (const { readings } of amountsIn(plain)) for (const value of readings.flat()) values.add(value);
  for (const word of plain.toLowerCase().match(hintWord) ?? []) for (const value of hints.get(word) ?? []) values.add(value);
  return (value) => values.has(value);
}

export const carriesNumber = (text: string, value: number): boolean => carrierOf(text)(Math.abs(value));

const numberToken = new RegExp(String.raw`\d(?:[\d,./]*\d)?|${numberWords}(?:[- ]${numberWords})*`, "g");

function missingNumbers(text: string, told: string): Fact[] {
  // Most shards keep every number as it was written, which takes far less work to see.
  const written = text.toLowerCase().match(numberToken);
  if (!written) return [];
  const kept = new Set(told.match(numberToken));
  if (written.every((token) => token === "one" || kept.has(token))) return [];

  const carries = carrierOf(told);
  return amountsIn(text)
    .filter(({ text: found, readings }) => !/^one$/i.test(found) && !readings.some((all) => all.every(carries)))
    .map(({ text: found, start }) => ({ kind: "number", text: found, start }));
}

/** A capitalised word inside a sentence. */
const name = /[a-zß-ÿ\d,] ([A-ZÀ-Þ][a-zß-ÿĀ-ž]{2,})/g;

function missingNames(text: string, told: string): Fact[] {
  const facts: Fact[] = [];
  for (let match = name.exec(text); match; match = name.exec(text)) {
    const found = match[1] ?? "";
    name.lastIndex--;
    if (!told.includes(found.toLowerCase().replace(/s$/, "")))
      facts.push({ kind: "name", text: found, start: match.index + 2 });
  }
  return facts;
}

/** Each once, in the text's order. "3" carries "three", and "two times" carries "twice". */
export function missingFacts(text: string, shards: string[]): Fact[] {
  const told = shards.join("\n").toLowerCase();
  const facts = [...missingNumbers(text, told), ...missingNames(text, told)];
  if (facts.length < 2) return facts;
  const seen = new Set<string>();
  return facts.sort((a, b) => a.start - b.start).filter((fact) => !seen.has(fact.text) && seen.add(fact.text));
}
