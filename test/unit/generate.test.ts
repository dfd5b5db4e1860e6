import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { Failure } from "../../server/failure";
import { families, generateTasks } from "../../server/tasks/generate";
import { taskSchema } from "../../server/tasks/task";

const read = (path: string) => readFileSync(new URL(`../../${path}`, import.meta.url), "utf8");

describe.each(families.map(({ name }) => name))("the %s family", (family) => {
  const generate = (count: number, seed = 0, difficulty?: number) =>
    generateTasks({ family, count, seed, difficulty });

  it("repeats itself for a seed, whatever the count", () => {
    expect(generate(50).slice(0, 7)).toEqual(generate(7));
  });

  it("gives other tasks and ids for another seed or difficulty", () => {
    const tasks = [...generate(20, 1), ...generate(20, 11), ...generate(20, 1, 3)];
    expect(new Set(tasks.map(({ id }) => id)).size).toBe(60);
    expect(new Set(tasks.map(({ full }) => full)).size).toBe(60);
  });

  it("has thousands of distinct tasks even at the lowest difficulty", () => {
    expect(new Set(generate(5000, 0, 1).map(({ shards }) => shards.join())).size).toBe(5000);
  });

  it("gives complete tasks, with more turns as they get harder", () => {
    const turns = [1, 2, 3, 4, 5].map((difficulty) => {
      const tasks = generate(100, 0, difficulty);
      for (const task of tasks) {
        expect(
          taskSchema.required({ full: true, closing: true, expect: true, tags: true }).parse(task),
        ).toEqual(task);
        expect(JSON.stringify(task)).not.toMatch(/#|undefined|NaN/);
        expect(new Set(task.shards).size).toBe(task.shards.length);
      }
      return tasks.flatMap(({ shards }) => shards).length;
    });
    expect(turns).toEqual(turns.toSorted((a, b) => a - b));
    expect(turns[4]).toBeGreaterThan(2 * turns[0]);
  });
});

it("mixes the families evenly", () => {
  const tags = generateTasks({ family: "mixed", count: 5, seed: 0 }).map(({ tags }) => tags?.[0]);
  expect(tags).toEqual(["forms", "arithmetic", "constraints", "corrections", "forms"]);
});

it.each([
  [{ family: "poems" }, /"poems".*forms, arithmetic, constraints, corrections, mixed/],
  [{ difficulty: 0 }, /1, 2, 3, 4, 5/],
  [{ difficulty: 2.5 }, /1, 2, 3, 4, 5/],
  [{ count: 0 }, /from 1 to 100000/],
  [{ count: 1e9 }, /from 1 to 100000/],
])("refuses %o", (bad, message) => {
  const attempt = () => generateTasks({ family: "forms", count: 1, seed: 0, ...bad });
  expect(attempt).toThrow(Failure);
  expect(attempt).toThrow(message);
});

it("made the starter tasks, with the documented command", () => {
  const command = /generate (\w+) --count (\d+) --seed (\d+) --out media\/starter/.exec(
    read("docs/generate.md"),
  );
  const [, family, count, seed] = command ?? [];
  const starter = read("media/starter.tasks.jsonl").trim().split("\n");
  expect(starter.map((line) => JSON.parse(line))).toEqual(
    generateTasks({ family, count: +count, seed: +seed }),
  );
});
