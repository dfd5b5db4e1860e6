import { Random } from "../random";
import type { Task } from "../tasks/task";
import { clean, joinTurns, user } from "./messages";

export const viewNames = ["full", "concat", "shuffled", "sharded", "cleaned"] as const;
export type ViewName = (typeof viewNames)[number];

/** The user turns to play. The model answers each, and the last reply is the one that counts. */
type View = (task: Task, seed: number) => string[];

const asList = (shards: string[]): string => shards.map((shard) => `- ${shard}`).join("\n");
const cleaned: View = ({ shards }) => clean(shards.map(user)).map(({ content }) => content);

const views: Record<ViewName, View> = {
  full: (task, seed) => (task.full === undefined ? cleaned(task, seed) : [task.full]),
  concat: ({ shards }) => [asList(shards)],
  shuffled: ({ shards }, seed) => [
    asList([...shards.slice(0, 1), ...new Random(seed).shuffled(shards.slice(1))]),
  ],
  sharded: ({ shards }) => shards,
  cleaned,
};

export function userTurns(view: ViewName, task: Task, seed: number): string[] {
  const turns = views[view](task, seed);
  return task.closing ? [...turns.slice(0, -1), joinTurns([...turns.slice(-1), task.closing])] : turns;
}
