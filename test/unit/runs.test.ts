import { appendFileSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { Failure } from "../../server/failure";
import { RunFolder } from "../../server/runs/folder";
import { settingsSchema } from "../../server/runs/format";
import { runLibrary } from "../../server/runs/library";
import { plan } from "../../server/runs/plan";
import { runWith, startRun } from "../../server/runs/run";
import { linesOf, scratch } from "../support/scratch";

const tasks = ["a", "b", "c"].map((id) => ({
  id,
  shards: [`Task ${id}.`, "Add 2.", "Add 5."],
  full: `Task ${id}: 2 + 5.`,
  expect: { number: 7 },
}));

/** A model that is right unless it has replied before. */
function experiment({ settings = {}, with: chosen = tasks, folder = scratch() } = {}) {
  const setup = {
    source: "some.tasks.jsonl",
    tasks: chosen,
    settings: settingsSchema.parse({ samples: 2, ...settings }),
  };
  const requests = [];
  const run = ({
    before = () => {},
    signal = new AbortController().signal,
    digest = "1",
    address = undefined,
    pause = 0,
    ...pace
  } = {}) => {
    const model = {
      info: { digest, address, server: "scripted", context: null },
      concurrency: 3,
      close() {},
      async generate(request, options) {
        await sleep(pause);
        before(request);
        options.signal.throwIfAborted();
        requests.push(request);
        const lost = request.messages.some(({ role }) => role === "assistant");
        const text = request.schema ? "I cannot say." : `The answer is ${lost ? 2 : 7}.`;
        return { text, cut: false, promptTokens: 20, replyTokens: 10 };
      },
    };
    return runWith({ model, helper: model }, setup, folder, pace, { signal });
  };
  const results = () => linesOf(folder, "results.jsonl");
  const report = async () => (await RunFolder.open(folder)).report();
  return { setup, folder, requests, run, results, report };
}

const mentions = (request, text) => request.messages.some(({ content }) => content.includes(text));

describe("a run", () => {
  test("makes the calls that it announced, and measures the effect", async () => {
    const { setup, run, requests, results, report } = experiment();
    expect(await run()).toBe("finished");
    expect(plan(setup.tasks, setup.settings)).toEqual({ tasks: 3, conversations: 18, calls: 30 });
    expect(requests).toHaveLength(30);
    expect(results()).toHaveLength(18);
    expect(await report()).toMatchObject({
      state: "finished",
      effects: { contamination: { difference: 100 } },
    });
    expect(
      results()
        .find(({ view }) => view === "sharded")
        .turns.map(({ grade }) => grade.score),
    ).toEqual([1, 0, 0]);
  });

  test("gives the graded reply one seed in every view, and each sample its own", async () => {
    const { run, requests } = experiment({ with: tasks.slice(0, 1) });
    await run();
    const graded = requests.filter((request) => mentions(request, "5."));
    expect(graded).toHaveLength(6);
    expect(new Set(graded.map(({ seed }) => seed)).size).toBe(2);
    expect(new Set(requests.map(({ seed }) => seed)).size).toBe(6);
  });

  test("plays the cleaned conversation once for a task with no full form", async () => {
    const { run, requests, results } = experiment({
      with: [{ ...tasks[0], full: undefined }],
      settings: { samples: 1 },
    });
    await run();
    expect(requests).toHaveLength(4);
    expect(results().find(({ view }) => view === "full").sameAs).toBe("cleaned");
  });

  test("records a broken judge as an error and keeps the reply", async () => {
    const { run, results, report } = experiment({
      with: [{ ...tasks[0], expect: { rubric: "It adds up." } }],
    });
    expect(await run()).toBe("finished");
    expect(results().every(({ error, turns }) => /judge/i.test(error) && turns.at(-1).reply)).toBe(true);
    expect((await report()).views.sharded).toMatchObject({ score: null, n: 0, errors: 2 });
  });

  test("stops near its token budget, and goes on later", async () => {
    const { run, requests, results } = experiment({ settings: { maxTokens: 10 } });
    expect(await run({ tokenBudget: 100, concurrency: 50 })).toBe("budget");
    expect(requests.length).toBeGreaterThanOrEqual(10);
    expect(requests.length).toBeLessThan(13);
    expect(await run()).toBe("finished");
    expect([requests.length, results().length]).toEqual([30, 18]);
  });
});

describe("resuming", () => {
  test("retries only the errors, which were never scored", async () => {
    const { run, requests, results, folder } = experiment();
    const library = runLibrary();
    await run({
      before(request) {
        if (request.messages.length > 3 && mentions(request, "Task b")) throw new Failure("Overflow.");
      },
    });
    const { views } = await (await library.open(folder)).report();
    expect(views).toMatchObject({ sharded: { n: 4, errors: 2 }, cleaned: { n: 4, errors: 0 } });

    requests.length = 0;
    await run();
    expect([requests.length, results().length]).toEqual([6, 18]);
    expect(await (await library.open(folder)).report()).toMatchObject({
      failed: 0,
      views: { sharded: { n: 6 } },
    });
  });

  test.each(["cancel", "fatal fault"])(
    "after a %s and a torn line gives each conversation once",
    async (cause) => {
      const { run, requests, results, report, folder } = experiment();
      const cancel = new AbortController();
      const before = () => {
        if (requests.length < 12) return;
        if (cause === "cancel") cancel.abort();
        else throw new Failure("The server is down.", { fatal: true });
      };
      expect(await run({ before, signal: cancel.signal }).catch(({ message }) => message)).toBe(
        cause === "cancel" ? "cancelled" : "The server is down.",
      );
      const finished = results().filter(({ error }) => !error);
      expect(finished.length).toBeGreaterThan(3);
      appendFileSync(join(folder, "results.jsonl"), '{"task":"c","vi');
      expect((await report()).state).toBe("stopped");

      await run();
      expect(results().slice(0, finished.length)).toEqual(finished);
      expect(new Set(results().map(({ task, view, sample }) => task + view + sample)).size).toBe(18);
      expect(results()).toHaveLength(18);
    },
  );

  test.each([
    [{ settings: { temperature: 0.5 } }, {}, /temperature was 1 and is now 0.5/],
    [{ with: tasks.slice(1) }, {}, /number of tasks was 3 and is now 2/],
    [{ with: tasks.with(1, { ...tasks[1], expect: { number: 8 } }) }, {}, /task "b" has changed/],
    [{}, { address: "elsewhere" }, /address was unset and is now "elsewhere"/],
    [{}, { digest: "2" }, /digest was "1" and is now "2"/],
  ])("refuses other conditions, and changes nothing: %j %j", async (changes, model, message) => {
    const { run, results, folder } = experiment();
    await run({ tokenBudget: 50 });
    const before = results();
    await expect(experiment({ ...changes, folder }).run(model)).rejects.toThrow(message);
    expect(results()).toEqual(before);
  });

  test("ends a run whose folder another process took over", async () => {
    const { run, folder } = experiment({ settings: { samples: 10_000 } });
    const before = () => rmSync(join(folder, "writer.lock"), { recursive: true, force: true });
    await expect(run({ before, concurrency: 1, pause: 20 })).rejects.toThrow(/taken over/);
  });

  test("twice at once doubles nothing", async () => {
    const { run, results } = experiment();
    await Promise.all([run(), run()]);
    expect(results()).toHaveLength(18);
  });
});

describe("a folder", () => {
  test("with other things in it is left alone", async () => {
    const { setup, folder } = experiment();
    writeFileSync(join(folder, "results.jsonl"), "mine");
    const signal = new AbortController().signal;
    await expect(startRun(setup, folder, { access: {} }, { signal })).rejects.toThrow(/holds results.jsonl/);
  });

  test("under .unlost is hidden from git", async () => {
    const workspace = scratch();
    await experiment({ folder: join(workspace, ".unlost", "runs", "one") }).run();
    expect(readFileSync(join(workspace, ".unlost", ".gitignore"), "utf8")).toBe("*\n");
    expect(await runLibrary().list(join(workspace, ".unlost", "runs"))).toMatchObject([
      { state: "finished", done: 18 },
    ]);
  });

  test("names a damaged line, and a newer format", async () => {
    const { run, report, folder } = experiment();
    await run();
    appendFileSync(join(folder, "results.jsonl"), "<<<<<<< HEAD\n");
    await expect(report()).rejects.toThrow(/Line 19 of .*results.jsonl is damaged/);
    writeFileSync(join(folder, "run.json"), '{"format":99}');
    await expect(report()).rejects.toThrow(/newer Unlost/);
  });
});
