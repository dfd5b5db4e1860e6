import type { Grade } from "./expect";
import { findPattern } from "./pattern";
import { fail, pass, quote } from "./verdict";

/** Ends in upper case, where ß equals ss and a Greek sigma has one form. */
export const fold = (text: string): string =>
  text.normalize("NFKC").replace(/[‘’]/g, "'").replace(/[“”]/g, '"').trim().toLowerCase().toUpperCase();

const list = (texts: string[]): string => texts.map(quote).join(", ");

export const checkEquals = (expected: string, reply: string): Grade =>
  fold(reply) === fold(expected)
    ? pass(reply, `The reply is ${quote(expected)}.`)
    : fail(reply, `The reply is not ${quote(expected)}.`);

export function checkContains(expected: string | string[], reply: string): Grade {
  const texts = [expected].flat();
  const folded = fold(reply);
  const missing = texts.filter((text) => !folded.includes(fold(text)));
  return missing.length === 0
    ? pass(reply, `The reply contains ${list(texts)}.`)
    : fail(reply, `The reply lacks ${list(missing)}.`);
}

export function checkExcludes(forbidden: string | string[], reply: string): Grade {
  const texts = [forbidden].flat();
  const folded = fold(reply);
  const found = texts.filter((text) => folded.includes(fold(text)));
  return found.length === 0
    ? pass(reply, `The reply avoids ${list(texts)}.`)
    : fail(reply, `The reply contains ${list(found)}, which it must not.`);
}

export function checkRegex(source: string, reply: string): Grade {
  const match = findPattern(source, reply);
  return match === undefined
    ? fail(reply, `The reply does not match /${source}/.`)
    : pass(match || reply, `The reply matches /${source}/.`);
}
