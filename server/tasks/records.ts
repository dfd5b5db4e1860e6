// Cuts a file into JSON objects, whether they are lines, pretty-printed, or in an array. It does not know
// what a task is.
import { printParseErrorCode, visit } from "jsonc-parser";
import { endOfString, isObject, type JsonObject } from "../grading/last-object";

export const maxRecordLength = 16_000_000;
export const maxDepth = 64;

/** A record's place: `offset` is where `text` starts in the file. */
export interface Span {
  offset: number;
  text: string;
}

export interface Fault {
  offset: number;
  message: string;
}

/** A fault is placed on demand, since that takes a slower parser. */
export type Piece = (Span & { value: JsonObject }) | { fault: () => Fault };

type Extent = { end: number; keys: number } | "open" | "deep";

/** Follows the brackets of the object at `start`, without parsing it. */
function measure(text: string, start: number): Extent {
  const limit = Math.min(text.length, start + maxRecordLength);
  let depth = 0;
  let keys = 0;
  let afterValue = false;
  for (let index = start; index < limit; index++) {
    switch (text[index]) {
      case '"':
        index = endOfString(text, index);
        afterValue = true;
        break;
      case "{":
      case "[":
        if (afterValue) return "open";
        if (++depth > maxDepth) return "deep";
        break;
      case "}":
      case "]":
        if (--depth === 0) return { end: index + 1, keys };
        afterValue = true;
        break;
      case ":":
        keys++;
        afterValue = false;
        break;
      case ",":
        afterValue = false;
    }
  }
  return "open";
}

function countKeys(value: unknown): number {
  if (typeof value !== "object" || value === null) return 0;
  const children = Object.values(value);
  return children.reduce<number>(
    (sum, child) => sum + countKeys(child),
    Array.isArray(value) ? 0 : children.length,
  );
}

function parseObject(text: string): JsonObject | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

const syntaxAdvice: Partial<Record<ReturnType<typeof printParseErrorCode>, string>> = {
  InvalidSymbol:
    'This is not JSON. Put keys and texts in straight double quotes ("), and write true, false and null in lower case.',
  PropertyNameExpected: "A key in double quotes is expected here. Add one, or remove the comma before it.",
  ValueExpected: "A value is expected here. Add one, or remove the comma before it.",
  ColonExpected: "A colon is missing here. Add it after the key.",
  CommaExpected: 'A comma is missing here. Add it, or write \\" for a quote inside a text.',
  CloseBraceExpected: "The task is not closed. Add the missing }.",
  CloseBracketExpected: "The list is not closed. Add the missing ].",
  EndOfFileExpected: "The task has already ended here. Remove this, or the } that closes it too early.",
  InvalidCommentToken: "JSON has no comments. Remove this one.",
  UnexpectedEndOfString:
    'This text is not closed on its line. Add the missing ", and write \\n for a line break.',
  InvalidEscapeCharacter: "This text has an escape that JSON does not know. Write \\\\ for a backslash.",
  InvalidUnicode: "In this text, \\u lacks its four hex digits. Write \\\\ for a backslash.",
  InvalidCharacter: "This text holds a tab or another control character. Write \\t for a tab.",
};

/** The first syntax error or repeated key in a record. */
function findFault({ offset, text }: Span): Fault {
  if (text.length > maxRecordLength) {
    const limit = maxRecordLength.toLocaleString("en");
    return { offset, message: `This task is longer than the limit of ${limit} characters. Shorten it.` };
  }
  let fault: Fault = { offset, message: "This task is not valid JSON. Check its brackets and commas." };
  // The parser recurses, and only a throw stops it.
  const stop = new Error("Found the fault.");
  const found = (at: number, message: string): never => {
    fault = { offset: offset + at, message };
    throw stop;
  };
  const scopes: Set<string>[] = [];
  const enter = (at: number): void => {
    if (scopes.push(new Set()) > maxDepth)
      found(at, `This task nests deeper than the limit of ${maxDepth} levels. Flatten it.`);
  };
  const leave = (): void => void scopes.pop();
  try {
    visit(
      text,
      {
        onObjectBegin: enter,
        onArrayBegin: enter,
        onObjectEnd: leave,
        onArrayEnd: leave,
        onObjectProperty(key, at) {
          if (scopes.at(-1)?.has(key)) found(at, `The key ${JSON.stringify(key)} is given twice. Keep one.`);
          scopes.at(-1)?.add(key);
        },
        onError: (code, at) => found(at, syntaxAdvice[printParseErrorCode(code)] ?? fault.message),
      },
      { disallowComments: true },
    );
  } catch (error) {
    if (error !== stop) throw error;
  }
  return fault;
}

function matchesAt(pattern: RegExp, text: string, index: number): boolean {
  pattern.lastIndex = index;
  return pattern.test(text);
}

const recordBoundary = /[ \t]*(?:,[ \t]*)?(?:[\n{\]]|$)/y;
const arrayOfRecords = /\[\s*(?:[{\]]|$)/y;

/** Where reading goes on after a broken record: at the next `{` that opens a line and is indented no further. */
function nextRecord(text: string, start: number): number {
  const indent = start - text.lastIndexOf("\n", start) - 1;
  const opening = /\n[ \t]*\{/g;
  opening.lastIndex = start;
  for (let match = opening.exec(text); match; match = opening.exec(text)) {
    if (match[0].length - 2 <= indent) return match.index;
  }
  return text.length;
}

function readRecord(text: string, offset: number): { piece: Piece; end: number } {
  const extent = measure(text, offset);
  if (typeof extent === "object" && matchesAt(recordBoundary, text, extent.end)) {
    const span = { offset, text: text.slice(offset, extent.end) };
    const value = parseObject(span.text);
    // JSON.parse keeps the last of two equal keys, which could drop a check unseen.
    if (value && countKeys(value) === extent.keys) return { piece: { ...span, value }, end: extent.end };
    if (value || !span.text.includes("\n"))
      return { piece: { fault: () => findFault(span) }, end: extent.end };
  }
  const end = nextRecord(text, offset);
  return { piece: { fault: () => findFault({ offset, text: text.slice(offset, end).trimEnd() }) }, end };
}

const faultAt = (offset: number, message: string): Piece => ({ fault: () => ({ offset, message }) });

/** `text` has only \n for line ends. */
export function* splitRecords(text: string): Generator<Piece> {
  const significant = /[^\s,]/g;
  let openArray: number | undefined;
  for (let match = significant.exec(text); match; match = significant.exec(text)) {
    const { 0: character, index } = match;
    if (character === "{") {
      const { piece, end } = readRecord(text, index);
      // A broken last record takes the array's closing bracket with it.
      if ("fault" in piece && end === text.length) openArray = undefined;
      significant.lastIndex = end;
      yield piece;
    } else if (openArray === undefined && matchesAt(arrayOfRecords, text, index)) {
      openArray = index;
    } else if (openArray !== undefined && character === "]") {
      openArray = undefined;
    } else {
      const lineEnd = text.indexOf("\n", index);
      significant.lastIndex = lineEnd < 0 ? text.length : lineEnd;
      yield faultAt(
        index,
        'This is not a task. Write a JSON object, such as {"shards": ["…", "…"]}, or remove it.',
      );
    }
  }
  if (openArray !== undefined) {
    yield faultAt(
      openArray,
      "This list of tasks is never closed. Check that the file is whole, and end it with ].",
    );
  }
}
