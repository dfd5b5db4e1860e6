// Finds the numbers in a text, however they are written. It does not know which one is the answer.

export interface Numeral {
  text: string;
  start: number;
  end: number;
  value: number;
  /** Of a word that follows, as in "1.5 million"; otherwise 1. */
  scale: number;
}

/** Rewrites LaTeX and typography as plain digits and signs. */
export const plainMath = (text: string): string =>
  text
    .replace(/\^\{?[-\d]{1,3}\}?|[²³]/g, (power) => `^${power.replace(/[\^{}]/g, "")}`)
    .replace(/(\d)([¼-¾⅐-⅞])/g, "$1 $2")
    .replace(/(?<=\d)[\u2009\u202f](?=\d{3}(?!\d))/g, ",")
    .normalize("NFKC")
    .replace(/\u2044/g, "/")
    .replace(/\u2212/g, "-")
    .replace(/(?<=\d)(?:\{,\}|,\\!|\\,)(?=\d{3})/g, ",")
    .replace(
      /(\d?)\\[dt]?frac\{(-?[\d.,]{1,20})\}\{([\d.,]{1,20})\}/g,
      (_, whole: string, top: string, bottom: string) => `${whole && `${whole} `}${top}/${bottom}`,
    )
    .replace(/\\([$%])/g, "$1");

const scales: Record<string, number> = {
  hundred: 100,
  thousand: 1e3,
  million: 1e6,
  billion: 1e9,
  trillion: 1e12,
};

const digits = String.raw`(?:[1-9]\d{0,2}(?:,\d{3}){1,9}(?!\d)|\d+)(?:\.\d+)?|(?<!\.)\.\d+`;
const numeral = new RegExp(
  // A dash after a digit is a range or a subtraction; digits after a letter or a ^ are a name or a power.
  String.raw`(?:(?<![\w)%-])(?<minus>[-–])\p{Sc}?|(?<![\d_^]|\^-|[a-z](?<!usd|eur|gbp|rs|\dx)))` +
    String.raw`(?:(?<whole>\d{1,9}) (?=\d{1,2}/\d))?(?<top>${digits})(?<exponent>e[-+]?\d{1,3}\b)?` +
    String.raw`(?:/(?<bottom>${digits}))?(?: (?<scale>${Object.keys(scales).join("|")})\b)?`,
  "giu",
);

const toNumber = (text: string): number => Number(text.replaceAll(",", ""));

export function numeralsIn(text: string): Numeral[] {
  return Array.from(text.matchAll(numeral), ({ 0: found, index, groups = {} }) => {
    const { minus, whole = "0", top = "", exponent = "", bottom = "1", scale = "" } = groups;
    const size = Number(whole) + toNumber(top + exponent) / toNumber(bottom);
    return {
      text: found,
      start: index,
      end: index + found.length,
      value: minus ? -size : size,
      scale: scales[scale.toLowerCase()] ?? 1,
    };
  });
}

const small = (
  "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen " +
  "seventeen eighteen nineteen"
).split(" ");
const tens = "twenty thirty forty fifty sixty seventy eighty ninety".split(" ");
const wordValues = new Map([
  ...small.map((word, index) => [word, index] as const),
  ...tens.map((word, index) => [word, 20 + 10 * index] as const),
]);
const belowHundred = `(?:${tens.join("|")})(?:[- ](?:${small.slice(1, 10).join("|")}))?|${small.join("|")}`;
const spelled = new RegExp(
  String.raw`^(?:${belowHundred})\b(?: (?:${Object.keys(scales).join("|")})\b(?:(?: and)? (?:${belowHundred})\b)?){0,6}`,
  "i",
);

/** The whole number that is spelled out in English at the start of `text`. */
export function spelledNumber(text: string): Pick<Numeral, "text" | "value" | "scale"> | undefined {
  const [found] = spelled.exec(text) ?? [];
  if (found === undefined) return undefined;
  let total = 0;
  let group = 0;
  for (const word of found.toLowerCase().split(/[- ]/)) {
    const scale = scales[word];
    if (scale === undefined) group += wordValues.get(word) ?? 0;
    else if (scale === 100) group *= scale;
    else [total, group] = [total + group * scale, 0];
  }
  return { text: found, value: total + group, scale: 1 };
}
