// Tasks that say the same thing, which must never straddle a split.
import type { Task } from "./task";

const essence = (text: string): string =>
  text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[\s\p{P}]+/gu, "");

/** The same question may be sharded in two ways, or its shards put in another order. */
function signatures({ shards, full }: Task): string[] {
  const essences = shards.map(essence);
  return [essences.join(""), essences.toSorted().join(""), ...(full === undefined ? [] : [essence(full)])];
}

/** Tasks joined by any chain of shared signatures. */
export function duplicateGroups(tasks: Task[]): Task[][] {
  const groupWith = new Map<string, Task[]>();
  const groups = new Set<Task[]>();
  for (const task of tasks) {
    const met = new Set(
      signatures(task).flatMap((signature) =>
        groupWith.has(signature) ? [groupWith.get(signature) ?? []] : [],
      ),
    );
    const [largest = [], ...others] = [...met].sort((a, b) => b.length - a.length);
    for (const other of others) groups.delete(other);
    for (const joining of [task, ...others.flat()]) {
      largest.push(joining);
      for (const signature of signatures(joining)) groupWith.set(signature, largest);
    }
    groups.add(largest);
  }
  return [...groups];
}
