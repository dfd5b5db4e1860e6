import { BENCHMARK_FILE, BENCHMARK_REPOSITORY } from "../benchmark/source";
import { openRun } from "../runs/open";
import { regrade } from "../runs/regrade";
import { plural } from "../units";
import { accessTo, interruption, type Print, PROBLEMS_FOUND, type Program } from "./command";
import { ProgressDisplay } from "./progress";
import { describeReport, reportValue } from "./table";

export function addBenchmarkCommands(program: Program, print: Print): void {
  program
    .command("regrade")
    .description("grade a run's replies again, into a new run; nothing is generated, and the old run stays")
    .argument("<run>", "a run's folder, or a log file of the benchmark")
    .option("--tasks <file>", "a task file whose checks replace the run's own, matched by id")
    .option("--databases <folder>", "where that file's databases are")
    .option("--out <folder>", "the new run's folder (default: under .unlost/runs)")
    .option("--helper-model <model>", "the judge, for checks that need one (default: the run's)")
    .option("--helper-url <url>", "the judge's server; its key is read from UNLOST_HELPER_API_KEY")
    .action(async (folder, { helperModel: judge, helperUrl, ...chosen }) => {
      const access = { ...accessTo(helperUrl), apiKey: process.env.UNLOST_HELPER_API_KEY };
      const display = new ProgressDisplay();
      const { folder: out, changed } = await regrade(
        { ...chosen, folder, judge, access, workspace: "." },
        {
          signal: interruption(),
          onProgress: (progress) =>
            progress.phase === "preparing"
              ? display.showRun(progress)
              : display.show("Grading", progress.calls / (progress.totalCalls || 1)),
        },
      ).finally(() => display.close());
      const report = await (await openRun(out)).report();
      print({
        value: { ...reportValue(report), changed },
        text: `${describeReport(report)}\nThe score of ${plural(changed, "conversation")} changed.`,
        status: report.failed > 0 ? PROBLEMS_FOUND : 0,
      });
    });

  program
    .command("download")
    .description(`fetch the Lost-in-Conversation benchmark (${BENCHMARK_REPOSITORY}) from Hugging Face`)
    .option("--out <file>", "where to put it", BENCHMARK_FILE)
    .action(async ({ out }) => {
      const { downloadBenchmark } = await import("../benchmark/download");
      const display = new ProgressDisplay();
      const got = await downloadBenchmark(out, {
        ...accessTo(),
        signal: interruption(),
        onProgress: ({ message, fraction }) => display.show(message, fraction),
      }).finally(() => display.close());
      const lines = [
        `${out} ${got.fetched ? "holds" : "is there already, with"} ${got.summary}`,
        got.advice,
        `Try it: unlost run ${JSON.stringify(out)} --tags math,actions --limit 5 --model MODEL`,
      ];
      print({ value: got, text: lines.filter(Boolean).join("\n\n") });
    });
}
