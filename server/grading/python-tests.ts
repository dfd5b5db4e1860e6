// A `python` check's tests, and whether a result is the right one.
import { promisify } from "node:util";
import { inflate } from "node:zlib";
import { z } from "zod";
import { Failure, messageOf } from "../failure";
import { type PythonCheck, type TextTest, textTestSchema } from "./expect";
import { isObject } from "./last-object";

const UNPACKED_MEGABYTES = 400;
const pickle = { PROTO: 0x80, FRAME: 0x95, SHORT_STRING: 0x8c, STRING: 0x58 };

/** Takes the one string out of a pickle. Unpickling would run whatever the file asks for. */
function stringIn(bytes: Buffer): string {
  let at = bytes[0] === pickle.PROTO ? 2 : 0;
  if (bytes[at] === pickle.FRAME) at += 9;
  const width = bytes[at] === pickle.SHORT_STRING ? 1 : bytes[at] === pickle.STRING ? 4 : undefined;
  if (width === undefined) throw new Error("they are not a pickled text");
  const start = at + 1 + width;
  return bytes.toString("utf8", start, start + bytes.readUIntLE(at + 1, width));
}

async function unpack(packed: string): Promise<TextTest[]> {
  try {
    const options = { maxOutputLength: UNPACKED_MEGABYTES * 1e6 };
    const bytes = await promisify(inflate)(Buffer.from(packed, "base64"), options);
    return z.array(textTestSchema).parse(JSON.parse(stringIn(bytes)));
  } catch (cause) {
    const isLarge = (cause as NodeJS.ErrnoException).code === "ERR_BUFFER_TOO_LARGE";
    const why = isLarge ? `they unpack to more than the limit of ${UNPACKED_MEGABYTES} MB` : messageOf(cause);
    throw new Failure(`The task's packed tests cannot be read: ${why}. Get the record again.`, {
      cause,
    });
  }
}

/** Both as JSON text; `input` is the list of arguments. */
export async function testsOf({ tests, packedTests }: PythonCheck): Promise<TextTest[]> {
  return [...tests, ...(packedTests ? await unpack(packedTests) : [])].map((test) =>
    "args" in test
      ? { input: JSON.stringify(test.args), output: JSON.stringify(test.returns) }
      : { input: `[${test.input.trim().split("\n").join(", ")}]`, output: test.output },
  );
}

const LONG = "\0long integer";

/** JSON.parse would round an integer of 16 digits or more. */
function parseExactly(json: string): unknown {
  if (!/\d{16}/.test(json)) return JSON.parse(json);
  let inString = false;
  const marked = json.replace(/\\.|"|-?\d[\d.eE+-]*/g, (token) => {
    if (token === '"') inString = !inString;
    return !inString && /^-?\d{16,}$/.test(token) ? JSON.stringify({ [LONG]: token }) : token;
  });
  return JSON.parse(marked, (_, value: unknown) =>
    isObject(value) && typeof value[LONG] === "string" ? BigInt(value[LONG]) : value,
  );
}

const isNumeric = (value: unknown): value is number | bigint | boolean =>
  ["number", "bigint", "boolean"].includes(typeof value);
const isExact = (value: unknown): boolean => typeof value !== "number" || Number.isSafeInteger(value);

/** Floats are equal to six digits. Whole numbers must be the same, however large. */
const isClose = (a: number, b: number): boolean => a === b || Math.abs(a - b) <= 1e-6 * Math.abs(b) + 1e-9;

/** As Python's ==, so True is 1, except that a tuple is a list. */
function same(actual: unknown, expected: unknown): boolean {
  if (isNumeric(actual) && isNumeric(expected)) {
    return isExact(actual) && isExact(expected)
      ? BigInt(actual) === BigInt(expected)
      : isClose(Number(actual), Number(expected));
  }
  if (Array.isArray(actual) && Array.isArray(expected))
    return actual.length === expected.length && expected.every((item, index) => same(actual[index], item));
  if (isObject(actual) && isObject(expected)) {
    const keys = Object.keys(expected);
    return (
      keys.length === Object.keys(actual).length && keys.every((key) => same(actual[key], expected[key]))
    );
  }
  return actual === expected;
}

export function isRightResult(returned: string, { output }: TextTest): boolean {
  let expected: unknown;
  try {
    expected = parseExactly(output);
  } catch (cause) {
    throw new Failure(`A test's output is not JSON: ${messageOf(cause)}. Correct the task.`, { cause });
  }
  try {
    return same(parseExactly(returned), expected);
  } catch {
    return false;
  }
}
