import type { Expect, Grade } from "./expect";
import { checkJson } from "./json";
import { checkNumber } from "./number";
import { checkRubric, type Judge } from "./rubric";
import { checkContains, checkEquals, checkExcludes, checkRegex } from "./text";
import { unanswered } from "./verdict";

export type { Judge };

interface Context {
  /** The user turns so far. */
  turns: string[];
  judge: Judge;
}

type Wanted = Required<Expect>;
type Checks = {
  [Key in keyof Wanted]: (expected: Wanted[Key], reply: string, context: Context) => Grade | Promise<Grade>;
};

/** Those that extract an answer come first, and those that cost time or can end in an error last. */
const checks: Checks = {
  number: checkNumber,
  json: checkJson,
  equals: checkEquals,
  contains: checkContains,
  excludes: checkExcludes,
  regex: checkRegex,
  rubric: (rubric, reply, { turns, judge }) => checkRubric(rubric, reply, turns, judge),
};

const apply = <Key extends keyof Wanted>(key: Key, expected: Wanted[Key], reply: string, context: Context) =>
  checks[key](expected, reply, context);

/**
 * Grades a reply whose reasoning has been taken out. Every check must hold, and the first that fails gives
 * the grade. Throws a Failure for a fault that is not the model's.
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
  return { ...first, reason: passed.map(({ reason }) => reason).join(" ") };
}
