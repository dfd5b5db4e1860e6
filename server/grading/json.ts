import type { Grade } from "./expect";
import { isObject, type JsonObject, lastObject } from "./last-object";
import { fold } from "./text";
import { fail, pass, quote, unanswered } from "./verdict";

/** No leading zeros: the postcode "02134" is not 2134. */
const decimal = /^-?(?:0|[1-9]\d*)(?:\.\d+)?$/;

function sameScalar(a: unknown, b: unknown): boolean {
  if (typeof a !== "string") return typeof b === "string" ? sameScalar(b, a) : a === b;
  if (typeof b === "number") return decimal.test(a.trim()) && Number(a) === b;
  return (typeof b === "string" || typeof b === "boolean") && fold(a) === fold(String(b));
}

function field(object: JsonObject, key: string): unknown {
  if (Object.hasOwn(object, key)) return object[key];
  return Object.entries(object).findLast(([name]) => fold(name) === fold(key))?.[1];
}

function differences(expected: unknown, actual: unknown, path: string): string[] {
  if (actual === undefined) return [`${path} is missing`];
  if (isObject(expected) && isObject(actual)) {
    return Object.entries(expected).flatMap(([key, value]) =>
      differences(value, field(actual, key), path ? `${path}.${key}` : key),
    );
  }
  if (Array.isArray(expected) && Array.isArray(actual) && expected.length === actual.length) {
    return expected.flatMap((value, index) => differences(value, actual[index], `${path}[${index}]`));
  }
  return sameScalar(expected, actual) ? [] : [`${path} is ${quote(actual)}, not ${quote(expected)}`];
}

export function checkJson(expected: JsonObject, reply: string): Grade {
  const object = lastObject(reply);
  if (!object) return unanswered("The reply has no valid JSON object.");
  const wrong = differences(expected, object, "");
  return wrong.length === 0
    ? pass(JSON.stringify(object), "The JSON object has every expected field.")
    : fail(JSON.stringify(object), `In the JSON object, ${wrong.join("; ")}.`);
}
