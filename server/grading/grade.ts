import { checkBleu } from "./bleu";
import type { Expect, Grade } from "./expect";
import { checkInsights } from "./insights";
import { checkJson } from "./json";
import type { Judge } from "./judge";
import { checkNumber } from "./number";
import { checkRubric } from "./rubric";
import { checkSql } from "./sql";
import { checkContains, checkEquals, checkExcludes, checkRegex } from "./text";
import { unanswered } from "./verdict";

export type { Judge };

interface Context {
  /** The user turns so far. */
  turns: string[];
  judge: Judge;
  /** Stops a program or a query that is running or waiting. */
  signal?: AbortSignal;
}

type Wanted = Required<Expect>;
type Checks = {
  [Key in keyof Wanted]: (expected: Wanted[Key], reply: string, context: Context) => Grade | Promise<Grade>;
};

/** Those that extract an answer come first, and those that cost time or can end in an error last. */
const checks: Checks = {
  number: (expected, reply, { turns }) => checkNumber(expected, reply, turns),
  json: checkJson,
  calls: async (calls, reply) => (await import("./calls")).checkCalls(calls, reply),
  equals: checkEquals,
  contains: checkContains,
  excludes: checkExcludes,
  regex: checkRegex,
  bleu: checkBleu,
  sql: (check, reply, { signal }) => checkSql(check, reply, signal),
  python: async (check, reply, { signal }) => (await import("./python")).checkPython(check, reply, signal),
  insights: (insights, reply, { judge }) => checkInsights(insights, reply, judge),
  rubric: (rubric, reply, { turns, judge }) => checkRubric(rubric, reply, turns, judge),
};

const apply = <Key extends keyof Wanted>(key: Key, expected: Wanted[Key], reply: string, context: Context) =>
  checks[key](expected, reply, context);

/**
 * Grades a reply whose reasoning has been taken out. The checks' scores multiply, so the first that gives 0
 * gives the grade. Throws a Failure for a fault that is not the model's.
 */
export async function grade(expect: Expect, reply: string, context: Context): Promise<Grade> {
  const text = reply.trim();
  if (text === "") return unanswered("The reply is empty.");
  const passed: Grade[] = [];
  for (const key of Object.keys(checks) as (keyof Wanted)[]) {
    const expected = expect[key];
    if (expected === undefined) continue;
    const result = await apply(key, expected, text, context);
    if (result.score === 0) return result;
    passed.push(result);
  }
  const [first] = passed;
  if (!first) throw new Error("There is no check to grade by.");
  return {
    score: passed.reduce((product, { score }) => product * score, 1),
    answer: first.answer,
    reason: passed.map(({ reason }) => reason).join(" "),
  };
}
