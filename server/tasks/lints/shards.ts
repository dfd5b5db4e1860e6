import { quote } from "../../grading/verdict";
import { sentencesOf } from "../../sharding/sentences";
import type { TaskEdit } from "../edits";
import { type Fact, missingFacts } from "../facts";
import type { Finding, QuickFix } from "../problems";
import type { TaskLine } from "../task";

function splitting(shard: string): QuickFix | undefined {
  const sentences = sentencesOf(shard).map((sentence) => JSON.stringify(sentence));
  if (sentences.length < 2) return undefined;
  const edits = sentences.map((json, index): TaskEdit => ({
    type: index === 0 ? "set" : "insert",
    path: ["shards", index],
    json,
  }));
  return { title: "Split it by sentence", edits };
}

export function singleShard({ shards: [first = "", second] }: TaskLine): Finding[] {
  if (second !== undefined) return [];
  const message =
    "With one shard the model has no earlier reply to be misled by. Split it into an intent and its facts.";
  return [{ severity: "warning", path: ["shards", 0], message, fix: () => splitting(first) }];
}

/** A bare "Yes." or "Go on." may well be said twice. */
const isFiller = (words: string): boolean => /^[a-z, ]{0,12}$/.test(words) && words.split(" ").length <= 2;

export function repeatedShards({ shards }: TaskLine): Finding[] {
  const firsts = new Map<string, number>();
  const findings: Finding[] = [];
  for (const [index, shard] of shards.entries()) {
    const words = shard
      .trim()
      .toLowerCase()
      .replace(/[.!?]$/, "");
    const first = firsts.get(words);
    if (first === undefined) firsts.set(words, index);
    if (first === undefined || isFiller(words)) continue;
    const path = ["shards", index];
    findings.push({
      severity: "warning",
      path,
      message: `This shard repeats shard ${first + 1}, so its turn adds nothing. Remove it, or give it a fact of its own.`,
      fix: () => ({ title: "Remove this shard", edits: [{ type: "remove", path }] }),
    });
  }
  return findings;
}

function addingSentence(full: string, start: number, index: number): QuickFix | undefined {
  const sentence = sentencesOf(full)[sentencesOf(full.slice(0, start + 1)).length - 1];
  if (sentence === undefined || sentence === full.trim()) return undefined;
  const edit: TaskEdit = { type: "insert", path: ["shards", index], json: JSON.stringify(sentence) };
  return { title: `Add the shard ${quote(sentence)}`, edits: [edit] };
}

/** More than these mean that the shards are not written yet. */
const MOST_FACTS = 20;

/** Good shards leave out what only sets the scene. */
function isScenery({ kind, text, start }: Fact, full: string, isSum: boolean): boolean {
  const before = full.slice(Math.max(0, start - 24), start);
  // "The three" counts things that were named before.
  if (kind === "number")
    return /\b(?:the|these|those|all) $/i.test(before) && /^(?:[2-5]|two|three|four|five)$/.test(text);
  // A place, a day or a brand does not change a sum, as a person who has or does something may.
  const isOwner = /^['’]s\b/.test(full.slice(start + text.length));
  return (
    isSum &&
    (isOwner ||
      text.includes(" ") ||
      /\b(?:(?:an?|the)(?: [a-z]+)?|at|in|on|for|to|through|degrees) $/i.test(before))
  );
}

export function lostFacts({ full, shards, closing = "", system, expect }: TaskLine): Finding[] {
  if (full === undefined) return [];
  const told = [...shards, closing, typeof system === "string" ? system : ""];
  return missingFacts(full, told)
    .filter((fact) => !isScenery(fact, full, expect?.number !== undefined))
    .slice(0, MOST_FACTS)
    .map(({ kind, text, start }) => ({
      severity: "warning",
      path: ["full"],
      within: { start, end: start + text.length },
      message: `No shard carries the ${kind} ${quote(text)}, so the full view is told more than the others. Add it to a shard, or take it out here.`,
      fix: () => addingSentence(full, start, shards.length),
    }));
}
