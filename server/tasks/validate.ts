import type { JSONPath } from "jsonc-parser";
import { z } from "zod";
import { isObject, type JsonObject } from "../grading/last-object";
import { nearestKey, renaming, strayKeys, taskKeys } from "./keys";
import type { Finding, QuickFix } from "./problems";
import { keysAt } from "./shapes";
import { type TaskLine, taskLineSchema } from "./task";

const kinds: Record<string, string> = {
  string: "a text in double quotes",
  number: "a number, without quotes",
  array: "a list, in [ ]",
  object: "an object, in { }",
  record: "an object, in { }",
};

/** Messages go on from the name of the value, as the schemas' own do. */
const wording: z.core.$ZodErrorMap = (issue) => {
  if (issue.code === "invalid_value")
    return `must be ${issue.values.map((value) => JSON.stringify(value)).join(" or ")}.`;
  if (issue.code !== "invalid_type") return "is not valid here. Correct it, or remove it.";
  const kind = kinds[issue.expected] ?? issue.expected;
  return issue.input === undefined ? `is missing. Add it as ${kind}.` : `must be ${kind}.`;
};

function unknownKey(holder: JSONPath, key: string): Finding {
  const known = keysAt(holder).map(([name]) => name);
  const meant = nearestKey(key, known);
  const cause = holder.join() === "expect" ? "is not a check" : "does not belong here";
  const path = [...holder, key];
  return {
    severity: "error",
    path,
    onKey: true,
    message: `${JSON.stringify(key)} ${cause}. ${meant ? `Did you mean "${meant}"?` : `Use ${known.join(", ")}.`}`,
    fix: () => (meant ? renaming(path, meant) : { title: "Remove it", edits: [{ type: "remove", path }] }),
  };
}

/** For a value that says the right thing in the wrong form. */
function recasting(path: JSONPath, issue: z.core.$ZodIssue): QuickFix | undefined {
  if (issue.code !== "invalid_type" || typeof issue.input !== "string") return undefined;
  const set = (title: string, json: string): QuickFix => ({ title, edits: [{ type: "set", path, json }] });
  if (issue.expected === "array") return set("Put it in a list", JSON.stringify([issue.input]));
  const isNumber = issue.expected === "number" && /^-?(?:0|[1-9]\d*)(?:\.\d+)?$/.test(issue.input);
  return isNumber ? set("Remove the quotes", issue.input) : undefined;
}

/** Parses `record`, or else adds to `findings` what is wrong with it. */
export function parseRecord<Value>(
  schema: z.ZodType<Value>,
  record: JsonObject,
  findings: Finding[],
): Value | undefined {
  const result = schema.safeParse(record, { error: wording, reportInput: true });
  for (const issue of result.error?.issues ?? []) {
    const path = issue.path.filter((step) => typeof step !== "symbol");
    if (issue.code === "unrecognized_keys")
      for (const key of issue.keys) findings.push(unknownKey(path, key));
    else
      findings.push({
        severity: "error",
        path,
        message: `"${z.core.toDotPath(path)}" ${issue.message}`,
        fix: () => recasting(path, issue),
      });
  }
  return result.data;
}

const without = (object: JsonObject, isAbsent: (key: string, value: unknown) => boolean): JsonObject =>
  Object.keys(object).some((key) => isAbsent(key, object[key]))
    ? Object.fromEntries(Object.entries(object).filter(([key, value]) => !isAbsent(key, value)))
    : object;

/** Tables and data frames export an absent value as null or "". */
export function tidy(record: JsonObject): JsonObject {
  const line = {
    ...without(record, (key, value) => (value === null || value === "") && taskKeys.includes(key)),
  };
  if (isObject(line.expect)) line.expect = without(line.expect, (_, value) => value === null);
  // A larger number has been rounded by now, so it is refused as not being a text.
  if (Number.isSafeInteger(line.id)) line.id = String(line.id);
  return line;
}

const compiledSchema = z.compile(taskLineSchema);

export function validateTask(record: JsonObject, findings: Finding[]): TaskLine | undefined {
  for (const finding of strayKeys(record)) findings.push(finding);
  return parseRecord(compiledSchema, record, findings);
}
