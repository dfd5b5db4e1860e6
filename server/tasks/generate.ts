import { Failure } from "../failure";
import { Random } from "../random";
import { arithmetic } from "./families/arithmetic";
import { constraints } from "./families/constraints";
import { corrections } from "./families/corrections";
import { difficulties, type Family } from "./families/family";
import { forms } from "./families/forms";
import type { Task } from "./task";

const DEFAULT_DIFFICULTY = 2;
const MAX_COUNT = 100_000;
/** This many duplicates in a row mean that a family has next to nothing new left. */
const MAX_REPEATS = 1000;

const distinct = [forms, arithmetic, constraints, corrections];

/** A choice takes turns among its members, so that even a short mixed file is balanced. */
const choices = [
  ...distinct.map((family) => ({ ...family, members: [family] })),
  { name: "mixed", description: "The other families, in turn", members: distinct },
];

export const families: Pick<Family, "name" | "description">[] = choices.map(({ name, description }) => ({
  name,
  description,
}));

export interface Generation {
  family: string;
  count: number;
  seed: number;
  difficulty?: number;
}

/** The same arguments give the same tasks, and a larger count only adds to them. */
export function generateTasks({ family, count, seed, difficulty = DEFAULT_DIFFICULTY }: Generation): Task[] {
  const members = choices.find(({ name }) => name === family)?.members;
  if (!members)
    throw new Failure(
      `There is no task family "${family}". Choose one of ${families.map(({ name }) => name).join(", ")}.`,
    );
  const level = difficulties.find((known) => known === difficulty);
  if (!level)
    throw new Failure(`There is no difficulty ${difficulty}. Choose one of ${difficulties.join(", ")}.`);
  if (!Number.isInteger(count) || count < 1 || count > MAX_COUNT)
    throw new Failure(`Cannot generate ${count} tasks. Give a whole number from 1 to ${MAX_COUNT}.`);

  const random = new Random(family, seed, level);
  const tasks: Task[] = [];
  const seen = new Set<string>();

  const draftNew = ({ draft }: Family) => {
    for (let repeats = 0; repeats < MAX_REPEATS; repeats++) {
      const task = draft(random, level);
      const words = task.shards.join("\n");
      if (seen.has(words)) continue;
      seen.add(words);
      return task;
    }
    throw new Failure(
      `The ${family} family ran out of new tasks after ${tasks.length}. Lower the count or raise the difficulty.`,
    );
  };

  while (tasks.length < count)
    for (const member of members.slice(0, count - tasks.length)) {
      const { kind, ...task } = draftNew(member);
      tasks.push({
        id: `${family}-d${level}-s${seed}-${tasks.length + 1}`,
        ...task,
        tags: [member.name, kind],
      });
    }
  return tasks;
}
