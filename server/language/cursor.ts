// Says what is being written at a place in a record, however broken the record is.
import { createScanner, type JSONPath } from "jsonc-parser";
import type { Span } from "../tasks/records";

export interface Cursor {
  /** The key or value that is being typed, with its quotes. It may be empty. */
  word: Span;
  wants: "key" | "value";
  /** Of the value, or of the object that wants a key. */
  path: JSONPath;
  /** The object's other keys, or the list's other texts. */
  siblings: string[];
  /** The next character that is not a space. */
  follower: string;
}

interface Scope {
  /** The index in a list, or the key in an object, which is undefined until its colon. */
  step: string | number | undefined;
  isList: boolean;
  siblings: string[];
}

function* tokensOf(text: string): Generator<Span & { first: string; value: string }> {
  const scanner = createScanner(text, true);
  for (scanner.scan(); scanner.getTokenOffset() < text.length; scanner.scan()) {
    const start = scanner.getTokenOffset();
    yield { start, end: scanner.getPosition(), first: text.charAt(start), value: scanner.getTokenValue() };
  }
}

const isPunctuation = (character: string): boolean => "{}[]:,".includes(character);

function wordAt(line: string, offset: number): Span {
  for (const { start, end, first } of tokensOf(line)) {
    if (start >= offset) break;
    if (end < offset || isPunctuation(first)) continue;
    if (first !== '"') return { start, end };
    // An open quote pairs with the first quote of whatever comes next, which must stay.
    const isClosed =
      end > start + 1 && line[end - 1] === '"' && /^\s*(?:[:,}\]]|$)/.test(line.slice(end, end + 80));
    return { start, end: isClosed ? end : offset };
  }
  return { start: offset, end: offset };
}

/** Undefined where nothing can be written, as between a value and its comma. */
export function cursorAt(text: string, offset: number): Cursor | undefined {
  const lineStart = text.slice(0, offset).lastIndexOf("\n") + 1;
  const [line = ""] = text.slice(lineStart).split(/[\r\n]/, 1);
  const found = wordAt(line, offset - lineStart);
  const word = { start: lineStart + found.start, end: lineStart + found.end };
  const scopes: Scope[] = [];
  let previous = { first: "", value: "" };
  const follow = (part: string) => {
    for (const token of tokensOf(part)) {
      const { first, value } = token;
      const scope = scopes.at(-1);
      if (first === "{" || first === "[")
        scopes.push({ step: first === "[" ? 0 : undefined, isList: first === "[", siblings: [] });
      else if (first === "}" || first === "]") scopes.pop();
      else if (scope && first === ",") scope.step = scope.isList ? Number(scope.step) + 1 : undefined;
      else if (scope && first === ":" && !scope.isList) scope.step = previous.value;
      else if (scope && first === '"' && (scope.isList || scope.step === undefined))
        scope.siblings.push(value);
      previous = token;
    }
  };

  follow(text.slice(0, word.start));
  const scope = scopes.at(-1);
  if (!scope || !"{[:,".includes(previous.first)) return undefined;
  const wants = scope.step === undefined ? "key" : "value";
  const path = scopes.flatMap(({ step }) => step ?? []);
  const rest = text.slice(word.end);
  follow(rest);
  return { word, wants, path, siblings: scope.siblings, follower: rest.trimStart().charAt(0) };
}
