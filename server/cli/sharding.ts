import { join, parse } from "node:path";
import { Option } from "@commander-js/extra-typings";
import { effectCells } from "../analysis/blocks";
import type { PairedTask } from "../analysis/pairing";
import { points } from "../documents/figures";
import { asText, printable } from "../documents/text";
import { Failure } from "../failure";
import { resumableName, runsFolder } from "../paths";
import type { Execution } from "../protocol";
import { type Setup, setUp } from "../runs/experiment";
import { RunFolder } from "../runs/folder";
import { plan } from "../runs/plan";
import { startRun } from "../runs/run";
import { describeSharded, shardFile } from "../sharding/bulk";
import { curveOf } from "../sharding/curve";
import { readQuestions } from "../sharding/questions";
import { verifiable, verifiedRun, VERIFYING_VIEWS } from "../sharding/verify";
import { plural } from "../units";
import {
  count,
  INTERRUPTED,
  interruption,
  type Print,
  type Printout,
  PROBLEMS_FOUND,
  type Program,
} from "./command";
import { DATABASES_HELP, defaults, executionOf, MODEL_HELP, withModelOptions } from "./model-options";
import { ProgressDisplay } from "./progress";

const ROWS_SHOWN = 20;

export function addShardingCommands(program: Program, print: Print): void {
  program
    .command("shard")
    .description("turn ordinary questions into tasks; the same command again resumes")
    .argument("<questions>", "a CSV with a header, JSONL, or a JSON array")
    .option("--out <tasks>", "the task file to add to (default: NAME.tasks.jsonl, beside the questions)")
    .option("--model <model>", `${MODEL_HELP} (default: none, so split by sentence)`)
    .option("--url <url>", "the model's server; its key is read from UNLOST_API_KEY")
    .option("--question <column>", "where the questions are (default: found by name)")
    .option("--answer <column>", "where the answers are (default: found by name)")
    .option("--no-answer", "give the tasks no check")
    .addOption(new Option("--decimal <mark>", "how to read 1.234").choices(["point", "comma"] as const))
    .option("--limit <n>", "shard only the first questions", count)
    .option("--context <n>", "tokens for a prompt and its reply", count)
    .option("--concurrency <n>", "questions at once (default: what suits the backend)", count)
    .action(async (path, { out, model, url, question, answer, decimal, limit, context, concurrency }) => {
      if (url !== undefined && model === undefined) throw new Failure("--url needs --model.");
      const sharder =
        model === undefined
          ? undefined
          : { model, context, concurrency, ...executionOf({ model, url, concurrency }) };
      const found = await readQuestions(path, {
        question,
        answer: answer === false ? null : answer,
        decimal,
      });
      const { columns } = found;
      const answers = columns.answer === undefined ? "no answers" : `answers from "${columns.answer}"`;
      console.error(printable(`Questions from "${columns.question}", ${answers}.`));
      if (!sharder) console.error("No --model is given, so each question is split by sentence.");

      const { dir, name } = parse(path);
      const [signal, display] = [interruption(), new ProgressDisplay()];
      const done = await shardFile(
        { ...found, questions: found.questions.slice(0, limit) },
        out ?? join(dir, `${name}.tasks.jsonl`),
        sharder,
        {
          signal,
          onProgress: ({ message, fraction, detail }) => sharder && display.show(message, fraction, detail),
        },
      ).finally(() => display.close());
      const skipped = done.skipped.slice(0, ROWS_SHOWN).map(({ where, reason }) => `${where}: ${reason}`);
      print({
        value: { ...done, columns },
        text: asText([{ lines: skipped }, { lines: [describeSharded(done), `Tasks: ${done.out}`] }]),
        status: signal.aborted ? INTERRUPTED : skipped.length > 0 ? PROBLEMS_FOUND : 0,
      });
    });

  const playing = (name: string, description: string) =>
    withModelOptions(
      program
        .command(name)
        .description(`${description}; the same command again resumes`)
        .argument("<tasks>", "a task file")
        .option("--model <model>", MODEL_HELP, defaults.model)
        .option("--out <folder>", "the run's folder (default: under .unlost/runs)")
        .option("--limit <n>", "take only the first tasks", count)
        .option("--databases <folder>", DATABASES_HELP),
    );

  playing("verify", "see if each task's shards score as its one-message form does").action(
    async (tasks, { out, limit, databases, ...flags }) => {
      const setup = await setUp({
        tasks,
        limit,
        databases,
        settings: { ...flags, views: [...VERIFYING_VIEWS] },
      });
      const chosen = verifiable(tasks, setup.tasks);
      const others = setup.tasks.length - chosen.length;
      if (others > 0) console.error(`Passing over ${plural(others, "task")} without "full" or "expect".`);
      print(await play({ ...setup, tasks: chosen }, out, executionOf(flags), describeVerified));
    },
  );

  playing("gradual", "play each task in 1, 2, … turns, and show the score for each number").action(
    async (tasks, { out, limit, databases, ...flags }) => {
      const setup = await setUp({
        tasks,
        limit,
        databases,
        gradual: true,
        settings: { ...flags, views: ["sharded"] },
      });
      print(await play(setup, out, executionOf(flags), describeCurve));
    },
  );
}

async function play(
  setup: Setup,
  out: string | undefined,
  execution: Execution,
  describe: (paired: PairedTask[]) => Printout & { value: object },
): Promise<Printout> {
  const { model } = setup.settings;
  console.error(`${plural(plan(setup.tasks, setup.settings).calls, "call")} to ${model}`);
  const folder = out ?? join(runsFolder("."), resumableName(setup.source, model, setup));
  const display = new ProgressDisplay();
  const ending = await startRun(setup, folder, execution, {
    signal: interruption(),
    onProgress: (progress) => display.showRun(progress),
  }).finally(() => display.close());
  if (ending === "cancelled") {
    console.error("Stopped. The same command resumes.");
    return { value: null, text: "", status: INTERRUPTED };
  }
  const paired = await (await RunFolder.open(folder)).paired();
  const errors = paired.flatMap(({ failed }) => failed.map(({ error }) => error));
  const fault = errors.slice(0, 1).map((first) => `${plural(errors.length, "error")}, the first: ${first}`);
  const { value, text, status } = describe(paired);
  return {
    value: { ...value, errors: errors.length, folder },
    text: `${text}\n${asText([{ lines: [...fault, `Run: ${folder}`] }])}`,
    status: errors.length > 0 ? PROBLEMS_FOUND : status,
  };
}

function describeVerified(paired: PairedTask[]) {
  const value = verifiedRun(paired);
  const rows = (["failed", "doubtful", "unsolved"] as const)
    .flatMap((wanted) => value.tasks.filter(({ finding }) => finding === wanted))
    .map(({ id, scores, finding }) => [id, ...scores.map(({ score }) => points(score)), finding]);
  const table = { title: "Tasks", head: ["Task", ...VERIFYING_VIEWS, "Finding"], rows, brief: ROWS_SHOWN };
  const status = value.counts.failed + value.counts.doubtful > 0 ? PROBLEMS_FOUND : 0;
  return { value, text: asText([{ verdict: value.verdict }, { table }]), status };
}

function describeCurve(paired: PairedTask[]) {
  const value = curveOf(paired);
  const rows = value.points.map(({ turns, score, low, high, change, tasks }) => [
    String(turns),
    points(score),
    `${points(low)} to ${points(high)}`,
    ...(change ? effectCells(change) : ["-", "-"]),
    String(tasks),
  ]);
  const head = ["Turns", "Score", "95% interval", "Against 1 turn", "95% interval", "Tasks this long"];
  const table = { title: "Score by turns", head, rows };
  return { value, text: asText([{ verdict: value.verdict }, { table }, { lines: value.notes }]) };
}
