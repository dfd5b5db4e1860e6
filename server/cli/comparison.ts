import { join } from "node:path";
import { compareRuns, hasRegressed } from "../comparison/compare";
import { comparisonBlocks, exportableComparison } from "../comparison/exports/comparison";
import { exportableFix, fixBlocks } from "../comparison/exports/fix";
import { FixFolder } from "../comparison/fix/folder";
import { planOf, setUpFix } from "../comparison/fix/plan";
import { findFix } from "../comparison/fix/play";
import { builtInRemedies } from "../comparison/fix/remedies";
import { reportOnFix } from "../comparison/fix/report";
import { assertExportable, type ExportFiles, exportTo } from "../documents/export";
import { asText } from "../documents/text";
import { Failure } from "../failure";
import { fixesFolder, resumableName } from "../paths";
import { openRun } from "../runs/open";
import { readPromptFile } from "../tasks/read";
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

export function addComparisonCommands(program: Program, print: Print): void {
  withExportOptions(
    program
      .command("compare")
      .description("show how run B differs from run A, paired by task")
      .argument("<a>", "the folder of the run to hold it against")
      .argument("<b>", "the folder of the run to judge")
      .option("--fail-on-regression", "exit with 1 if B is worse in a view, or the runs are unfit to tell"),
  ).action(async (a, b, { failOnRegression = false, ...files }) =>
    print(await compare(a, b, failOnRegression, files)),
  );

  withExportOptions(
    withModelOptions(
      program
        .command("fix")
        .description(
          "try remedies and prompts, and confirm the best on held-out tasks; the same command again resumes",
        )
        .argument("<tasks>", "a task file")
        .option("--model <model>", MODEL_HELP, defaults.model)
        .option(
          "--remedies <names>",
          `any of ${builtInRemedies.map(({ name }) => name).join(",")} (default: all)`,
          commaList,
        )
        .option("--prompt <file>", "also try adding this to the system prompt; may be repeated", repeated)
        .option("--system <file>", "a system prompt that replaces the tasks' own in every trial")
        .option("--out <folder>", "the search's folder (default: under .unlost/fixes)")
        .option("--limit <n>", "use only the first tasks", count)
        .option(
          "--tags <tags>",
          "use only tasks with one of these tags; --limit then counts for each",
          commaList,
        ),
    ),
  )
    .option("--databases <folder>", DATABASES_HELP)
    .option("--dry-run", "count the model calls, and stop")
    .action(
      async (
        tasks,
        { remedies, prompt: prompts, system, out, limit, tags, databases, dryRun, ...chosen },
      ) => {
        assertExportable(chosen);
        const settings = {
          ...chosen,
          system: system === undefined ? undefined : await readPromptFile(system),
        };
        const folder = await setUpFix(
          { experiment: { tasks, limit, tags, databases, settings }, remedies, prompts },
          ({ manifest: { source, settings, remedies }, tasks }) =>
            out ?? join(fixesFolder("."), resumableName(source, settings.model, [settings, remedies, tasks])),
        );
        const execution = executionOf(chosen);
        const plan = planOf(folder);
        const text = `Choosing among ${plan.remedies.join(", ")} on ${plural(plan.choosing, "task")}, with ${plan.heldOut} held out: at most ${plural(plan.mostCalls, "call")} to ${chosen.model}`;
        if (dryRun) return print({ value: plan, text });
        console.error(text);

        const signal = interruption();
        await folder.save(signal);
        const display = new ProgressDisplay();
        const ending = await findFix(folder, execution, {
          signal,
          onProgress: ({ message, fraction, detail }) => display.show(message, fraction, detail),
        }).finally(() => display.close());
        if (ending === "cancelled") console.error("Stopped. The same command resumes.");
        const printout = await reportOnSearch(await FixFolder.open(folder.path), chosen);
        print(ending === "cancelled" ? { ...printout, status: INTERRUPTED } : printout);
      },
    );
}

async function compare(pathA: string, pathB: string, isGate: boolean, files: ExportFiles): Promise<Printout> {
  const [a, b] = [await openRun(pathA), await openRun(pathB)];
  const comparison = await compareRuns(a, b);
  // Before any refusal, so that a CI service shows the reason too.
  await exportTo(files, exportableComparison(comparison, a, b));
  const { runs, obstacles, verdict } = comparison;
  if (Object.keys(comparison.views).length === 0) throw new Failure([verdict, ...obstacles].join(" "));

  const regressed = hasRegressed(comparison);
  const passed = !regressed && obstacles.length === 0;
  const gate = passed
    ? "The gate passes."
    : `The gate fails: ${regressed ? "B has regressed" : "the runs are unfit to tell"}.`;
  return {
    value: {
      ...comparison,
      runs: runs.map(({ label, folder, state }) => ({ label, folder, state })),
      regressed,
      passed,
    },
    text: asText([
      { lines: [`A: ${pathA}`, `B: ${pathB}`] },
      ...comparisonBlocks(comparison),
      { lines: isGate ? [gate] : [] },
    ]),
    status: (isGate && !passed) || runs.some(({ failed }) => failed > 0) ? PROBLEMS_FOUND : 0,
  };
}

async function reportOnSearch(folder: FixFolder, files: ExportFiles): Promise<Printout> {
  const report = await reportOnFix(folder);
  await exportTo(files, exportableFix(report));
  const { finding = null, verdict, winner = null, ranking, snippets, notes, state } = report;
  const snippetFiles = await folder.writeSnippets(snippets);
  return {
    value: { finding, verdict, winner, ranking, snippets, notes, state, folder: folder.path },
    text: asText([
      ...fixBlocks(report),
      { lines: [`Search: ${folder.path}`, ...snippetFiles.map((file) => `Snippet: ${file}`)] },
    ]),
    status: report.failed > 0 ? PROBLEMS_FOUND : 0,
  };
}
