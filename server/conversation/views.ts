import { Random } from "../random";
import type { Task } from "../tasks/task";
import { clean, joinTurns, user } from "./messages";
import { asList, recapTurn, snowballTurn } from "./remedies";

export const remedyNames = ["recap", "snowball", "consolidated"] as const;
export const viewNames = ["full", "concat", "shuffled", "sharded", "cleaned", ...remedyNames] as const;
export type ViewName = (typeof viewNames)[number];

/** The views in which the model answers each of the user's turns, and no more. */
export const isChat = (view: ViewName): boolean => view === "sharded" || view === "snowball";

/** The user turns to play. The model answers each, and the last reply is the one that counts. */
type View = (task: Task, seed: number) => string[];

export const withClosing = (text: string, { closing }: Task): string =>
  closing ? joinTurns([text, closing]) : text;

export function withoutClosing(text: string, task: Task): string {
  const ending = withClosing("", task);
  return ending && text.endsWith(ending) ? text.slice(0, -ending.length) : text;
}

const closed = (turns: string[], task: Task): string[] =>
  turns.map((text, turn) => (turn === turns.length - 1 ? withClosing(text, task) : text));

const cleaned: View = ({ shards }) => clean(shards.map(user)).map(({ content }) => content);

const views: Record<ViewName, View> = {
  full: (task, seed) => (task.full === undefined ? cleaned(task, seed) : [task.full]),
  concat: ({ shards }) => [asList(shards)],
  shuffled: ({ shards }, seed) => [
    asList([...shards.slice(0, 1), ...new Random(seed).shuffled(shards.slice(1))]),
  ],
  sharded: ({ shards }) => shards,
  cleaned,
  recap: (task) => [...closed(task.shards, task), recapTurn(task.shards)],
  snowball: ({ shards }) => shards.map((shard, turn) => snowballTurn(shards.slice(0, turn), shard)),
  /** What the model rewrites, and never sees as it stands. */
  consolidated: ({ shards }) => shards,
};

export const userTurns = (view: ViewName, task: Task, seed: number): string[] =>
  closed(views[view](task, seed), task);
