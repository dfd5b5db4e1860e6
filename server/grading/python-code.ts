// Finds the Python in a reply. Which of it is the answer, and which an example, is decided in sandbox/harness.py.
import { correctionAfterFences } from "./corrections";
import { dedent, fencesIn, squeezed } from "./fences";

const definition = /^[ \t]*(?:def \w+ ?[([]|\w+ ?= ?lambda\b)/m;
const statement =
  /^(?:(?:def|class) \w+ ?[([:]|import [\w., ]+(?:#.*)?$|from [\w.]+ import |@[\w.]+|[\w, ]{1,80}(?:\[.{0,80}\]|: [\w[\], ]{1,80})? ?= |(?:for|while|if|try|else|except)\b.*:$|[\w.]+\(.*\)$|[)\]}])/;

/** The lines that begin as statements do, with those indented under them. */
function unfenced(reply: string): string {
  const code: string[] = [];
  let inCode = false;
  let inString = false;
  for (const line of reply.split(/\r?\n/)) {
    if (!inString && /^[^\s#]/.test(line)) inCode = statement.test(line.trimEnd());
    if (!inCode) continue;
    code.push(line);
    if ((line.match(/"""|'''/g) ?? []).length % 2 === 1) inString = !inString;
  }
  return code.join("\n").trim();
}

/** An explanation may quote the start of a function, which must not replace the whole of it. */
function withoutQuotations(blocks: string[]): string[] {
  let latest = "";
  return blocks.filter((code) => {
    if (!definition.test(code)) return true;
    if (!/\b(?:return|lambda)\b/.test(code) && latest.includes(squeezed(code))) return false;
    latest = squeezed(code);
    return true;
  });
}

/** A session at the prompt may follow the code in its block. */
function withoutSession(code: string): string {
  const [before = ""] = code.split(/^>>> /m, 1);
  return definition.test(before) ? before.trim() : code;
}

/** Empty unless the reply defines a function. */
export function pythonBlocks(reply: string): string[] {
  const fenced = fencesIn(reply)
    .filter(({ language }) => /^(?:|py|python\d?)$/.test(language))
    .map(({ code }) => withoutSession(code));
  if (fenced.some((code) => definition.test(code))) {
    const corrected = unfenced(correctionAfterFences(reply));
    return withoutQuotations(definition.test(corrected) ? [...fenced, corrected] : fenced);
  }
  const first = definition.exec(reply);
  if (!first) return [];
  const code = unfenced(reply);
  return [definition.test(code) ? code : unfenced(dedent(reply.slice(first.index)))];
}

export const mainBlock = (blocks: string[]): string | undefined =>
  blocks.findLast((code) => definition.test(code));
