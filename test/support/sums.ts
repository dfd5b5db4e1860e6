import type { Task } from "../../server/tasks/task";

export const RIGHT = "The answer is 7.";
export const WRONG = "The answer is 2.";

export const sums = (count: number, more: Partial<Task> = {}): Task[] =>
  Array.from({ length: count }, (_, index) => ({
    id: `t${index}`,
    system: "End with a number.",
    shards: [`Task ${index}.`, "Add 2.", "Add 5."],
    expect: { number: 7 },
    ...more,
  }));
