import { cpSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Failure } from "../../server/failure";
import { RunFolder } from "../../server/runs/folder";
import { curveOf } from "../../server/sharding/curve";
import { graduate, mergeShards } from "../../server/sharding/gradual";
import { Standings } from "../../server/sharding/standings";
import { TestFollower } from "../../server/sharding/test-outcomes";
import { chanceOfGap, verifiedRun, VERIFYING_VIEWS } from "../../server/sharding/verify";
import { readTaskFile } from "../../server/tasks/read";
import { scratch, taskFile } from "../support/scratch";
import { scriptedModel, scriptedRun } from "../support/scripted-model";

const task = (id: string, facts = ["It is red."], more = {}) => ({
  id,
  shards: [`Describe ${id}.`, ...facts],
  full: `Describe the red ${id}.`,
  expect: { contains: "red" },
  ...more,
});
const parrot = () => scriptedModel(({ messages }) => messages.at(-1)?.content ?? "");

async function played(tasks: object[], settings: object, model = parrot()) {
  const run = scriptedRun(tasks, settings);
  await run.run(model);
  return RunFolder.open(run.folder);
}

describe("verification", () => {
  const tasks = [
    task("sound"),
    task("lossy", ["It is big."]),
    task("hard", [], { expect: { contains: "x-ray" } }),
  ];
  const verified = async (samples: number) =>
    verifiedRun(await (await played(tasks, { views: VERIFYING_VIEWS, samples })).paired());

  test("tells lost facts from a task that the model cannot do at all", async () => {
    const { tasks: found, verdict } = await verified(4);
    expect(found.map(({ finding }) => finding)).toEqual(["passed", "failed", "unsolved"]);
    expect(found[1].message).toContain("full 100, concat 0, shuffled 0, on 4 samples each");
    expect(verdict).toMatch(/^1 of 3 tasks reached 0.8 × full. 1 fell clearly short. 1 cannot be judged/);
  });

  test("says that a miss on few samples may be chance", async () => {
    expect((await verified(2)).tasks[1]).toMatchObject({
      finding: "doubtful",
      message: expect.stringContaining("may be chance"),
    });
  });

  test.each([
    [4, 0, 4, 1 / 70],
    [3, 1, 4, 17 / 70],
    [9, 3, 10, 0.009883],
  ])("%i against %i of %i has Fisher's chance", (full, other, samples, chance) => {
    const score = (right: number) => ({ view: "full" as const, score: (100 * right) / samples, samples });
    expect(chanceOfGap(score(full), score(other))).toBeCloseTo(chance, 5);
  });
});

describe("gradual sharding", () => {
  test("keeps every shard in order, evenly, with the intent alone", () => {
    fc.assert(
      fc.property(fc.integer({ min: 2, max: 30 }), fc.nat(), (length, any) => {
        const shards = Array.from({ length }, (_, index) => `s${index}`);
        const turns = 2 + (any % (length - 1));
        const groups = mergeShards(shards, turns).map((turn) => turn.split("\n\n"));
        const sizes = groups.slice(1).map((group) => group.length);
        expect([groups.length, groups[0], groups.flat()]).toEqual([turns, ["s0"], shards]);
        expect(Math.max(...sizes) - Math.min(...sizes)).toBeLessThanOrEqual(1);
      }),
      { seed: 1 },
    );
  });

  // The parrot is right as long as the colour is in the last turn.
  const long = (id: string) => task(id, ["It is red.", "It is big."]);
  const curve = async (tasks: ReturnType<typeof task>[], samples = 1) =>
    curveOf(await (await played(graduate(tasks), { views: ["sharded"], samples })).paired());

  test("finds the turn at which the loss begins, on the same tasks throughout", async () => {
    const { points, verdict } = await curve([...[..."abcdefghi"].map(long), task("short")]);
    expect(points.map(({ score, tasks }) => [score, tasks])).toEqual([
      [100, 10],
      [100, 10],
      [10, 9],
    ]);
    expect(verdict).toBe("The score is 100 in one turn and 10 in 3. The loss is clear from 3 turns.");
  });

  test("judges a lone task by its samples", async () => {
    expect((await curve([long("a")], 2)).verdict).toContain("too little evidence");
    expect((await curve([long("a")], 10)).verdict).toContain("clear from 3 turns");
  });
});

test("a test passes, fails with both replies, or errors", async () => {
  const model = scriptedModel(({ messages }) => {
    if (messages[0].content.includes("broken")) throw new Failure("No reply.");
    return messages.at(-1)?.content ?? "";
  });
  const tasks = [task("sound"), task("spoilt", ["It is red.", "It is big."]), task("broken")];
  const follower = new TestFollower(
    (await played(tasks, { views: ["sharded", "cleaned"], samples: 2 }, model)).path,
  );
  const outcomes = Object.fromEntries((await follower.news("sharded")).map((one) => [one.task, one]));
  expect(outcomes).toMatchObject({
    sound: { state: "passed" },
    broken: { state: "errored", message: "No reply." },
    spoilt: {
      state: "failed",
      reply: "It is big.",
      cleanedReply: "Describe spoilt.\n\nIt is red.\n\nIt is big.",
    },
  });
  expect(outcomes.spoilt.message).toContain("contaminated 0 of 2 right, cleaned 2 of 2 right");
  expect(await follower.news("sharded")).toEqual([]);
});

test("the last scores join runs of one model, and leave a task that has changed", async () => {
  const root = scratch();
  const entriesOf = async (tasks: object[]) => (await readTaskFile(taskFile(tasks))).entries;
  const entries = await entriesOf([task("kept", ["It is big."]), task("edited")]);
  const runs = [{ model: "hf:old", views: ["cleaned"] }, { views: VERIFYING_VIEWS }, { views: ["sharded"] }];
  for (const [index, settings] of runs.entries()) {
    const tasks = entries.map((entry) => entry.task);
    cpSync((await played(tasks, settings)).path, join(root, `run ${index}`), { recursive: true });
  }
  const now = await entriesOf([task("edited", ["It is dark red."]), task("kept", ["It is big."])]);
  const { tasks } = await new Standings().of("some.tasks.jsonl", now, root);
  expect(tasks).toMatchObject([
    { id: "kept", range: { start: { line: 1 } }, verification: { finding: "doubtful" } },
  ]);
  expect(tasks[0].scores.map(({ view }) => view)).toEqual(["full", "concat", "shuffled", "sharded"]);
});
