// Says what part each number plays in a worked answer. Every look around one is bounded, so time is linear.
import { type Numeral, numeralsIn } from "./numerals";

export interface Mention extends Numeral {
  /** It ends a calculation. */
  isResult: boolean;
  isOperand: boolean;
  /** It stands in brackets. */
  isAside: boolean;
  /** It sets the scene, as the 4 does in "3360 points over 4 years". */
  isSetting: boolean;
  /** Where the reply last worked this value out, or else first named it. Givens come early, answers late. */
  arrival: number;
  /** The plural noun that it counts, in lower case. */
  unit: string | undefined;
}

const reach = 48;
const bracketReach = 160;

/** "Step 3", or "the 2nd". */
const isLabel = (left: string, right: string): boolean =>
  /\b(?:step|part|case|option|equation|scenario|method|round) #?$/i.test(left.slice(-12)) ||
  /^(?:st|nd|rd|th)\b/.test(right);

const opensItem = (left: string, right: string): boolean =>
  /^[.)]\**[ \t]+\S/.test(right) && /\n[ \t#*(]*$/.test(left);

const afterEquals = /[=≈][\s*]{0,4}(?:about |approximately )?\p{Sc}?$/u;
const beforeOperator = /^%?(?: ?[a-z/]{1,15}){0,2}\)? ?(?:[-+×x*·÷/]|\\times|\\div|\\cdot) ?\(?\p{Sc}?\d/u;
const afterOperator = /\d ?[-+×*·÷] ?\p{Sc}?$/u;
const settingWords =
  /\b(?:in|over|after|for|per|every|each|during|within|across|among|between|out of|all|from|on|first|last|next|those|these|the|his|her|their|than|not|instead of) \p{Sc}?$/iu;

const unitOf = (left: string, right: string): string | undefined =>
  (/^\**(?: [a-z-]{1,15})?? ([a-z]{2,20}[^\Wisu]s)\b/i.exec(right) ??
    /number of ([a-z]+s)(?: [a-z]+){0,3} (?:is|=)(?: [a-z]+)? \**$/i.exec(left))?.[1]?.toLowerCase();

function isInBrackets(text: string, start: number): boolean {
  const left = text.slice(Math.max(0, start - bracketReach), start);
  const bracket = left.lastIndexOf("(");
  return bracket > Math.max(left.lastIndexOf(")"), left.lastIndexOf("\n")) && left[bracket - 1] !== "\\";
}

export function mentionsIn(text: string): Mention[] {
  const mentions: Mention[] = [];
  const arrivals = new Map<number, number>();
  let longestList = 0;
  let latestResult: number | undefined;
  for (const numeral of numeralsIn(text)) {
    const { start, end, value } = numeral;
    const left = start < reach ? `\n${text.slice(0, start)}` : text.slice(start - reach, start);
    const right = text.slice(end, end + reach);
    if (isLabel(left, right)) continue;
    // Lists count up from 1, so a line that opens with "42. Shall I go on?" is not an item.
    if (value >= 1 && value <= longestList + 1 && Number.isInteger(value) && opensItem(left, right)) {
      longestList = Math.max(longestList, value);
      continue;
    }

    const isOperand = beforeOperator.test(right) || afterOperator.test(left.slice(-6));
    const isResult = !isOperand && afterEquals.test(left.slice(-20));
    if (isResult) latestResult = value;
    const arrival = (isResult ? undefined : arrivals.get(value)) ?? start;
    arrivals.set(value, arrival);
    mentions.push({
      text: numeral.text,
      start,
      end,
      value,
      scale: numeral.scale,
      isResult,
      isOperand,
      isAside: isInBrackets(text, start),
      isSetting: value !== latestResult && (settingWords.test(left.slice(-12)) || /^-[a-z]/i.test(right)),
      arrival,
      unit: unitOf(left, right),
    });
  }
  return mentions;
}
