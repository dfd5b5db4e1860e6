// What a good ending is, and the grades of replies by it.
import { z } from "zod";
import { Failure, messageOf } from "../failure";
import { locateDatabases, locateKeptDatabases } from "../grading/databases";
import { type Expect, expectSchema, judgeCalls } from "../grading/expect";
import { grade, type Judge } from "../grading/grade";
import { isObject } from "../grading/last-object";
import { splitReasoning } from "../grading/reasoning";
import type { Graded, OpenedChat, ReplyFacts } from "../protocol";
import { judgeWith } from "../runs/players";
import type { Finding } from "../tasks/problems";
import { parseRecord } from "../tasks/validate";
import { type Dialogue, dialogueOf, repliesOf, textsOf } from "./dialogue";
import { leaningOn } from "./leaning";
import { assertCanGoOn, type Hooks, type ModelUse, type Session, withSession } from "./session";

/** For a chat of which nobody has said what a good ending is. */
export const GENERAL_CHECK = {
  rubric:
    "The reply does what the user asked for, and agrees with every fact that the user gave. " +
    "Where the user changed a fact, the later one counts.",
};

const FILE_IN_WORKING_FOLDER = "./check";
const EXAMPLE = 'Write a check such as {"contains":"chair"}, or a sentence for a judge model.';

function validCheck(expect: unknown): Expect {
  if (!isObject(expect)) throw new Failure(`The check is not a JSON object. ${EXAMPLE}`);
  const findings: Finding[] = [];
  const parsed = parseRecord(z.object({ expect: expectSchema }), { expect }, findings);
  if (parsed) return parsed.expect;
  throw new Failure(`The check is wrong: ${findings.map(({ message }) => message).join(" ")}`);
}

export function parseCheck(typed: string): Expect {
  const text = typed.trim();
  if (!text) throw new Failure(`The check is empty. ${EXAMPLE}`);
  // JSON in stray quotes or a fence, or a bare value, must not turn into a sentence unnoticed.
  if (!/^['"`]?[{[]/m.test(text) && /\p{L}.*\s|[^\0-\x7f]/u.test(text)) return { rubric: text };
  try {
    return validCheck(JSON.parse(text));
  } catch (error) {
    if (error instanceof Failure) throw error;
    throw new Failure(`The check is not JSON (${messageOf(error)}). ${EXAMPLE}`);
  }
}

export const checkOf = ({ chat, run }: OpenedChat, given: Expect | undefined): Expect | undefined =>
  given ? validCheck(given) : (run?.task.expect ?? chat.expect);

/** The chat's own database lies with it. One that the user names is relative to the working folder. */
export async function locatedCheck(
  opened: OpenedChat,
  given: Expect | undefined,
): Promise<Expect | undefined> {
  const expect = checkOf(opened, given);
  if (!expect?.sql) return expect;
  const { path, run } = opened;
  const isOwn = path !== undefined && expect.sql.database === checkOf(opened, undefined)?.sql?.database;
  if (isOwn && run) await locateKeptDatabases(path, [{ expect }]);
  else await locateDatabases([{ expect }], isOwn ? path : FILE_IN_WORKING_FOLDER);
  return expect;
}

export const needsJudge = (expect: Expect | undefined): boolean =>
  expect !== undefined && judgeCalls(expect) > 0;

const noJudge: Judge = () => Promise.reject(new Failure("This check needs a judge. Choose a model."));

export type Grader = (reply: string) => Promise<Graded>;

/** Grades any reply as an answer to the whole chat. A text that comes again is not graded again. */
export function graderOf(
  dialogue: Dialogue,
  expect: Expect | undefined,
  { signal, helper }: Hooks & Partial<Pick<Session, "helper">>,
): Grader {
  const judge = helper ? judgeWith(helper, signal) : noJudge;
  const context = { turns: textsOf(dialogue.turns), judge, signal };
  const known = new Map<string, Promise<Graded>>();
  const gradeOnce: Grader = async (reply) => {
    signal.throwIfAborted();
    try {
      return expect ? { grade: await grade(expect, splitReasoning(reply).text, context) } : {};
    } catch (fault) {
      assertCanGoOn(fault, signal);
      return { gradeError: fault.message };
    }
  };
  return (reply) => {
    const graded = known.get(reply) ?? gradeOnce(reply);
    known.set(reply, graded);
    return graded;
  };
}

export async function describeReplies(
  opened: OpenedChat,
  given: Expect | undefined,
  judge: ModelUse | undefined,
  hooks: Hooks,
): Promise<ReplyFacts[]> {
  const dialogue = dialogueOf(opened.chat);
  const expect = given && (await locatedCheck(opened, given));
  const describe = async (grader: Grader) => {
    const replies = repliesOf(dialogue);
    const facts: ReplyFacts[] = [];
    for (const { turn, message, text } of replies) {
      const graded = expect ? await grader(text) : { grade: opened.chat.messages[message]?.grade };
      facts.push({ turn, message, leans: leaningOn(dialogue, turn - 1), ...graded });
      hooks.onProgress?.({ message: "Grading", fraction: turn / replies.length });
    }
    return facts;
  };
  if (!needsJudge(expect)) return describe(graderOf(dialogue, expect, hooks));
  if (!judge) return describe(graderOf(dialogue, undefined, hooks));
  return withSession(judge, { ...hooks, needsHelper: true }, (session) =>
    describe(graderOf(dialogue, expect, session)),
  );
}
