// BLEU with sacreBLEU's defaults: mixed case, the 13a tokeniser, four orders and exponential smoothing.
import type { Grade } from "./expect";
import { excerpt } from "./verdict";

const ORDERS = 4;

/** Python's idea of white space, which differs from JavaScript's in a few control characters. */
// eslint-disable-next-line no-control-regex
const space = /[\p{White_Space}\x1c-\x1f]/u;
const endSpace = new RegExp(`(?<!${space.source})${space.source}+$`, "u");

const tokensOf = (text: string): string[] =>
  ` ${text.replace(endSpace, "")} `
    .replaceAll("<skipped>", "")
    .replaceAll("-\n", "")
    .replaceAll("&quot;", '"')
    .replaceAll("&amp;", "&")
    .replaceAll("&lt;", "<")
    .replaceAll("&gt;", ">")
    .replace(/[!-&(-+/:-@[-`{-~]/g, " $& ")
    .replace(/(\D)([.,])/g, "$1 $2 ")
    .replace(/([.,])(\D)/g, " $1 $2")
    .replace(/(\d)-/g, "$1 - ")
    .split(space)
    .filter(Boolean);

function countGrams(tokens: string[], order: number): Map<string, number> {
  const counts = new Map<string, number>();
  for (let start = 0; start + order <= tokens.length; start++) {
    const gram = tokens.slice(start, start + order).join(" ");
    counts.set(gram, (counts.get(gram) ?? 0) + 1);
  }
  return counts;
}

/** Each n-gram counts as often as the reference that has most of it. */
function matchesOf(tokens: string[], references: string[][], order: number): number {
  const available = references.map((reference) => countGrams(reference, order));
  let matches = 0;
  for (const [gram, count] of countGrams(tokens, order))
    matches += Math.min(count, Math.max(...available.map((counts) => counts.get(gram) ?? 0)));
  return matches;
}

/** From 0 to 1. As in `sacrebleu.corpus_bleu`, a text of fewer than four tokens scores 0. */
export function bleu(text: string, referenceTexts: string[]): number {
  const tokens = tokensOf(text);
  const references = referenceTexts.map(tokensOf);
  if (tokens.length < ORDERS) return 0;
  let logSum = 0;
  let smoothed = 1;
  for (let order = 1; order <= ORDERS; order++) {
    const matches = matchesOf(tokens, references, order);
    if (matches === 0 && order === 1) return 0;
    if (matches === 0) smoothed /= 2;
    logSum += Math.log((matches || smoothed) / (tokens.length - order + 1));
  }
  const [closest = 0] = references
    .map(({ length }) => length)
    .sort((a, b) => Math.abs(a - tokens.length) - Math.abs(b - tokens.length) || a - b);
  return Math.exp(logSum / ORDERS + Math.min(0, 1 - closest / tokens.length));
}

export function checkBleu(references: string[], reply: string): Grade {
  const score = bleu(reply, references);
  return { score, answer: excerpt(reply), reason: `Its BLEU is ${(100 * score).toFixed(2)} of 100.` };
}
