// Warnings about a task that is valid, but would not measure what its author means it to.
import type { Lint } from "../parse";
import type { TaskLine } from "../task";
import { checkLints } from "./checks";
import { leaks } from "./leaks";
import { lostFacts, repeatedShards, singleShard } from "./shards";

/** The one-message form of these kinds is no plain statement of the facts: it has code, a table or documents. */
const unlikeTheirShards = ["code", "data2text", "summary", "translation"];

/** Some lints compare every part of a task with every other, and nobody typed more than this. */
const MOST_CHARACTERS = 200_000;

function isTooLong({ shards, full = "", closing = "", system, expect = {} }: TaskLine): boolean {
  const { equals, contains, excludes, json } = expect;
  const texts = [
    full,
    closing,
    typeof system === "string" ? system : "",
    JSON.stringify([equals, contains, excludes, json]),
  ];
  return shards.concat(texts).reduce((sum, { length }) => sum + length, 0) > MOST_CHARACTERS;
}

export const lintTask: Lint = (task, benchmark = "") =>
  isTooLong(task)
    ? []
    : [
        ...singleShard(task),
        ...repeatedShards(task),
        ...(unlikeTheirShards.includes(benchmark) ? [] : lostFacts(task)),
        ...leaks(task),
        ...checkLints(task),
      ];
