// The flags that say where a fine-tune runs. A job's folder stores none of them.
import type { Command, OptionValues } from "@commander-js/extra-typings";
import type { Access } from "../backends/backend";
import { Failure } from "../failure";
import type { Job } from "../training/format";
import { count } from "./command";

type Placement = NonNullable<Access["placement"]>;

/** How and where to train. */
export interface Manner {
  detach: boolean | undefined;
  placement: Placement;
}

export const GPUS_HELP = "how many GPUs of each machine to use; without any, as many CPU processes";
export const MACHINES_HELP = "how many machines train together";
export const LEADER_HELP = "an address of the machine that has the job, and a free port there";

export const withPlacementOptions = <
  Args extends unknown[],
  Own extends OptionValues,
  Global extends OptionValues,
>(
  command: Command<Args, Own, Global>,
) =>
  command
    .optionsGroup("Several GPUs:")
    .option("--gpus <n>", GPUS_HELP, count)
    .option("--machines <n>", MACHINES_HELP, count)
    .option("--leader <host:port>", LEADER_HELP)
    .option("--launcher <command>", 'your own torchrun or "accelerate launch", with its flags');

function assertPossible({ machines = 1, leader, launcher }: Placement): void {
  if (launcher !== undefined && (machines > 1 || leader !== undefined))
    throw new Failure("--launcher sets up the machines itself. Leave out --machines and --leader.");
  if (machines > 1 !== (leader !== undefined))
    throw new Failure("Several machines need both --machines, from 2, and --leader HOST:PORT.");
  if (leader !== undefined && !/^[\w.-]+:\d{1,5}$/.test(leader))
    throw new Failure(`--leader is "${leader}". Give the first machine's address, such as 10.0.0.5:29500.`);
}

/** Parts these flags from a command's others. */
export function placed<Flags extends Placement>(flags: Flags) {
  const { gpus, machines, leader, launcher, modelFolder, ...others } = flags;
  const placement: Placement = { gpus, machines, leader, launcher, modelFolder };
  assertPossible(placement);
  return [placement, others] as const;
}

/** What a user should know, or do elsewhere, as a job starts. */
export function adviceOn({ choices, recipe }: Job, placement: Placement): string[] {
  const { gpus = 1, machines = 1, leader = "" } = placement;
  const inUpdate = Math.ceil(recipe.batch / recipe.updates);
  const idling = `Each update learns from ${inUpdate} of a step's conversations, so only that many of the ${gpus * machines} GPUs work on it. A larger --batch would use them all.`;
  const flags = `--model "${choices.model}" --gpus ${gpus} --machines ${machines} --leader ${leader}`;
  return [
    ...(inUpdate < gpus * machines ? [idling] : []),
    ...Array.from(
      { length: machines - 1 },
      (_, at) => `On machine ${at + 1}, run: unlost jobs join ${flags} --machine ${at + 1}`,
    ),
  ];
}
