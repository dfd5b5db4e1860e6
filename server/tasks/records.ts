// Cuts a file into JSON objects, whether they are lines, pretty-printed, or in an array. It does not know
// what a task is.
import { printParseErrorCode, visit } from "jsonc-parser";
import { endOfString, isObject, type JsonObject } from "../grading/last-object";
import { plural } from "../units";
import { Lines } from "./lines";

export const maxRecordLength = 16_000_000;
export const maxDepth = 64;
/** Commas and opening brackets. Each value may cost a finding, which is far larger than it. */
const maxValues = 250_000;
const maxRecords = 1_000_000;
/** A file of the wrong kind has one on every line. */
const maxErrors = 50_000;

/** From `start` to just before `end`. */
export interface Span {
  start: number;
  end: number;
}

export type Fault = Span & { message: string };

/** A record, whole or broken, or a line that is none. */
export interface Piece {
  length: number;
  /** How many characters from its start decided where it ends. A change further on leaves it as it is. */
  sight: number;
  /** It is broken, and runs to the end of the file. */
  isUnended?: boolean;
  /** Absent from a broken one. */
  value?: JsonObject;
}

/** Follows the brackets of the object at `start`, without parsing it. It has `keys` only if they close. */
function measure(text: string, start: number): { end: number; keys?: number; isCrowded?: true } {
  const limit = Math.min(text.length, start + maxRecordLength);
  let depth = 0;
  let keys = 0;
  let values = 0;
  let afterValue = false;
  let index = start;
  for (; index < limit; index++) {
    if (values > maxValues) return { end: index, isCrowded: true };
    switch (text[index]) {
      case '"':
        index = endOfString(text, index);
        afterValue = true;
        break;
      case "{":
      case "[":
        if (afterValue || ++depth > maxDepth) return { end: index + 1 };
        values++;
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
        values++;
        afterValue = false;
    }
  }
  return { end: index };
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

/** The first syntax error or repeated key in the text of a broken piece. This takes a slower parser. */
export function findFault(text: string): Fault {
  const whole = (message: string): Fault => ({ start: 0, end: text.length, message });
  if (!text.startsWith("{"))
    return whole('This is not a task. Write a JSON object, such as {"shards": ["…", "…"]}, or remove it.');
  if (text.length > maxRecordLength) {
    return {
      start: 0,
      end: 1,
      message: `This task is longer than the limit of ${plural(maxRecordLength, "character")}. Shorten it.`,
    };
  }
  if (measure(text, 0).isCrowded)
    return {
      start: 0,
      end: 1,
      message: `This task has more than the limit of ${plural(maxValues, "value")}. Shorten it.`,
    };
  let fault = whole("This task is not valid JSON. Check its brackets and commas.");
  // The parser recurses, and only a throw stops it.
  const stop = new Error("Found the fault.");
  const found = (start: number, length: number, message: string): never => {
    fault = { start, end: Math.min(start + length, text.length), message };
    throw stop;
  };
  const scopes: Set<string>[] = [];
  const enter = (at: number): void => {
    if (scopes.push(new Set()) > maxDepth)
      found(at, 1, `This task nests deeper than the limit of ${maxDepth} levels. Flatten it.`);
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
        onObjectProperty(key, at, length) {
          if (scopes.at(-1)?.has(key))
            found(at, length, `The key ${JSON.stringify(key)} is given twice. Keep one.`);
          scopes.at(-1)?.add(key);
        },
        onError: (code, at, length) =>
          found(at, length, syntaxAdvice[printParseErrorCode(code)] ?? fault.message),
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

const gap = /[ \t]*(?:,[ \t]*)?/y;
const arrayOfRecords = /\[\s*(?:[{\]]|$)/y;

/** Where reading goes on after a broken record: at the next `{` that opens a line and is indented no further. */
function nextRecord(text: string, start: number): number {
  const indent = start - text.lastIndexOf("\n", start) - 1;
  const opening = /\n[ \t]*\{/g;
  opening.lastIndex = start;
  for (let match = opening.exec(text); match; match = opening.exec(text)) {
    if (match[0].length - 2 <= indent) return opening.lastIndex - 1;
  }
  return text.length;
}

function readRecord(text: string, start: number): Piece {
  const { end, keys } = measure(text, start);
  const follower = matchesAt(gap, text, end) ? gap.lastIndex : end;
  if (keys !== undefined && "\r\n{]".includes(text.charAt(follower))) {
    const json = text.slice(start, end);
    const value = parseObject(json);
    const sight = follower + 1 - start;
    // JSON.parse keeps the last of two equal keys, which could drop a check unseen.
    if (value && countKeys(value) === keys) return { length: json.length, sight, value };
    if (value || !json.includes("\n")) return { length: json.length, sight };
  }
  const next = nextRecord(text, start);
  return {
    length: text.slice(start, next).trimEnd().length,
    sight: Math.max(follower, next) + 1 - start,
    isUnended: next === text.length,
  };
}

function readStrayLine(text: string, start: number): Piece {
  const lineEnd = text.indexOf("\n", start);
  const line = text.slice(start, lineEnd < 0 ? undefined : lineEnd);
  return { length: line.trimEnd().length, sight: line.length + 1 };
}

const stopAt = (start: number, limit: string, remedy: string): Fault => ({
  start,
  end: start + 1,
  message: `Reading stopped here, at the limit of ${limit}. ${remedy}`,
});

/**
 * Hands `take` each piece's place in turn, with the means to read it; `take` may know it already, and answers
 * it. Lines end in \n or \r\n. Returns a fault of the whole file: a limit that it passes, or an
 * array that is left open.
 */
export function splitRecords(
  text: string,
  take: (
    offset: number,
    read: (text: string, offset: number) => Piece,
  ) => Omit<Piece, "value"> & { errors: number },
): Fault | undefined {
  const significant = /[^\s,]/g;
  let openArray: number | undefined;
  const counts = { records: 0, errors: 0 };
  while (significant.test(text)) {
    const index = significant.lastIndex - 1;
    const character = text[index];
    if (openArray === undefined && character === "[" && matchesAt(arrayOfRecords, text, index)) {
      openArray = index;
    } else if (openArray !== undefined && character === "]") {
      openArray = undefined;
    } else {
      if (++counts.records > maxRecords)
        return stopAt(index, plural(maxRecords, "record"), "Split the file.");
      if (counts.errors >= maxErrors)
        return stopAt(index, plural(maxErrors, "error"), "Check that this is the right file.");
      const { length, isUnended, errors } = take(index, character === "{" ? readRecord : readStrayLine);
      counts.errors += errors;
      // A broken last record takes the array's closing bracket with it.
      if (isUnended) openArray = undefined;
      significant.lastIndex = index + length;
    }
  }
  if (openArray === undefined) return undefined;
  const message = "This list of tasks is never closed. Check that the file is whole, and end it with ].";
  return { start: openArray, end: openArray + 1, message };
}

/** Whether `json` is one record that is not broken, and no more. */
export function isRecord(json: string): boolean {
  const { value, length } = readRecord(json, 0);
  return value !== undefined && length === json.length;
}

/** For files of other objects than tasks. Lines count from 1. */
export function objectsIn(text: string): ({ line: number } & ({ value: JsonObject } | { fault: string }))[] {
  const lines = new Lines(text);
  const lineAt = (offset: number) => lines.positionAt(offset).line + 1;
  const objects: ReturnType<typeof objectsIn> = [];
  const fileFault = splitRecords(text, (offset, read) => {
    const piece = read(text, offset);
    if (piece.value) objects.push({ line: lineAt(offset), value: piece.value });
    else {
      const { start, message } = findFault(text.slice(offset, offset + piece.length));
      objects.push({ line: lineAt(offset + start), fault: message });
    }
    return { ...piece, errors: piece.value ? 0 : 1 };
  });
  if (fileFault) objects.push({ line: lineAt(fileFault.start), fault: fileFault.message });
  return objects;
}
