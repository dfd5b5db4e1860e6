// Gradual sharding: the same facts in 1, 2, … turns.
import { joinTurns } from "../conversation/messages";
import { Failure } from "../failure";
import type { Task } from "../tasks/task";

/** From two turns up the intent stands alone, and the facts are dealt out evenly and in order. */
export function mergeShards(shards: string[], turns: number): string[] {
  if (turns === 1) return [joinTurns(shards)];
  const edge = (group: number) => 1 + Math.ceil((group * (shards.length - 1)) / (turns - 1));
  const facts = Array.from({ length: turns - 1 }, (_, group) => shards.slice(edge(group), edge(group + 1)));
  return [shards.slice(0, 1), ...facts].map(joinTurns);
}

/** Each task that has a check, once for each number of turns, to be played in the sharded view. */
export function graduate(tasks: Task[]): Task[] {
  const checked = tasks.filter(({ expect }) => expect);
  if (checked.length === 0) throw new Failure('Gradual sharding needs scores. Give the tasks an "expect".');
  return checked.flatMap((task) =>
    task.shards.map((_, index) => ({
      ...task,
      id: `${task.id}@${index + 1}`,
      shards: mergeShards(task.shards, index + 1),
      mergedFrom: task.id,
    })),
  );
}
