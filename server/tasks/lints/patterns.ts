// What a regex can match, from its syntax alone: running a stranger's pattern could take for ever.
import { type AST, RegExpParser } from "@eslint-community/regexpp";
import { compilePattern } from "../../grading/pattern";

export interface Flaw {
  message: string;
  mended?: { title: string; source: string };
}

const parser = new RegExpParser();

const isAnchor = (element: AST.Element, kind: "start" | "end"): boolean =>
  element.type === "Assertion" && element.kind === kind;

const alternativesOf = (element: AST.Element): AST.Alternative[] | undefined =>
  element.type === "Group" || element.type === "CapturingGroup" ? element.alternatives : undefined;

/** It matches nothing at all, wherever it is tried. */
function isOptional(element: AST.Element): boolean {
  if (element.type === "Quantifier") return element.min === 0 || isOptional(element.element);
  return alternativesOf(element)?.some(({ elements }) => elements.every(isOptional)) ?? false;
}

/** It takes a character. With `multiline`, one that cannot be a line break. */
function consumes(element: AST.Element, multiline: boolean): boolean {
  if (element.type === "Quantifier") return element.min > 0 && consumes(element.element, multiline);
  if (element.type === "Character") return !multiline || element.value > 13;
  if (element.type === "CharacterSet") return !multiline || element.raw === "\\d" || element.raw === "\\w";
  if (element.type === "CharacterClass") return !multiline;
  const takes = ({ elements }: AST.Alternative) => elements.some((inner) => consumes(inner, multiline));
  return alternativesOf(element)?.every(takes) ?? false;
}

function matchesAnyReply({ elements }: AST.Alternative): boolean {
  const [first, ...others] = elements.filter((element) => !isOptional(element));
  if (!first) return true;
  const isWildcard = /^(?:\.|\\S|\[\\s\\S\])(?:\+\??)?$/.test(first.raw);
  return others.length === 0 && (isWildcard || isAnchor(first, "start") || isAnchor(first, "end"));
}

/** A $ with text after it, or a ^ with text before it. */
function strayAnchor({ elements }: AST.Alternative, multiline: boolean): AST.Element | undefined {
  const takes = (element: AST.Element) => consumes(element, multiline);
  const [first, last] = multiline
    ? [Infinity, -1]
    : [elements.findIndex(takes), elements.findLastIndex(takes)];
  return elements.find((element, index) => {
    const [before, after] = [elements[index - 1], elements[index + 1]];
    if (isAnchor(element, "end")) return index < last || (after !== undefined && takes(after));
    return (
      isAnchor(element, "start") && ((first >= 0 && first < index) || (before !== undefined && takes(before)))
    );
  });
}

function slipIn(source: string): Flaw | undefined {
  if (source.includes("\b"))
    return {
      message: "can never pass: in JSON, \\b is a backspace. Write \\\\b for the edge of a word.",
      mended: { title: "Write \\\\b", source: source.replaceAll("\b", "\\b") },
    };
  const [, inner, flags] = /^\/(.+)\/([gims]*)$/.exec(source) ?? [];
  // "/usr/bin/" is a path, and means its slashes.
  if (inner === undefined || flags === undefined || (flags === "" && /^[\w/.-]+$/.test(inner)))
    return undefined;
  const kept = flags.replaceAll("g", "");
  return {
    message: "looks for its slashes in the reply too. Write the pattern without them.",
    mended: { title: "Remove the slashes", source: kept ? `(?${kept})${inner}` : inner },
  };
}

function analyse(source: string): Flaw | undefined {
  const { multiline } = compilePattern(source);
  const start = /^\(\?[ims]+\)/.exec(source)?.[0].length ?? 0;
  const { alternatives } = parser.parsePattern(source, start, undefined, { unicode: true });
  if (alternatives.some(matchesAnyReply))
    return { message: "can never fail, since it matches every reply. Make some part of it required." };
  const strays = alternatives.map((alternative) => strayAnchor(alternative, multiline));
  const [stray] = strays;
  if (!stray || strays.includes(undefined)) return undefined;
  const meaning = stray.raw === "$" ? "the end" : "the start";
  return {
    message: `can never pass: its ${stray.raw} means ${meaning} of the reply. Escape it to find the sign itself.`,
    mended: {
      title: `Escape the ${stray.raw}`,
      source: `${source.slice(0, stray.start)}\\${source.slice(stray.start)}`,
    },
  };
}

/** The parser recurses, and a pattern this long was not typed. */
const LONGEST = 1000;
const MOST_KEPT = 10_000;
const flaws = new Map<string, Flaw | undefined>();

/** `source` compiles. The message goes on from the name of the check. */
export function flawOf(source: string): Flaw | undefined {
  if (source.length > LONGEST) return undefined;
  if (flaws.size > MOST_KEPT) flaws.clear();
  if (!flaws.has(source)) flaws.set(source, slipIn(source) ?? analyse(source));
  return flaws.get(source);
}
