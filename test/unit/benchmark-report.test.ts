import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { describeReport, reportValue } from "../../server/cli/table";
import { asLines } from "../../server/jsonl";
import { openRun } from "../../server/runs/open";
import { regrade } from "../../server/runs/regrade";
import { resumeRun } from "../../server/runs/run";
import { markUse } from "../../server/runs/use";
import { logLine } from "../support/lic-log";
import { linesOf, scratch, taskFile } from "../support/scratch";
import { scriptedModel, scriptedRun } from "../support/scripted-model";
import { hasSharedData, sharedData } from "../support/shared-data";

const signal = new AbortController().signal;
const times = <T>(count: number, make: (index: number) => T) =>
  Array.from({ length: count }, (_, index) => make(index));

function logFile(text: string) {
  const path = join(scratch(), "some.jsonl");
  writeFileSync(path, text);
  return path;
}
const reportOn = async (lines: object[]) => (await openRun(logFile(asLines(lines)))).report();
const groupsOf = ({ symptoms }, wanted) =>
  symptoms
    .find(({ name }) => name === wanted)
    ?.groups.map(({ label, value, count }) => [label, Math.round(value), count]);

describe("a log", () => {
  test.skipIf(!hasSharedData).each([
    ["math_meta-llama_llama-3.1-8b-instruct", 41.7, 103],
    ["actions_meta-llama_llama-3.1-8b-instruct", 45.7, 105],
    ["math_anthropic_claude-3-haiku", 55.3, 103],
    ["actions_gpt-4o-mini", 52.4, 105],
  ])("%s has its solved rate", async (name, score, n) => {
    const { views } = await (await openRun(sharedData("logs", `snowball-stateful_${name}.jsonl`))).report();
    expect(views.snowball).toMatchObject({ score: expect.closeTo(score, 1), n });
  });

  test("counts every conversation of unequal views, names what it leaves out, and writes nothing", async () => {
    const lines = [
      logLine({ type: "full", score: 1 }),
      ...times(3, (sample) => logLine({ type: "lazy-t0.5", score: Number(sample === 0) })),
      logLine({ type: "shuffle-concat", id: "other", score: null }),
      logLine({ type: "interpretive-dance" }),
    ];
    const path = logFile(`${asLines(lines).replace('"score":null', '"score":NaN')}{"conv_id": "torn`);
    const report = await (await openRun(path)).report();
    expect(report).toMatchObject({
      state: "finished",
      views: {
        full: { score: 100, n: 1 },
        shuffled: { score: 0, n: 1 },
        sharded: { score: expect.closeTo(33.33), n: 3 },
      },
      effects: { gap: { difference: expect.closeTo(66.67) } },
    });
    expect(report.notes.join()).toMatch(/Left out: 2 lines.*conv_type/);
    expect(readdirSync(join(path, ".."))).toEqual(["some.jsonl"]);
  });

  test("counts a repeated line once, and says where two experiments share a view", async () => {
    const solved = logLine({ type: "recap-full", score: 1 });
    const { views, notes } = await reportOn([solved, logLine({ type: "recap-concat" }), solved]);
    expect(views.recap).toMatchObject({ score: 50, n: 2 });
    expect(notes.join()).toMatch(/recap view mixes.*recap-full, recap-concat.*Left out: 1 line.*repeats/);
  });

  test("keeps two models apart", async () => {
    const { tags } = await reportOn([logLine({ model: "a", score: 1 }), logLine({ model: "b", score: 0 })]);
    expect(Object.fromEntries(tags.map(({ name, scores }) => [name, scores.sharded]))).toEqual({
      a: 100,
      b: 0,
      math: 50,
    });
  });

  test.each(["", '{"shards": ["A task."]}\n', "plain text"])("is not %j", async (text) => {
    await expect(openRun(logFile(text))).rejects.toThrow(/neither a run's folder nor a log/);
  });
});

describe("the paper's figures", () => {
  const solved = (counts: number[]) =>
    reportOn(
      counts.flatMap((right, id) => times(10, (sample) => logLine({ id, score: Number(sample < right) }))),
    );

  test("two models with one mean differ in aptitude and unreliability", async () => {
    expect((await solved([10, 10, 10, 10, 10, 10, 0, 0, 0, 0])).views.sharded).toMatchObject({
      score: 60,
      aptitude: 60,
      unreliability: 0,
      percentiles: [60, 60, 60, 60, 60],
    });
    expect((await solved([6, 6, 6, 7, 7, 7, 7, 7, 7, 0])).views.sharded).toMatchObject({
      score: 60,
      aptitude: 90,
      unreliability: 90,
      percentiles: [0, 15, 90, 90, 90],
    });
  });

  test("the table gives each kind the same weight", async () => {
    const pair = (kind, id, score) => [
      logLine({ kind, id, type: "full", score: 1 }),
      logLine({ kind, id, score }),
    ];
    const report = await reportOn([...pair("math", 1, 0), ...pair("math", 2, 0), ...pair("code", 3, 1)]);
    expect(report.kinds.map(({ name, tasks, retained }) => [name, tasks, retained])).toEqual([
      ["math", 2, 0],
      ["code", 1, 100],
      ["mean", 3, 50],
    ]);
    expect(describeReport(report)).toMatch(/mean +3 +100.0 +50.0 +50%/);
  });

  test("published ones stand only beside the benchmark's tasks, with how the run differs", async () => {
    const reportOf = async (tags) => {
      const { run, report } = scriptedRun([{ id: "a", shards: ["Hi."], expect: { number: 1 }, tags }]);
      await run(scriptedModel(() => "1"));
      return report();
    };
    expect((await reportOf(["actions"])).published.caveat).toMatch(
      /^Not comparable.*only the last reply counts/,
    );
    expect(reportValue(await reportOf(["mine"]))).toMatchObject({
      published: undefined,
      kinds: [],
      symptoms: [],
      remedies: [],
    });
  });
});

describe("the symptoms", () => {
  const hasty = { replies: ["1", "22", "333"], score: 0 };
  const patient = { replies: ["Go on?", "And then?", "4444"], score: 1 };
  const report = () =>
    reportOn(
      times(5, (id) => [
        logLine({ id, ...hasty }),
        logLine({ id, ...patient }),
        logLine({ id, type: "full", replies: ["55"] }),
      ]).flat(),
    );

  test("early answers, bloat and verbosity have their figures, and lead to conversations", async () => {
    const found = await report();
    expect(groupsOf(found, "earlyAnswers")).toEqual([
      ["First fifth", 0, 5],
      ["Last fifth", 100, 5],
    ]);
    expect(groupsOf(found, "answerBloat")).toEqual([
      ["One message", 2, 5],
      ["Attempt 1", 3, 10],
      ["Attempt 2", 2, 5],
      ["Attempt 3", 3, 5],
    ]);
    expect(groupsOf(found, "verbosity")).toEqual([
      ["Tersest", 0, 5],
      ["Wordiest", 100, 5],
    ]);
    expect(found.symptoms[0].groups[1].examples).toEqual(
      times(5, (id) => ({ task: `${id}`, view: "sharded", sample: 1, value: 100 })),
    );
    expect(describeReport(found)).toMatch(
      /correlations[^]*earliest first attempt score 0, and those with the latest 100/,
    );
  });

  test("lost middle turns are measured on a user's own tasks", async () => {
    const own = {
      id: "a",
      shards: ["Order a chair.", "Make it white.", "I need 3."],
      expect: { json: { item: "chair", color: "white", count: 3 } },
    };
    const { run, report } = scriptedRun([own], { samples: 10 });
    await run(scriptedModel(() => '{"item": "Chair", "color": "red", "count": 3}'));
    expect(groupsOf(await report(), "lostMiddle")).toEqual([
      ["First fifth", 100, 10],
      ["Middle", 0, 10],
      ["Last fifth", 100, 10],
    ]);
  });

  test("and on a summary by its citations", () => {
    const turns = ["Document [1]:\nA\n\nDocument [2]:\nB", "Document [3]:\nC 4", "Document [4]:\nD"].map(
      (user) => ({ user, reply: "- So [2][4]." }),
    );
    markUse({ id: "a", shards: [] }, "sharded", turns);
    expect(turns.map(({ used }) => used)).toEqual([0.5, 0, 1]);
  });
});

describe("grading again", () => {
  const tasks = ["a", "b"].map((id) => ({ id, shards: ["Add.", "2 and 5."], expect: { number: 8 } }));
  const again = (folder, more = {}, hooks = {}) =>
    regrade({ folder, workspace: scratch(), access: {}, ...more }, { signal, ...hooks });
  async function played() {
    const scripted = scriptedRun(tasks);
    await scripted.run(scriptedModel(() => "The answer is 7."));
    return scripted;
  }

  test("takes the edited checks, and leaves the old run as it was", async () => {
    const { folder, report } = await played();
    const edited = taskFile([{ ...tasks[0], shards: ["Reworded."], expect: { number: 7 } }]);
    const done = await again(folder, { tasks: edited });
    const run = await openRun(done.folder);
    expect(done.changed).toBe(3);
    expect(run.tasks).toEqual([{ ...tasks[0], expect: { number: 7 } }, tasks[1]]);
    expect(await run.report()).toMatchObject({ state: "finished", views: { sharded: { score: 50 } } });
    expect((await run.report()).notes[0]).toMatch(/graded again.*lacks 1 task/);
    expect((await report()).views.sharded.score).toBe(0);
  });

  test("that is stopped leaves nothing behind, and never writes over a folder", async () => {
    const { folder } = await played();
    const before = readFileSync(join(folder, "results.jsonl"), "utf8");
    const [stop, home] = [new AbortController(), scratch()];
    const onProgress = ({ calls }) => calls > 0 && stop.abort();
    await expect(
      again(folder, { out: join(home, "new") }, { signal: stop.signal, onProgress }),
    ).rejects.toThrow(/abort/);
    expect(readdirSync(home)).toEqual([]);
    await expect(again(folder, { out: folder })).rejects.toThrow(/not empty/);
    await expect(again(folder, { tasks: taskFile([{ shards: ["Other."] }]) })).rejects.toThrow(
      /none of this run's tasks/,
    );
    expect(readFileSync(join(folder, "results.jsonl"), "utf8")).toBe(before);
  });

  test("mends a conversation that only its judge had failed", async () => {
    const { run, folder } = scriptedRun([{ ...tasks[0], expect: { rubric: "It adds." } }], {
      views: ["sharded"],
    });
    await run(scriptedModel(() => "7"));
    const done = await again(folder, { tasks: taskFile([{ ...tasks[0], expect: { number: 7 } }]) });
    expect(linesOf(folder, "results.jsonl")[0].error).toMatch(/judge/);
    expect(await (await openRun(done.folder)).report()).toMatchObject({
      failed: 0,
      views: { sharded: { score: 100 } },
    });
  });

  test("puts our checks in place of a log's verdicts", async () => {
    const log = logFile(asLines([logLine({ id: "a", replies: ["Go on?", "It is $8.00"], score: 0 })]));
    await expect(again(log)).rejects.toThrow(/no check to grade by/);
    const { folder } = await again(log, { tasks: taskFile(tasks) });
    expect((await (await openRun(folder)).report()).views.sharded.score).toBe(100);
    await expect(resumeRun(folder, { access: {} }, { signal })).rejects.toThrow(/made from a log/);
  });
});
