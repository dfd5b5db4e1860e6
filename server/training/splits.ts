// Training, validation and test. Tasks that say the same thing always land in the same split.
import { Failure } from "../failure";
import { Random } from "../random";
import { duplicateGroups } from "../tasks/duplicates";
import type { Task } from "../tasks/task";
import type { Choices } from "./format";

export type Splits = Record<"training" | "validation" | "test", Task[]>;

const TEST_SHARE = 0.3;
const VALIDATION_SHARE = 0.15;

/** Given `test`, its duplicates among `tasks` are left out. */
export function split(
  tasks: Task[],
  test: Task[] | undefined,
  { seed, testTasks, validationTasks }: Pick<Choices, "seed" | "testTasks" | "validationTasks">,
): Splits {
  const given = new Set(test);
  const groups = duplicateGroups([...given, ...tasks]).filter(
    (group) => !group.some((task) => given.has(task)),
  );
  const needed = test ? 2 : 3;
  if (groups.length < needed) {
    throw new Failure(
      `A fine-tune needs at least ${needed} different tasks, so that some can be held out, and has ${groups.length}. A few hundred are usual.`,
    );
  }

  const remaining = new Random(seed, "splits").shuffled(groups);
  const holdOut = (most: number, share: number, groupsToLeave: number): Task[] => {
    const wanted = Math.min(most, Math.ceil(tasks.length * share));
    const held: Task[] = [];
    while (held.length < wanted && remaining.length > groupsToLeave) held.push(...(remaining.pop() ?? []));
    return held.slice(0, most);
  };
  return {
    test: test?.slice(0, testTasks) ?? holdOut(testTasks, TEST_SHARE, 2),
    validation: holdOut(validationTasks, VALIDATION_SHARE, 1),
    training: remaining.flat(),
  };
}
