import { cpSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { CONSOLIDATE, RECAP, SNOWBALL } from "../../server/conversation/remedies";
import { SharedClock } from "../../server/runs/clock";
import { setUp } from "../../server/runs/experiment";
import { RunFolder } from "../../server/runs/folder";
import { plan } from "../../server/runs/plan";
import { runWith } from "../../server/runs/run";
import { linesOf, scratch, taskFile } from "../support/scratch";
import { scriptedModel, scriptedRun } from "../support/scripted-model";

const task = {
  id: "sum",
  system: "Add.",
  shards: ["Add my numbers.", "One is 2.", "One is 5."],
  closing: "Answer now.",
  expect: { number: 7 },
};
const list = "- Add my numbers.\n- One is 2.\n- One is 5.";
const last = ({ messages }) => messages.at(-1).content;

/** Lost in any chat, unless the last turn repeats the facts. */
const forgetful = () =>
  scriptedModel((request) => {
    if (last(request).startsWith(CONSOLIDATE)) return "What is 2 + 5?";
    return `Seed ${request.seed}. The answer is ${/2[^]*5/.test(last(request)) ? 7 : 2}.`;
  });

describe("the remedies", () => {
  const views = ["sharded", "recap", "snowball", "consolidated"];

  test("send what they promise, and make the calls that were announced", async () => {
    const model = forgetful();
    const { setup, run, result, report } = scriptedRun([task], { views });
    await run(model);
    expect(model.requests).toHaveLength(3 + 1 + 3 + 2);
    expect(plan(setup.tasks, setup.settings)).toMatchObject({ conversations: 4, calls: 9 });
    expect(result("recap").turns.slice(0, 3)).toEqual(result("sharded").turns);
    expect(result("recap").turns[3].user).toBe(`${RECAP}\n${list}\n\nAnswer now.`);
    expect(result("snowball").turns.map(({ user }) => user)).toEqual([
      "Add my numbers.",
      `${SNOWBALL}\n- Add my numbers.\n\nOne is 2.`,
      `${SNOWBALL}\n- Add my numbers.\n- One is 2.\n\nOne is 5.\n\nAnswer now.`,
    ]);
    expect(result("consolidated")).toMatchObject({
      hidden: [{ user: `${CONSOLIDATE}\n\n${list}` }],
      turns: [{ user: "What is 2 + 5?\n\nAnswer now." }],
    });
    expect((await report()).views).toMatchObject({
      sharded: {
        score: 0,
        cost: { calls: 3, promptTokens: 120 },
        answerCost: { calls: 1, promptTokens: 60 },
      },
      recap: { score: 100, cost: { calls: 4 }, answerCost: { calls: 2, promptTokens: 140 } },
      snowball: { score: 100 },
      consolidated: { score: 100, answerCost: { calls: 2, replyTokens: 10 } },
    });
  });

  test("recap is the same conversation with and without the sharded view", async () => {
    const [alone, beside] = [scriptedRun([task], { views: ["recap"] }), scriptedRun([task], { views })];
    await Promise.all([alone.run(forgetful()), beside.run(forgetful())]);
    const replies = ({ result }) => result("recap").turns.map(({ reply }) => reply);
    expect(replies(alone)).toEqual(replies(beside));
    expect(alone.results()).toHaveLength(1);
  });

  test("a resumed recap carries on the stored chat", async () => {
    const { run, result, results } = scriptedRun([task], { views: ["sharded", "recap"] });
    await run(
      scriptedModel((request) => (last(request).startsWith(RECAP) ? Promise.reject(Error("No.")) : "Old")),
    );
    const model = scriptedModel(() => "New");
    await run(model);
    expect(model.requests).toHaveLength(1);
    expect(result("recap").turns.map(({ reply }) => reply)).toEqual(["Old", "Old", "Old", "New"]);
    expect(results()).toHaveLength(2);
  });

  test("seconds are those of the model, hidden calls included", async () => {
    const { run, report } = scriptedRun([task], { views: ["consolidated"] });
    await run(scriptedModel(() => sleep(30, "7")));
    expect((await report()).views.consolidated.cost.seconds).toBeGreaterThan(0.05);
  });
});

test("calls that overlap share their seconds", async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const clock = new SharedClock();
  const calls = [1000, 3000].map((ms) => clock.time(() => new Promise((resolve) => setTimeout(resolve, ms))));
  await vi.runAllTimersAsync();
  expect((await Promise.all(calls)).map(([, seconds]) => seconds)).toEqual([0.5, 2.5]);
});

test("a slow grade holds up no generation, and the model's limit still holds", async () => {
  const { run } = scriptedRun([{ ...task, expect: { rubric: "Adds." } }], { views: ["sharded"], samples: 5 });
  let [busy, busiest] = [0, 0];
  const model = scriptedModel(async () => {
    busiest = Math.max(busiest, ++busy);
    await sleep(1);
    busy--;
    return "7";
  }, 1);
  const judge = scriptedModel(async () => {
    while (model.requests.length < 15) await sleep(5);
    return '{"reason": "Yes.", "pass": true}';
  });
  expect(await run(model, judge)).toBe("finished");
  expect(busiest).toBe(1);
});

test("a released folder opens, and resumes with the seeds that it began with", async () => {
  const folder = scratch();
  cpSync(join(__dirname, "../fixtures/format-1-run"), folder, { recursive: true });
  const old = await RunFolder.open(folder);
  expect(await old.report()).toMatchObject({ failed: 1, effects: { contamination: { difference: 100 } } });

  const setup = { source: "old", tasks: old.tasks, settings: old.manifest.settings };
  const model = scriptedModel(
    ({ seed, messages }) => `Seed ${seed}. The answer is ${messages.length > 2 ? 2 : 7}.`,
  );
  const play = (path) =>
    runWith({ model, helper: model }, setup, path, {}, { signal: new AbortController().signal });
  await play(folder);
  expect(model.requests).toHaveLength(3);
  const fresh = scratch();
  await play(fresh);
  const texts = (path) =>
    linesOf(path, "results.jsonl")
      .map(({ task, view, sameAs, turns }) =>
        [task, view, sameAs, ...turns.flatMap((turn) => [turn.user, turn.reply])].join(),
      )
      .sort();
  expect(texts(fresh)).toEqual(texts(folder));
});

describe("choosing tasks", () => {
  const ids = async (choice) => {
    const tasks = taskFile(["a1", "b1", "a2", "b2", "c1"].map((id) => ({ id, shards: [id], tags: [id[0]] })));
    return (await setUp({ tasks, settings: {}, ...choice })).tasks.map(({ id }) => id);
  };

  test("by id, and by tag with a limit for each", async () => {
    expect(await ids({ only: ["c1", "a2"] })).toEqual(["a2", "c1"]);
    expect(await ids({ tags: ["b", "a"], limit: 1 })).toEqual(["a1", "b1"]);
  });

  test("names what the file lacks", async () => {
    await expect(ids({ only: ["a1", "z"] })).rejects.toThrow('no task "z"');
    await expect(ids({ tags: ["z"] })).rejects.toThrow('tag "z". Its tags include a, b, c.');
  });
});
