// Warnings about a task that is valid, but would not measure what its author means it to.
import type { Lint } from "../parse";
import { checkLints } from "./checks";
import { leaks } from "./leaks";
import { lostFacts, repeatedShards, singleShard } from "./shards";

/** The one-message form of these kinds is no plain statement of the facts: it has code, a table or documents. */
const unlikeTheirShards = ["code", "data2text", "summary", "translation"];

export const lintTask: Lint = (task, benchmark = "") => [
  ...singleShard(task),
  ...repeatedShards(task),
  ...(unlikeTheirShards.includes(benchmark) ? [] : lostFacts(task)),
  ...leaks(task),
  ...checkLints(task),
];
