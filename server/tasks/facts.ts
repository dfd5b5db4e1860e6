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
    "quintuple quintuples quintupled": [5],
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

const digitRuns = (text: string): number[] =>
  (text.match(digitRun) ?? []).map((run) => Number(run.replaceAll(",", "")));

/** Forms that are one amount though they hold several numbers, or a letter. */
const compound =
  /\b(?<![\d][.,/])(?:(?<hour>\d\d?):(?<minute>\d\d)\b|(?<spaced>\d{1,3}(?: \d{3})+)\b(?![,.]?\d)|(?<kilo>\d+(?:\.\d+)?)k\b|(?<dozens>\d+) dozen\b|(?<cents>\d\d?) cents\b)/gi;

function compoundReadings({
  hour,
  minute,
  spaced,
  kilo,
  dozens,
  cents,
}: Record<string, string | undefined>): number[][] {
  if (spaced) return [[Number(spaced.replaceAll(" ", ""))], digitRuns(spaced)];
  if (kilo) return [[1000 * Number(kilo)], [Number(kilo)]];
  if (dozens) return [[12 * Number(dozens)], [Number(dozens), 12]];
  if (cents) return [[Number(cents) / 100], [Number(cents)]];
  const minutes = Number(minute) === 0 ? [] : [Number(minute)];
  return [Number(hour), Number(hour) % 12 || 12].map((hours) => [hours, ...minutes]);
}

function amountsIn(written: string): Amount[] {
  const found: Amount[] = [];
  const text = written.replace(compound, (whole: string, ...rest: unknown[]) => {
    const readings = compoundReadings(rest.at(-1) as Record<string, string | undefined>);
    found.push({ text: whole, start: rest.at(-3) as number, readings });
    return " ".repeat(whole.length);
  });
  for (const { text: numeral, start, value, scale } of numeralsIn(text)) {
    // A sign may be put in words, and "3/4" may become "3 out of 4" or "75%".
    const size = Math.abs(value) * scale;
    found.push({
      text: numeral,
      start,
      readings: [[size], digitRuns(numeral), ...(numeral.includes("/") ? [[100 * size]] : [])],
    });
  }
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
  for (const word of plain.toLowerCase().match(hintWord) ?? [])
    for (const value of hints.get(word) ?? []) values.add(value);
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
    .filter(
      ({ text: found, readings }) => !/^one$/i.test(found) && !readings.some((all) => all.every(carries)),
    )
    .map(({ text: found, start }) => ({ kind: "number", text: found, start }));
}

/** Capitalised words inside a sentence. */
const name = /[a-zß-ÿ\d,] ((?:[A-ZÀ-Þ][a-zß-ÿĀ-ž]+ )*[A-ZÀ-Þ][a-zß-ÿĀ-ž]{2,})/g;
/** These take a capital where a sentence was run on. */
const opener = /^(?:Also|And|But|For|How|Now|Please|The|Then|What|When|Where|Which|Who|Why|You)$/;

function missingNames(text: string, told: string): Fact[] {
  const isTold = (word: string) => word.length > 2 && told.includes(word.toLowerCase().replace(/s$/, ""));
  const facts: Fact[] = [];
  for (let match = name.exec(text); match; match = name.exec(text)) {
    const found = match[1] ?? "";
    // "New York" is not "New Delhi", but "Ann" will do for "Ann Lee".
    const words = found.split(" ").filter((word) => word !== "New");
    if (!opener.test(found) && !words.some(isTold))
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
  return facts
    .sort((a, b) => a.start - b.start)
    .filter((fact) => !seen.has(fact.text) && seen.add(fact.text));
}
