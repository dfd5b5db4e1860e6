import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { compareRuns, hasRegressed, standingsOf } from "../../server/comparison/compare";
import { promptLibrary } from "../../server/comparison/prompts";
import { planRuns } from "../../server/comparison/several";
import { scratch, taskFile } from "../support/scratch";
import { hasReplied, played, type Respond, RIGHT, sums, taskNumber, WRONG } from "../support/scripted-runs";

const perfect: Respond = () => RIGHT;
/** Wrong over several turns, on the first tasks. */
const lostOn =
  (count: number): Respond =>
  (request) =>
    hasReplied(request) && taskNumber(request) < count ? WRONG : RIGHT;

describe("a comparison", () => {
  test("is B minus A in each view, and names the tasks that flipped", async () => {
    const [a, b] = [await played(lostOn(2)), await played(lostOn(14), { model: "ollama:new" })];
    const worse = await compareRuns(a, b);
    expect(worse.views.sharded).toMatchObject({ before: 90, after: 30, difference: -60, regressed: true });
    expect(worse.views.cleaned).toMatchObject({ difference: 0, regressed: false });
    expect(worse.flipped.map(({ task, view }) => `${view} ${task}`)).toEqual(
      sums(14)
        .slice(2)
        .map(({ id }) => `sharded ${id}`),
    );
    expect(worse.verdict).toMatch(/^B is worse in the sharded view \(-60 points/);
    expect(worse.runs.map(({ label }) => label)).toEqual(["SmolLM2-360M-Instruct", "new"]);
    expect(worse).toMatchObject({ changes: [{ setting: "model" }], warning: undefined, obstacles: [] });

    const better = await compareRuns(b, a);
    expect(better.views.sharded?.low).toBeCloseTo(-worse.views.sharded.high);
    expect(hasRegressed(better)).toBe(false);
  });

  test("pairs by id whatever the order, and leaves out tasks that are not the same in both", async () => {
    const edited = sums(22).slice(1).reverse();
    edited[5] = { ...edited[5], expect: { number: 2 } };
    edited[6] = { ...edited[6], tags: ["no change"] };
    const comparison = await compareRuns(await played(lostOn(9)), await played(lostOn(9), { tasks: edited }));
    expect(comparison).toMatchObject({
      tasks: 18,
      flipped: [],
      views: { sharded: { difference: 0 } },
      obstacles: [],
    });
    expect(comparison.notes[0]).toBe(
      "Left out: 1 task only in A, 2 tasks only in B, and 1 task whose turns or check changed.",
    );
  });

  test("takes an error out with its partner, and is then unfit for a gate", async () => {
    // The second sample of every chat fails in B, and is the one that is wrong in A.
    const isSecond = (seen: Set<number>, request) =>
      request.messages.length === 6 && seen.size === seen.add(taskNumber(request)).size;
    const [inA, inB] = [new Set<number>(), new Set<number>()];
    const a = await played((request) => (isSecond(inA, request) ? WRONG : RIGHT), { samples: 2 });
    const b = await played(
      (request) => {
        if (isSecond(inB, request)) throw new Error("overloaded");
        return RIGHT;
      },
      { samples: 2 },
    );
    expect((await a.report()).views.sharded?.score).toBe(50);
    const comparison = await compareRuns(a, b);
    expect(comparison.views.sharded).toMatchObject({ before: 100, after: 100 });
    expect(comparison.obstacles).toEqual([
      expect.stringContaining("In run B, 20 conversations ended in an error"),
    ]);
  });

  test.each([
    ["B stopped early", { tokenBudget: 100 }, "Run B is not finished"],
    ["no task is shared", { tasks: sums(40).slice(20) }, "No task is the same"],
    ["most tasks changed", { tasks: [...sums(3), ...sums(20, { closing: "Go." }).slice(3)] }, "only 3 of 20"],
    ["no view is shared", { views: ["concat"] }, "no view in common"],
  ])("is unfit for a gate when %s", async (_, options, obstacle) => {
    const { obstacles } = await compareRuns(await played(perfect), await played(perfect, options as object));
    expect(obstacles).toEqual([expect.stringContaining(obstacle)]);
  });

  test("takes a run on some of the tasks and views, with more samples", async () => {
    const b = await played(perfect, { tasks: sums(5), views: ["sharded"], samples: 3 });
    const comparison = await compareRuns(await played(perfect), b);
    expect(comparison).toMatchObject({ tasks: 5, obstacles: [] });
    expect(Object.keys(comparison.views)).toEqual(["sharded"]);
    expect(comparison.verdict).toMatch(/cannot rule out a fall of \d+ points/);
  });

  test.each([
    [{ digest: "2" }, ["weights"]],
    [{ digest: "2", adapter: "tuned" }, ["adapter"]],
    [{ system: "New.", addedSystem: "More." }, ["system prompt"]],
    [{ tasks: sums(20, { system: "Edited in the task file." }) }, ["system prompt"]],
    [
      { model: "ollama:other", digest: "2", temperature: 0, maxTokens: 9 },
      ["model", "temperature", "max tokens"],
    ],
  ])("finds what changed, and warns if that is several things (%#)", async (options, settings) => {
    const { changes, warning, tasks } = await compareRuns(
      await played(perfect),
      await played(perfect, options),
    );
    expect(changes.map(({ setting }) => setting)).toEqual(settings);
    expect(warning !== undefined).toBe(settings.length > 1);
    expect(tasks).toBe(20);
  });

  test("shows where two long prompts part", async () => {
    const [a, b] = await Promise.all(
      ["Be kind.", "Be curt."].map((end) => played(perfect, { system: "Rule. ".repeat(50) + end })),
    );
    const [{ before, after }] = (await compareRuns(a, b)).changes;
    expect([before.slice(-8), after.slice(-8)]).toEqual(["Be kind.", "Be curt."]);
  });
});

test("standings hold each run against the first", async () => {
  const runs = await Promise.all(
    [10, 0, 15].map((lost) => played(lostOn(lost), { model: `ollama:m${lost}` })),
  );
  const { rows } = await standingsOf(runs);
  expect(rows.map(({ label, lead }) => [label, lead?.difference])).toEqual([
    ["m10", undefined],
    ["m0", 50],
    ["m15", -25],
  ]);
});

describe("several models and prompts", () => {
  const plan = (variations: object) =>
    planRuns(
      { tasks: taskFile(sums(2)), settings: {} },
      { models: [], systems: [], prompts: [], ...variations },
      "runs",
    );

  test("make one run each, a model's together, in folders that the same request finds again", async () => {
    const variations = { models: ["ollama:a", "ollama:b"], prompts: ["none", "ask-dont-guess"] };
    const runs = await plan(variations);
    expect(runs.map(({ label }) => label)).toEqual([
      "a, own prompt",
      "a, ask-dont-guess",
      "b, own prompt",
      "b, ask-dont-guess",
    ]);
    expect(runs[1].setup.settings.addedSystem).toBe(promptLibrary[0].text);
    expect((await plan(variations)).map(({ folder }) => folder)).toEqual(runs.map(({ folder }) => folder));
  });

  test("are refused before any starts if one is wrong", async () => {
    const empty = join(scratch(), "empty.txt");
    writeFileSync(empty, "\n");
    await expect(plan({ models: ["ollama:a", "b"] })).rejects.toThrow("does not say where it runs");
    await expect(plan({ models: ["ollama:a", "ollama:a"] })).rejects.toThrow("given twice");
    await expect(plan({ prompts: ["ask"] })).rejects.toThrow("neither a file nor one of ask-dont-guess");
    await expect(plan({ prompts: [empty] })).rejects.toThrow("is empty");
    await expect(plan({ models: Array(11).fill("x"), prompts: Array(10).fill("y") })).rejects.toThrow(
      "the limit is 100",
    );
  });
});

test("where a task lacks a view, as in a log, each view is compared on the tasks that have it", async () => {
  const [a, b] = [await played(perfect), await played(lostOn(20))];
  const paired = await b.paired();
  for (const task of paired.slice(5)) task.counted = task.counted.filter(({ view }) => view === "full");
  b.paired = async () => paired;
  const { views, flipped } = await compareRuns(a, b);
  expect(views).toMatchObject({ sharded: { difference: -100 }, full: { difference: 0 } });
  expect(flipped).toHaveLength(5);
});

test("a fall on tasks too few for any fall to show is unfit for a gate", async () => {
  const obstaclesOn = async (count: number, respond: Respond) => {
    const tasks = sums(count);
    return (await compareRuns(await played(perfect, { tasks }), await played(respond, { tasks }))).obstacles;
  };
  expect(await obstaclesOn(6, () => WRONG)).toEqual([expect.stringContaining("6 tasks cannot show even")]);
  expect(await obstaclesOn(6, perfect)).toEqual([]);
  expect(await obstaclesOn(7, lostOn(1))).toEqual([]);
});

test("one name on two servers that give no digest is a change", async () => {
  const [a, b] = [await played(perfect), await played(perfect)];
  Object.assign(a.manifest.model, { digest: null, address: "a" });
  Object.assign(b.manifest.model, { digest: null, address: "b" });
  expect((await compareRuns(a, b)).changes).toMatchObject([{ setting: "server's address" }]);
});
