// The flags of every command that plays conversations.
import { resolve } from "node:path";
import type { Command, OptionValues } from "@commander-js/extra-typings";
import { parseModel } from "../backends/connect";
import { Failure } from "../failure";
import type { Execution } from "../protocol";
import { settingsSchema } from "../runs/format";
import { accessTo, count, number } from "./command";

export const defaults = settingsSchema.parse({});
export const MODEL_HELP = "ollama:NAME, openai:NAME or hf:REPO_OR_FOLDER";
export const DATABASES_HELP = "where the databases of sql checks are, if not beside the task file";

export const commaList = (text: string): string[] => text.split(",").map((item) => item.trim());
export const repeated = (value: string, earlier?: string[]): string[] => [...(earlier ?? []), value];

/** Each command adds its own `--model`. */
export const withReplyOptions = <
  Args extends unknown[],
  Own extends OptionValues,
  Global extends OptionValues,
>(
  command: Command<Args, Own, Global>,
) =>
  command
    .option("--url <url>", "the model's server; its key is read from UNLOST_API_KEY")
    .option("--adapter <folder>", "a LoRA adapter for an hf: model", (path) => resolve(path))
    .option("--seed <n>", "the seed of all sampling", number, defaults.seed)
    .option("--max-tokens <n>", "the limit of each reply", count, defaults.maxTokens)
    .option("--temperature <t>", "0 is greedy", number, defaults.temperature)
    .option("--top-k <k>", "0 keeps every token", number, defaults.topK)
    .option("--top-p <p>", "1 keeps every token", number, defaults.topP)
    .option("--context <n>", "tokens for a prompt and its reply", count)
    .option("--think", "let a reasoning model think")
    .option(
      "--helper-model <model>",
      "the judge, and under --protocol lic the user and the reader of replies (default: the model itself)",
    )
    .option("--helper-url <url>", "the judge's server; its key is read from UNLOST_HELPER_API_KEY")
    .option("--concurrency <n>", "conversations at once (default: what suits the backend)", count);

export const withModelOptions = <
  Args extends unknown[],
  Own extends OptionValues,
  Global extends OptionValues,
>(
  command: Command<Args, Own, Global>,
) =>
  withReplyOptions(command).option(
    "--samples <n>",
    "conversations for each task and view",
    count,
    defaults.samples,
  );

interface Flags {
  model: string;
  url?: string;
  helperModel?: string;
  helperUrl?: string;
  concurrency?: number;
  tokenBudget?: number;
}

export function executionOf({
  model,
  url,
  helperModel,
  helperUrl,
  concurrency,
  tokenBudget,
}: Flags): Execution {
  if (url !== undefined && parseModel(model).kind === "hf")
    throw new Failure("--url is for a model on a server. Add --model ollama:NAME or openai:NAME.");
  if (helperUrl !== undefined && helperModel === undefined)
    throw new Failure("--helper-url needs --helper-model.");
  const helperKey = process.env.UNLOST_HELPER_API_KEY;
  return { access: accessTo(url), helperUrl, helperKey, concurrency, tokenBudget };
}
