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
const hintedValues = new Set([...hints.values()].flat());

const small = "zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve";
const numberWord = `(?:${small}|(?:thir|four|fif|six|seven|eigh|nine)teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty)`;
const scale = "(?:hundred|thousand|million|billion)";
const forms = [
  String.raw`\d\d?:\d\d\b`,
  String.raw`\d{1,3}(?: \d{3}){1,6}\b(?![,.]\d)`,
  String.raw`(?:\d+(?:,\d{3})*(?:\.\d+)?|(?<![\w.])\.\d+)(?:/\d+)?(?:k\b| (?:${scale}|dozen|cents)\b)?`,
  String.raw`\b(?:(?:twen|thir|for|fif|six|seven|eigh|nine)ty[- ](?:${small})|${numberWord})\b(?: ${scale}\b(?:(?: and)? ${numberWord}(?:-(?:${small}))?\b)?){0,4}`,
  String.raw`\b(?:${[...amounts.keys()].join("|")})\b`,
];
const amount = new RegExp(forms.join("|"), "gi");
const hint = new RegExp(String.raw`\b(?:${[...hints.keys()].join("|")})\b`, "g");

/** Any one of these lists, whole, carries the amount. */
type Readings = number[][];

function interpret(written: string): Readings {
  const parts = (written.match(/\d*\.\d+|\d+(?:,\d{3})*(?:\.\d+)?/g) ?? []).map((part) =>
    Number(part.replaceAll(",", "")),
  );
  const [first, second] = parts;
  if (first === undefined)
    return (amounts.get(written) ?? [spelledNumber(written)?.value ?? NaN]).map((value) => [value]);
  if (written.includes(":"))
    return [first, first % 12 || 12].map((hour) => (second ? [hour, second] : [hour]));
  if (/ \d/.test(written)) return [[Number(written.replaceAll(" ", ""))], parts];
  if (written.endsWith("k")) return [[1000 * first], parts];
  if (written.endsWith("dozen")) return [[12 * first], [...parts, 12]];
  if (written.endsWith("cents")) return [[first / 100], parts];
  const [{ value, scale: times } = { value: first, scale: 1 }] = numeralsIn(written);
  // "3/4" may become "3 out of 4", or "75%".
  return [[value * times], parts, ...(second === undefined ? [] : [[100 * value]])];
}

/** The same few amounts come up in task after task. */
const interpreted = new Map<string, Readings>();
const MOST_KEPT = 50_000;

function readingsOf(written: string): Readings {
  if (interpreted.size > MOST_KEPT) interpreted.clear();
  const readings = interpreted.get(written) ?? interpret(written.toLowerCase());
  interpreted.set(written, readings);
  return readings;
}

/** Whether a text in lower case gives a value, in whatever form. */
function carrierOf(text: string): (value: number) => boolean {
  const values = new Set<number>();
  for (const written of (/[\\¼-¾⅐-⅞０-９]/.test(text) ? plainMath(text) : text).match(amount) ?? [])
    for (const reading of readingsOf(written)) for (const value of reading) values.add(value);
  let hinted: string[] | undefined;
  return (value) =>
    values.has(value) ||
    (hintedValues.has(value) &&
      (hinted ??= text.match(hint) ?? []).some((word) => hints.get(word)?.includes(value)));
}

export const carriesNumber = (text: string, value: number): boolean =>
  carrierOf(text.toLowerCase())(Math.abs(value));

/** As a word of its own, between spaces or plain punctuation. */
function isQuotedIn(told: string, written: string): boolean {
  const start = told.indexOf(written);
  const end = start + written.length;
  return (
    start >= 0 &&
    " \n$".includes(told.charAt(start - 1)) &&
    /^(?:[ \n%]|[.,?](?!\d))/.test(told.slice(end, end + 2))
  );
}

function missingNumbers(text: string, told: string): Fact[] {
  const facts: Fact[] = [];
  let carries: ReturnType<typeof carrierOf> | undefined;
  for (let match = amount.exec(text); match; match = amount.exec(text)) {
    const { 0: written, index: start } = match;
    const lower = written.toLowerCase();
    // "One" is mostly a pronoun, and digits after a letter are part of a name.
    if (lower === "one" || isQuotedIn(told, lower) || /[a-z_^]/i.test(text.charAt(start - 1))) continue;
    const isCarried = (carries ??= carrierOf(told));
    amount.lastIndex = start + written.length;
    if (!readingsOf(written).some((reading) => reading.every(isCarried)))
      facts.push({ kind: "number", text: written, start });
  }
  return facts;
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
