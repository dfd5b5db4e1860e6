import { join, resolve } from "node:path";
import { parseModel } from "../backends/connect";
import { viewNames, type ViewName } from "../conversation/views";
import { Failure } from "../failure";
import { folderName, runsFolder } from "../paths";
import { fingerprint } from "../random";
import { setUp } from "../runs/experiment";
import { RunFolder } from "../runs/folder";
import { settingsSchema } from "../runs/format";
import { plan } from "../runs/plan";
import { startRun } from "../runs/run";
import { readPromptFile } from "../tasks/read";
import { plural } from "../units";
import {
  accessTo,
  count,
  INTERRUPTED,
  interruption,
  number,
  type Print,
  type Printout,
  PROBLEMS_FOUND,
  type Program,
} from "./command";
import { ProgressDisplay } from "./progress";
import { describeReport } from "./table";

const defaults = settingsSchema.parse({});
const viewList = (text: string) => text.split(",").map((view) => view.trim() as ViewName);

export function addRunCommands(program: Program, print: Print): void {
  program
    .command("run")
    .description("play tasks with and without the model's earlier replies; the same command again resumes")
    .argument("<tasks>", "a task file")
    .option("--model <model>", "ollama:NAME, openai:NAME or hf:REPO_OR_FOLDER", defaults.model)
    .option("--url <url>", "the model's server; its key is read from UNLOST_API_KEY")
    .option("--adapter <folder>", "a LoRA adapter for an hf: model", (path) => resolve(path))
    .option("--out <folder>", "the run's folder (default: under .unlost/runs)")
    .option("--views <views>", `any of ${viewNames.join(",")}`, viewList, defaults.views)
    .option("--samples <n>", "conversations for each task and view", count, defaults.samples)
    .option("--seed <n>", "the seed of all sampling", number, defaults.seed)
    .option("--limit <n>", "run only the first tasks", count)
    .option("--system <file>", "a system prompt that replaces the tasks' own")
    .option(
      "--protocol <name>",
      "how the user's turns are played",
      (name) => name as "final",
      defaults.protocol,
    )
    .option("--max-tokens <n>", "the limit of each reply", count, defaults.maxTokens)
    .option("--temperature <t>", "0 is greedy", number, defaults.temperature)
    .option("--top-k <k>", "0 keeps every token", number, defaults.topK)
    .option("--top-p <p>", "1 keeps every token", number, defaults.topP)
    .option("--context <n>", "tokens for a prompt and its reply", count)
    .option("--think", "let a reasoning model think")
    .option("--helper-model <model>", "the judge of rubric checks (default: the model itself)")
    .option("--helper-url <url>", "the judge's server; its key is read from UNLOST_HELPER_API_KEY")
    .option("--concurrency <n>", "conversations at once (default: what suits the backend)", count)
    .option("--token-budget <n>", "stop, resumably, after generating this many tokens", count)
    .option("--dry-run", "count the model calls, and stop")
    .action(
      async (tasks, { url, out, limit, system, helperUrl, concurrency, tokenBudget, dryRun, ...chosen }) => {
        const prompt = system === undefined ? undefined : await readPromptFile(system);
        const setup = await setUp({ tasks, limit, settings: { ...chosen, system: prompt } });
        if (url !== undefined && parseModel(chosen.model).kind === "hf") {
          throw new Failure("--url is for a model on a server. Add --model ollama:NAME or openai:NAME.");
        }
        if (helperUrl !== undefined && chosen.helperModel === undefined)
          throw new Failure("--helper-url needs --helper-model.");
        const size = plan(setup.tasks, setup.settings);
        const { views, samples, model } = setup.settings;
        const text = `${plural(size.tasks, "task")} × ${plural(views.length, "view")} × ${plural(samples, "sample")}: ${plural(size.calls, "call")} to ${model}`;
        if (dryRun) return print({ value: size, text });
        console.error(text);

        const folder =
          out ?? join(runsFolder("."), folderName(setup.source, model, fingerprint(setup).slice(0, 8)));
        const helperKey = process.env.UNLOST_HELPER_API_KEY;
        const execution = { access: accessTo(url), helperUrl, helperKey, concurrency, tokenBudget };
        const display = new ProgressDisplay();
        const ending = await startRun(setup, folder, execution, {
          signal: interruption(),
          onProgress: (progress) => display.showRun(progress),
        }).finally(() => display.close());

        if (ending !== "finished") {
          console.error(
            `${ending === "budget" ? "The token budget is spent" : "Stopped"}. The same command resumes.`,
          );
        }
        const printout = RunFolder.exists(folder) ? await reportOn(folder) : { value: null, text: "" };
        print(ending === "cancelled" ? { ...printout, status: INTERRUPTED } : printout);
      },
    );

  program
    .command("report")
    .description("show a run's scores and effects")
    .argument("<folder>", "a run's folder")
    .action(async (folder) => print(await reportOn(folder)));
}

async function reportOn(path: string): Promise<Printout> {
  const report = await (await RunFolder.open(path)).report();
  const { views, effects, verdict, notes, errors, tags, state, folder } = report;
  return {
    value: { views, effects, verdict, notes, errors, tags, state, folder },
    text: describeReport(report),
    status: report.failed > 0 ? PROBLEMS_FOUND : 0,
  };
}
