// Turns a known answer into a check.
import { Failure } from "../failure";
import type { Expect } from "../grading/expect";
import { isObject } from "../grading/last-object";
import { spelledNumber } from "../grading/numerals";
import type { QuestionColumns } from "../protocol";

/** `unknown` is for a file whose numbers may be written either way. */
export type Decimal = NonNullable<QuestionColumns["decimal"]> | "unknown";

/** A longer answer is a model answer, which no reply repeats word for word. */
const MOST_WORDS_TO_MATCH = 6;

const absent = /^(?:|-|n\/a|null|nan)$/i;
const spreadsheetError = /^#(?:N\/A|#{2,}|[A-Z/0]+[!?])$/;

/** A number with its sign, wherever an account puts it, and its currency or unit. */
const dressed =
  /^([-−+(]?)(?:\p{Sc}\s?)?(-?)([\d.,'’\s]*\d\.?)([eE][-+]?\d+)?(?:\s?(?:%|\p{Sc})| (\p{Ll}{2,}))?([-)]?)$/u;
const notations = {
  point: /^(?:0|[1-9]\d*|[1-9]\d{0,2}(?:[,'’\s]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})?(?:\.\d+)?$/,
  comma: /^(?:0|[1-9]\d*|[1-9]\d{0,2}(?:[.'’\s]\d{3})+)(?:,\d+)?$/,
};

/** A word that may change the number before it, or be what it counts: 3 quarters are 0.75, or three coins. */
const changesValue = new RegExp(
  String.raw` (?:hal(?:f|ves)|(?:third|quarter|(?:four|fif|six|seven|eigh|nin|ten|eleven|twelf|\w+teen|\w+tie)th|` +
    String.raw`(?:hundred|thousand|\w+illion)(?:th)?|dozen|lakh|crore)s?|score|gross|grand|bn|mn|squared|cubed|factorial|pi)$`,
);

/** "Million" is no unit. */
const zerosOf = (word: string): number => Math.log10(spelledNumber(`one ${word}`)?.value ?? 1);

/** The value of a number with a decimal point, and with a decimal comma, where it can be read so. */
function readings(text: string): { point?: number; comma?: number } {
  const narrow = text.replace(/[！-～]/g, (wide) => wide.normalize("NFKC"));
  const [, sign = "", innerSign = "", written, exponent = "", unit = "", lastSign = ""] =
    dressed.exec(narrow) ?? [];
  if (written === undefined) return {};
  const digits = written.replace(/\.$/, "");
  const minus = /[-−(]/.test(sign + innerSign + lastSign) ? "-" : "";
  const zeros = zerosOf(unit);
  const read = (notation: RegExp, plain: string) => {
    const value = notation.test(digits)
      ? Number(`${minus}${plain}e${Number(exponent.slice(1)) + zeros}`)
      : NaN;
    // A longer number would be rounded, and is matched as a text.
    return Math.abs(value) <= Number.MAX_SAFE_INTEGER ? value : undefined;
  };
  return {
    point: read(notations.point, digits.replace(/[^\d.]/g, "")),
    comma: read(notations.comma, digits.replace(/[^\d,]/g, "").replace(",", ".")),
  };
}

/** A worked solution marks its result, as GSM8K and MATH do. */
function finalPart(answer: string): string {
  const marked = /(?:^|\s)####\s*([^#\s].*)$/.exec(answer) ?? /\\boxed\{([^{}]+)\}[^{}]*$/.exec(answer);
  return (marked?.[1] ?? answer).trim();
}

/** The decimal mark that some answers leave no doubt about, unless others contradict them. */
export function decimalOf(answers: unknown[]): Decimal | undefined {
  const marks = new Set<Decimal>();
  for (const answer of answers) {
    const { point, comma } = typeof answer === "string" ? readings(finalPart(answer.trim())) : {};
    if ((point === undefined) !== (comma === undefined)) marks.add(point === undefined ? "comma" : "point");
  }
  return marks.size > 1 ? "unknown" : [...marks][0];
}

/** Why a text that looks like a number may mean another one. */
function doubtAbout(text: string): string | undefined {
  const isMoneyOwed = /^\(.*\p{Sc}.*\)$/u.test(text);
  if (/[()（）]/.test(text) && !isMoneyOwed) return "brackets may mark a negative number, or a choice";
  const word = changesValue.exec(text)?.[0].trim();
  if (word && !zerosOf(word)) return `"${word}" may be part of the number, or what it counts`;
  return undefined;
}

function numberOf(text: string, decimal: Decimal): number | undefined {
  const { point, comma } = readings(text);
  const doubt = (point ?? comma) !== undefined && doubtAbout(text);
  if (doubt)
    throw new Failure(
      `Cannot tell which number the answer ${text} is: ${doubt}. Write it as a plain number.`,
    );
  if (point === undefined || comma === undefined || point === comma) return point ?? comma;
  if (decimal !== "unknown") return decimal === "point" ? point : comma;
  throw new Failure(
    `The answer ${text} may be ${point} or ${comma}. Write it so that it cannot be misread, or pass ` +
      "--decimal point or --decimal comma.",
  );
}

/** Whole words only: "no" is also in "know", and the choice "A" differs from the article. */
function mentioning(texts: string[]): Expect {
  const [only = ""] = texts;
  if (texts.length === 1 && only.length > 4) return { contains: only };
  const anyCase = texts.some((text) => text.length > 1) ? "(?i)" : "";
  const choices = texts.map((text) => text.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&")).join("|");
  return { regex: `${anyCase}(?<!\\w)(?:${choices})(?!\\w)` };
}

function textCheck(answer: string, decimal: Decimal): Expect | undefined {
  if (absent.test(answer)) return undefined;
  if (spreadsheetError.test(answer))
    throw new Failure(`The answer is the spreadsheet's error ${answer}. Correct that cell, or empty it.`);
  const text = finalPart(answer);
  const number = numberOf(text, decimal);
  if (number !== undefined) return { number };
  if (text.split(/\s+/).length <= MOST_WORDS_TO_MATCH)
    return mentioning([text.replace(/(?<=\p{L})\.$/u, "")]);
  return { rubric: `The reply agrees with this answer: ${text}` };
}

const isText = (value: unknown): value is string => typeof value === "string" && value.trim() !== "";

/** A list holds answers of which any will do. Undefined where there is no answer. */
export function checkFor(answer: unknown, decimal: Decimal = "point"): Expect | undefined {
  if (answer === undefined || answer === null) return undefined;
  if (typeof answer === "string") return textCheck(answer.trim(), decimal);
  if (typeof answer === "boolean") return mentioning(answer ? ["yes", "true"] : ["no", "false"]);
  if (typeof answer === "number" && Math.abs(answer) <= Number.MAX_SAFE_INTEGER) return { number: answer };
  if (isObject(answer)) return { json: answer };
  if (Array.isArray(answer) && answer.length <= 1) return checkFor(answer[0], decimal);
  if (Array.isArray(answer) && answer.every(isText)) return mentioning(answer.map((text) => text.trim()));
  throw new Failure("The answer cannot be read exactly. Write it as one text, in double quotes.");
}
