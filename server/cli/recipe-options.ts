// The flags of every command that trains.
import type { Command, OptionValues } from "@commander-js/extra-typings";
import type { ChoicesInput, FineTune } from "../protocol";
import { readPromptFile } from "../tasks/read";
import { choicesSchema } from "../training/format";
import { count, number } from "./command";

const defaults = choicesSchema.parse({});

export const withRecipeOptions = <
  Args extends unknown[],
  Own extends OptionValues,
  Global extends OptionValues,
>(
  command: Command<Args, Own, Global>,
  preset: string,
) =>
  command
    .option("--model <model>", "hf:REPO_OR_FOLDER", defaults.model)
    .option("--detach", "train in the background")
    .option("--dry-run", "estimate what it needs, and stop")
    .option("--seed <n>", "the seed of the splits, the order and all sampling", number, defaults.seed)
    .option("--system <file>", "a system prompt that replaces the tasks' own")
    .option("--test <tasks>", "test on this file, and not on a part of the first")
    .option("--test-tasks <n>", "the most tasks to test on", count, defaults.testTasks)
    .option(
      "--validation-tasks <n>",
      "the most tasks to choose a checkpoint on",
      count,
      defaults.validationTasks,
    )
    .optionsGroup("Recipe (each replaces the preset's value):")
    .option(
      "--preset <name>",
      "default; paper-objective, which fits the paper to this machine; or paper",
      preset,
    )
    .option("--steps <n>", "rounds of playing and learning", count)
    .option("--batch <n>", "conversations in a step", count)
    .option("--updates <n>", "optimiser updates in a step", count)
    .option("--learning-rate <rate>", "of AdamW", number)
    .option("--schedule <shape>", "of the learning rate: constant, or linear down to 0")
    .option("--rank <n>", "of the LoRA", count)
    .option("--alpha <n>", "of the LoRA (default: twice the rank)", count)
    .option("--ema <share>", "how much of itself the teacher keeps at each update; 1 freezes it", number)
    .option("--teacher-temperature <t>", "under 1, the teacher's likelier tokens count for more", number)
    .option("--teacher-turns <how>", "joined into one message, or separate")
    .option("--reference <what>", "the teacher reads the turns and the task restated, or the full task alone")
    .option("--middle-turns <which>", "to train on: none, one or all")
    .option("--middle-loss <divergence>", "jensen-shannon or reverse-kl")
    .option("--weighting <how>", "of the middle turns: reliability or uniform")
    .option("--preservation <chance>", "that a step trains on one-message tasks", number)
    .option("--max-tokens <n>", "the limit of every reply", count)
    .option("--middle-tokens <n>", "the limit of each earlier reply", count)
    .option("--answer-tokens <n>", "the limit of the last reply", count)
    .option("--validate-every <n>", "steps between validations", count);

interface Flags {
  test?: string;
  system?: string;
  maxTokens?: number;
}

export async function fineTuneOf(
  tasks: string,
  { test, system, maxTokens, ...chosen }: Flags,
): Promise<FineTune> {
  const choices: ChoicesInput = {
    ...(maxTokens && { middleTokens: maxTokens, answerTokens: maxTokens }),
    ...chosen,
  };
  return { tasks, test, choices, system: system === undefined ? undefined : await readPromptFile(system) };
}
