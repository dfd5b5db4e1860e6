import type { Grade } from "./expect";
import { finalNumber } from "./final-number";
import { excerpt, fail, pass, unanswered } from "./verdict";

/** Allows for the rounding of a division or a product, and for nothing else. */
const same = (a: number, b: number): boolean => Math.abs(a - b) <= 2 * Number.EPSILON * Math.abs(b);

export function checkNumber(expected: number, reply: string, turns: string[] = []): Grade {
  const answer = finalNumber(reply, turns.join("\n"));
  if (!answer) return unanswered("The reply gives no number as its answer.");
  const { text, value, scale, source } = answer;
  // "3 million" also answers a question that asks how many millions.
  return same(value * scale, expected) || same(value, expected)
    ? pass(text, `The ${source} is ${excerpt(text)}, as expected.`)
    : fail(text, `The ${source} is ${excerpt(text)}, not ${expected}.`);
}
