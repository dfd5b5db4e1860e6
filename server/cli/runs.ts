import { parseModel } from "../backends/connect";
import { standingsOf } from "../comparison/compare";
import { standingsTable } from "../comparison/exports/comparison";
import { exportableRun } from "../comparison/exports/run";
import { NO_PROMPT, promptLibrary } from "../comparison/prompts";
import { planRuns, type ReadyRun } from "../comparison/several";
import { viewNames, type ViewName } from "../conversation/views";
import { exportTo } from "../documents/export";
import { asText } from "../documents/text";
import { Failure } from "../failure";
import { runsFolder } from "../paths";
import type { Execution, Report, RunEnding } from "../protocol";
import { RunFolder } from "../runs/folder";
import type { Settings } from "../runs/format";
import { openRun } from "../runs/open";
import { plan } from "../runs/plan";
import { startRun } from "../runs/run";
import { plural } from "../units";
import {
  accessTo,
  COULD_NOT_RUN,
  count,
  INTERRUPTED,
  interruption,
  type Print,
  type Printout,
  PROBLEMS_FOUND,
  type Program,
} from "./command";
import { withExportOptions } from "./export-options";
import {
  commaList,
  DATABASES_HELP,
  defaults,
  executionOf,
  MODEL_HELP,
  repeated,
  withModelOptions,
} from "./model-options";
import { ProgressDisplay } from "./progress";
import { describeReport, reportValue } from "./table";

const promptNames = [...promptLibrary.map(({ name }) => name), NO_PROMPT].join(", ");

export function addRunCommands(program: Program, print: Print): void {
  withModelOptions(
    program
      .command("run")
      .description("play tasks with and without the model's earlier replies; the same command again resumes")
      .argument("<tasks>", "a task file")
      .option(
        "--model <model>",
        `${MODEL_HELP} (default: ${defaults.model}); repeat it to run several`,
        repeated,
      )
      .option(
        "--system <file>",
        "a system prompt that replaces the tasks' own; repeat it to run several",
        repeated,
      )
      .option(
        "--prompt <name>",
        `added to the system prompt: a file, or ${promptNames}; repeat it to run several`,
        repeated,
      )
      .option("--out <folder>", "the run's folder, or the folder of several (default: under .unlost/runs)")
      .option(
        "--views <views>",
        `any of ${viewNames.join(",")}`,
        (text) => commaList(text) as ViewName[],
        defaults.views,
      )
      .option("--limit <n>", "run only the first tasks", count)
      .option(
        "--tags <tags>",
        "run only tasks with one of these tags, such as math,code; --limit then counts for each",
        commaList,
      )
      .option(
        "--protocol <name>",
        "final: the turns as written, the last reply counts; lic: a simulated user, and the first right answer ends the chat",
        (name) => name as Settings["protocol"],
        defaults.protocol,
      ),
  )
    .option("--token-budget <n>", "stop, resumably, after generating this many tokens", count)
    .option("--databases <folder>", DATABASES_HELP)
    .option("--dry-run", "count the model calls, and stop")
    .action(async (tasks, options) => {
      const {
        model: models = [defaults.model],
        system: systems = [],
        prompt: prompts = [],
        ...others
      } = options;
      const { out, limit, tags, databases, dryRun, ...chosen } = others;
      if (chosen.adapter && models.length > 1)
        throw new Failure("An adapter fits one model. Run that model by itself, and then use compare.");
      const experiment = { tasks, limit, tags, databases, settings: chosen };
      const runs = await planRuns(experiment, { models, systems, prompts }, out ?? runsFolder("."));
      const executionFor = executions(models, chosen);
      const [first] = runs;
      const single = runs.length === 1 && first;
      if (dryRun) {
        const sizes = runs.map(({ setup }) => plan(setup.tasks, setup.settings));
        const text = runs.map((run) => (single ? "" : `${run.label}: `) + sizeInWords(run)).join("\n");
        return print({ value: single ? sizes[0] : { runs: sizes }, text });
      }
      print(
        single
          ? await runOne({ ...single, folder: out ?? single.folder }, executionFor(single))
          : await runSeveral(runs, executionFor),
      );
    });

  withExportOptions(
    program
      .command("report")
      .description("show a run's scores and effects")
      .argument("<folder>", "a run's folder, or a log file of the benchmark"),
  ).action(async (folder, files) => {
    const run = await openRun(folder);
    await exportTo(files, exportableRun(run));
    print(printoutOf(await run.report()));
  });
}

const printoutOf = (report: Report): Printout => ({
  value: reportValue(report),
  text: describeReport(report),
  status: report.failed > 0 ? PROBLEMS_FOUND : 0,
});

export const reportOn = async (path: string): Promise<Printout> =>
  printoutOf(await (await openRun(path)).report());

/** A key goes only to the server that it was given for: among several kinds, the OpenAI-compatible one. */
function executions(models: string[], flags: Omit<Parameters<typeof executionOf>[0], "model">) {
  const ofKind = (kind: string) => models.find((model) => parseModel(model).kind === kind);
  const served = ofKind("openai") ?? ofKind("ollama") ?? ofKind("hf") ?? defaults.model;
  const execution = executionOf({ ...flags, model: served });
  return ({ setup }: ReadyRun): Execution =>
    parseModel(setup.settings.model).kind === parseModel(served).kind
      ? execution
      : { ...execution, access: { ...accessTo(), apiKey: undefined } };
}

function sizeInWords({ setup: { tasks, settings }, calls }: ReadyRun): string {
  const { views, samples, model, protocol } = settings;
  return `${plural(tasks.length, "task")} × ${plural(views.length, "view")} × ${plural(samples, "sample")}: ${protocol === "lic" ? "about " : ""}${plural(calls, "call")} to ${model}`;
}

async function play(
  run: ReadyRun,
  execution: Execution,
  signal: AbortSignal,
): Promise<{ ending: RunEnding; tokens: number }> {
  console.error(sizeInWords(run));
  const display = new ProgressDisplay();
  let tokens = 0;
  const ending = await startRun(run.setup, run.folder, execution, {
    signal,
    onProgress: (progress) => {
      if (progress.phase === "running") ({ tokens } = progress);
      display.showRun(progress);
    },
  }).finally(() => display.close());
  return { ending, tokens };
}

function concluded(ending: RunEnding, printout: Printout): Printout {
  if (ending !== "finished")
    console.error(
      `${ending === "budget" ? "The token budget is spent" : "Stopped"}. The same command resumes.`,
    );
  return ending === "cancelled" ? { ...printout, status: INTERRUPTED } : printout;
}

async function runOne(run: ReadyRun, execution: Execution): Promise<Printout> {
  const { ending } = await play(run, execution, interruption());
  return concluded(
    ending,
    RunFolder.exists(run.folder) ? await reportOn(run.folder) : { value: null, text: "" },
  );
}

/** One token budget covers them all. A run that cannot go on does not hold up the others. */
async function runSeveral(runs: ReadyRun[], executionFor: (run: ReadyRun) => Execution): Promise<Printout> {
  const signal = interruption();
  const failures: { label: string; error: string }[] = [];
  let ending: RunEnding = "finished";
  let spent = 0;
  for (const [index, run] of runs.entries()) {
    const execution = executionFor(run);
    const tokenBudget = (execution.tokenBudget ?? Infinity) - spent;
    if (tokenBudget <= 0) ending = "budget";
    if (signal.aborted) ending = "cancelled";
    if (ending !== "finished") break;
    console.error(`Run ${index + 1} of ${runs.length}: ${run.label}`);
    try {
      const played = await play(run, { ...execution, tokenBudget }, signal);
      ending = played.ending;
      spent += played.tokens;
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      console.error(error.message);
      failures.push({ label: run.label, error: error.message });
    }
  }

  const begun = runs.filter(({ folder }) => RunFolder.exists(folder));
  const standings = await standingsOf(
    await Promise.all(begun.map(({ folder }) => openRun(folder))),
    begun.map(({ label }) => label),
  );
  const { rows } = standings;
  return concluded(ending, {
    value: {
      runs: rows.map(({ label, folder, state, views, effects, lead }) => ({
        label,
        folder,
        state,
        views,
        effects,
        lead,
      })),
      failures,
    },
    text: asText([
      { table: standingsTable(standings) },
      { lines: rows.map(({ label, folder }) => `${label}: ${folder}`) },
      { lines: failures.map(({ label, error }) => `${label} could not run: ${error}`) },
    ]),
    status: failures.length > 0 ? COULD_NOT_RUN : rows.some(({ failed }) => failed > 0) ? PROBLEMS_FOUND : 0,
  });
}
