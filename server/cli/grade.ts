import { setMaxListeners } from "node:events";
import pLimit from "p-limit";
import { mean } from "simple-statistics";
import { connect } from "../backends/connect";
import { Failure } from "../failure";
import { locateDatabases } from "../grading/databases";
import { judgeCalls } from "../grading/expect";
import type { Judge } from "../grading/judge";
import { type GradedReply, gradeReply, parseReplies } from "../grading/replies";
import { describeProblem } from "../runs/experiment";
import { judgeWith } from "../runs/players";
import { readTaskFile, readText } from "../tasks/read";
import { plural } from "../units";
import { accessTo, interruption, type Print, PROBLEMS_FOUND, type Program } from "./command";
import { DATABASES_HELP, MODEL_HELP } from "./model-options";
import { ProgressDisplay } from "./progress";

/** Enough to keep the sandboxes and a judge busy. */
const REPLIES_AT_ONCE = 64;

const noJudge: Judge = () =>
  Promise.reject(new Failure("This task's check needs a judge. Name one with --helper-model."));

async function connectJudge(model: string, url: string | undefined, signal: AbortSignal): Promise<Judge> {
  const display = new ProgressDisplay();
  const helper = await connect(model, {
    ...accessTo(url),
    apiKey: process.env.UNLOST_HELPER_API_KEY,
    signal,
    onProgress: (step) => display.showRun({ phase: "preparing", ...step }),
  }).finally(() => display.close());
  const [slots, judge] = [pLimit(helper.concurrency), judgeWith(helper, signal)];
  return (messages, schema) => slots(() => judge(messages, schema));
}

const markOf = (score: number | null): string =>
  score === null ? "error" : score === 1 ? "pass" : score === 0 ? "fail" : score.toFixed(2);

/** What a model wrote must not steer the terminal. */
const printable = (text: string): string => text.replace(/\p{Cc}+/gu, " ");

function describe(rows: GradedReply[]): string {
  const scores = rows.flatMap(({ score }) => score ?? []);
  const average = scores.length > 0 ? `, scoring ${(100 * mean(scores)).toFixed(1)} of 100` : "";
  return [
    ...rows.map(({ id, score, reason }) => printable(`${markOf(score).padEnd(7)}${id}: ${reason}`)),
    `${scores.length} graded${average}; ${plural(rows.length - scores.length, "error")}`,
  ].join("\n");
}

export function addGradeCommands(program: Program, print: Print): void {
  program
    .command("grade")
    .description("grade replies that you already have")
    .argument("<tasks>", "a task file")
    .requiredOption("--replies <file>", 'lines of {"id", "reply"}')
    .option("--databases <folder>", DATABASES_HELP)
    .option("--helper-model <model>", `the judge of rubric and insights checks: ${MODEL_HELP}`)
    .option("--helper-url <url>", "the judge's server; its key is read from UNLOST_HELPER_API_KEY")
    .action(async (path, { replies: repliesPath, databases, helperModel, helperUrl }) => {
      if (helperUrl !== undefined && helperModel === undefined)
        throw new Failure("--helper-url needs --helper-model.");
      const { entries, problems } = await readTaskFile(path);
      const errors = problems.filter(({ severity }) => severity === "error");
      for (const problem of errors) console.error(describeProblem(path, problem));
      const tasks = new Map(entries.map(({ task }) => [task.id, task]));
      await locateDatabases([...tasks.values()], path, { databases });
      const replies = parseReplies(
        repliesPath,
        await readText({ name: "replies file", maxMegabytes: 200 }, repliesPath),
      );

      const signal = interruption();
      setMaxListeners(0, signal);
      const needsJudge = replies.some(({ id }) => judgeCalls(tasks.get(id)?.expect) > 0);
      const judge = needsJudge && helperModel ? await connectJudge(helperModel, helperUrl, signal) : noJudge;
      const slots = pLimit(REPLIES_AT_ONCE);
      const rows = await Promise.all(
        replies.map((reply) => slots(() => gradeReply(reply, tasks.get(reply.id), { judge, signal }))),
      );
      const hasErrors = errors.length > 0 || rows.some(({ score }) => score === null);
      print({ value: rows, text: describe(rows), status: hasErrors ? PROBLEMS_FOUND : 0 });
    });
}
