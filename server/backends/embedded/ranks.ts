// The command that starts the engine as several ranks.
import { version } from "../../../package.json";
import type { Access } from "../backend";
import { fromAnywhere } from "./process";

export type Placement = NonNullable<Access["placement"]>;

const RANK = ["-m", "engine.ranks"];

/** What every machine must have in common. */
export const identityOf = (digest: string): string => `Unlost ${version} with the model ${digest}`;

/** Undefined where one plain process does. Machines count from 0, and the first holds the job. */
export function launchCommand(python: string, placement: Placement, machine = 0): string[] | undefined {
  const { gpus = 1, machines = 1, leader = "", launcher } = placement;
  // Words, not a line for a shell. Double quotes keep a path with spaces together.
  const words = launcher?.match(/(?:"[^"]*"|[^\s"])+/g)?.map((word) => word.replaceAll('"', ""));
  if (words) return [...words, ...RANK];
  if (gpus * machines === 1) return undefined;
  const [host, port] = leader.split(":");
  const meeting = host
    ? [`--nnodes=${machines}`, `--node-rank=${machine}`, `--master-addr=${host}`, `--master-port=${port}`]
    : ["--standalone", "--local-addr=127.0.0.1"];
  return [
    fromAnywhere(python),
    "-m",
    "torch.distributed.run",
    `--nproc-per-node=${gpus}`,
    ...meeting,
    ...RANK,
  ];
}
