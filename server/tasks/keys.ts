// Notices keys that were meant as others. Unknown keys are kept, so a slip would otherwise drop a check unseen.
import { distance } from "fastest-levenshtein";
import type { JSONPath } from "jsonc-parser";
import { expectSchema } from "../grading/expect";
import type { JsonObject } from "../grading/last-object";
import type { Finding, QuickFix } from "./problems";
import { taskLineSchema } from "./task";

export const taskKeys = Object.keys(taskLineSchema.shape);
export const checkKeys = Object.keys(expectSchema.shape);

const otherNames = new Map([
  ...["answer", "assert", "check", "checks", "gold", "target"].map((name) => [name, "expect"] as const),
  ["task_id", "id"],
  ["turns", "shards"],
]);

const sortLetters = (word: string): string => Array.from(word).sort().join("");

function resembles(word: string, key: string): boolean {
  if (key.length <= 2) return word === key;
  if (key.length <= 5)
    return distance(word, key) <= 1 || (word.length === key.length && sortLetters(word) === sortLetters(key));
  return word.startsWith(key) || distance(word, key) <= 2;
}

export function nearestKey(name: string, keys: string[]): string | undefined {
  const word = name.trim().toLowerCase();
  return keys.find((key) => otherNames.get(word) === key || resembles(word, key));
}

export const renaming = (path: JSONPath, key: string): QuickFix => ({
  title: `Change to "${key}"`,
  edits: [{ type: "move", path, to: [...path.slice(0, -1), key] }],
});

function adviceOn(name: string, record: JsonObject): [string, QuickFix] | undefined {
  const moving = (check: string): QuickFix => ({
    title: `Move to "${check}" inside "expect"`,
    edits: [{ type: "move", path: [name], to: ["expect", check] }],
  });
  if (checkKeys.includes(name)) return ['Move it inside "expect".', moving(name)];
  const meant = nearestKey(
    name,
    taskKeys.filter((key) => !(key in record)),
  );
  if (!meant) return undefined;
  const value = record[name];
  const isAnswer = meant === "expect" && (typeof value === "number" || typeof value === "string");
  return [
    `Did you mean "${meant}"?`,
    isAnswer ? moving(typeof value === "number" ? "number" : "contains") : renaming([name], meant),
  ];
}

export function strayKeys(record: JsonObject): Finding[] {
  const unknown = Object.keys(record).filter((name) => !taskKeys.includes(name));
  return unknown.flatMap((name): Finding[] => {
    const [advice, fix] = adviceOn(name, record) ?? [];
    if (!advice) return [];
    const message = `${JSON.stringify(name)} has no effect. ${advice}`;
    return [{ severity: "warning", path: [name], onKey: true, message, fix: () => fix }];
  });
}
