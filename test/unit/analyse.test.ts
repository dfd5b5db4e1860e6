import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { analyse } from "../../server/analysis/analyse";
import type { Outcome } from "../../server/analysis/outcome";
import type { ViewName } from "../../server/conversation/views";
import type { Task } from "../../server/tasks/task";

/** For each view, a character a sample: 1 right, 0 wrong, E an error, - no check, a space not run yet. */
type Row = Partial<Record<ViewName, string>> & { task?: Partial<Task>; each?: Partial<Outcome> };

const cost = { calls: 1, promptTokens: 1, replyTokens: 1, seconds: 1 };

function run(rows: Row[]) {
  const views = (["full", "sharded", "cleaned"] as const).filter((view) => rows[0][view] !== undefined);
  const tasks: Task[] = rows.map(({ task }, i) => ({
    id: `t${i}`,
    shards: [`intent ${i}`, "fact"],
    full: "all",
    expect: { number: 1 },
    ...task,
  }));
  const outcomes: Outcome[] = rows.flatMap((row, i) =>
    views.flatMap((view) =>
      [...(row[view] ?? "")].flatMap((mark, sample) =>
        mark === " "
          ? []
          : {
              task: `t${i}`,
              view,
              sample,
              score: "01".includes(mark) ? Number(mark) : null,
              error: mark === "E" ? `fault in ${view}` : undefined,
              cut: false,
              unanswered: false,
              turns: 2,
              answerLength: 1,
              cost,
              answerCost: cost,
              ...row.each,
            },
      ),
    ),
  );
  return { tasks, settings: { views, samples: rows[0][views[0]]?.length ?? 1 }, outcomes };
}

function analysed(rows: Row[]) {
  const { tasks, settings, outcomes } = run(rows);
  return analyse(tasks, settings, outcomes);
}

const times = (count: number, row: Row): Row[] => Array(count).fill(row);

describe("scores and effects", () => {
  it("subtracts sharded from cleaned and from full", () => {
    const { views, effects } = analysed([
      { full: "11", sharded: "00", cleaned: "11" },
      { full: "11", sharded: "10", cleaned: "10" },
    ]);
    expect([views.full?.score, views.sharded?.score, views.cleaned?.score]).toEqual([100, 25, 75]);
    expect([effects.contamination?.difference, effects.gap?.difference]).toEqual([50, 75]);
    expect(views.sharded?.n).toBe(4);
  });

  it("leaves out an error together with its partners", () => {
    const { views, errors, notes } = analysed([{ full: "10", sharded: "1E", cleaned: "10" }]);
    expect(views.full).toMatchObject({ score: 100, n: 1, errors: 0 });
    expect(views.sharded).toMatchObject({ score: 100, n: 1, errors: 1 });
    expect(errors).toEqual([{ message: "fault in sharded", count: 1, task: "t0" }]);
    expect(notes).toEqual([expect.stringMatching(/1 conversation that ended in an error.*2 partners/)]);
  });

  it("waits for a sample's slowest view, and weighs tasks alike", () => {
    const { views } = analysed([
      { sharded: "0   ", cleaned: "0111" },
      { sharded: "1111", cleaned: "1111" },
    ]);
    expect(views.cleaned).toMatchObject({ score: 50, n: 5 });
  });

  it("lets a retry replace its error", () => {
    const { tasks, settings, outcomes } = run([{ sharded: "E", cleaned: "1" }]);
    const retry = run([{ sharded: "0" }]).outcomes;
    expect(analyse(tasks, settings, [...outcomes, ...retry])).toEqual(
      analysed([{ sharded: "0", cleaned: "1" }]),
    );
  });

  it("grows no surer from samples that only repeat each other", () => {
    const rows = (samples: number) => [
      ...times(6, { sharded: "0".repeat(samples), cleaned: "1".repeat(samples) }),
      ...times(6, { sharded: "1".repeat(samples), cleaned: "1".repeat(samples) }),
    ];
    expect(analysed(rows(20)).effects).toEqual(analysed(rows(1)).effects);
  });

  it("has no figures before anything counts", () => {
    const { views, effects } = analysed([{ sharded: "  ", cleaned: "1 " }]);
    expect(views.cleaned).toMatchObject({ score: null, low: null, high: null, n: 0, aptitude: null });
    expect(effects).toEqual({});
  });

  it("keeps every effect equal to the difference of the shown scores, inside its interval", () => {
    const marks = fc.string({ unit: fc.constantFrom(..."0011E "), minLength: 3, maxLength: 3 });
    const rows = fc.array(fc.record({ full: marks, sharded: marks, cleaned: marks }), { minLength: 1 });
    fc.assert(
      fc.property(rows, (drawn) => {
        const { views, effects, verdict } = analysed(drawn);
        expect(verdict).not.toMatch(/NaN|undefined|Infinity/);
        expect(views.full?.n).toBe(views.sharded?.n);
        for (const [effect, view] of [
          [effects.contamination, views.cleaned],
          [effects.gap, views.full],
        ] as const) {
          expect(effect === undefined).toBe(view?.score === null);
          if (!effect) continue;
          expect(effect.difference).toBeCloseTo(Number(view?.score) - Number(views.sharded?.score), 9);
          expect(effect.low).toBeLessThanOrEqual(effect.difference);
          expect(effect.high).toBeGreaterThanOrEqual(effect.difference);
        }
      }),
      { seed: 1 },
    );
  });
});

describe("aptitude and unreliability", () => {
  const right = (count: number) => ({ sharded: "1".repeat(count).padEnd(10, "0") });

  it.each([
    ["steady tasks", [...times(6, right(10)), ...times(4, right(0))], 60, 60, 0],
    ["erratic tasks", [...times(3, right(6)), ...times(6, right(7)), right(0)], 60, 90, 90],
    ["a percentile between two samples", [right(1)], 10, 10, 10],
  ])("%s", (_, rows, score, aptitude, unreliability) => {
    expect(analysed(rows).views.sharded).toMatchObject({
      score: expect.closeTo(score),
      aptitude: expect.closeTo(aptitude),
      unreliability: expect.closeTo(unreliability),
    });
  });

  it("are null with one sample", () => {
    expect(analysed([{ sharded: "1" }]).views.sharded).toMatchObject({ aptitude: null, unreliability: null });
  });
});

describe("breakdowns", () => {
  it("sorts tasks and tags by damage, the ungraded last", () => {
    const { tasks, tags } = analysed([
      { sharded: "EE", cleaned: "11", task: { tags: ["a"] } },
      { sharded: "11", cleaned: "10", task: { tags: ["a", "a"] } },
      { sharded: "00", cleaned: "11", task: { tags: ["a", "b"] } },
    ]);
    expect(tasks).toEqual([
      { name: "t2", intent: "intent 2", scores: { sharded: 0, cleaned: 100 }, damage: 100, errors: 0 },
      { name: "t1", intent: "intent 1", scores: { sharded: 100, cleaned: 50 }, damage: -50, errors: 0 },
      { name: "t0", intent: "intent 0", scores: {}, damage: null, errors: 2 },
    ]);
    expect(tags).toMatchObject([
      { name: "b", tasks: 1, damage: 100 },
      { name: "a", tasks: 3, damage: 25, errors: 2 },
    ]);
  });

  it("measures damage from full where there is no cleaned view", () => {
    expect(analysed([{ full: "11", sharded: "10" }]).tasks[0].damage).toBe(50);
  });

  it("lists the most frequent error first", () => {
    expect(analysed([{ sharded: "E1", cleaned: "EE" }]).errors.map(({ count }) => count)).toEqual([2, 1]);
  });
});

describe("the verdict", () => {
  const same = { sharded: "11", cleaned: "11" };

  it.each<[Row[], RegExp]>([
    [times(20, { sharded: "10", cleaned: "11" }), /^The model loses 50 points .*interval 30 to 61\)\.$/],
    [times(20, { sharded: "11", cleaned: "10" }), /is helped .* gains 50 points .*interval 30 to 61/],
    [times(100, same), /no meaningful effect/],
    [times(10, same), /^Too few tasks to tell: on 10 tasks .* about 60 tasks are needed\.$/],
    [[{ sharded: "0", cleaned: "1" }], /^Too few tasks to tell: on 1 task the model loses 100 points/],
    [[{ sharded: " ", cleaned: "1" }], /^Nothing is graded in every view yet\.$/],
    [[{ sharded: "E", cleaned: "E" }], /ended in an error/],
    [[{ sharded: "-", cleaned: "-", task: { expect: undefined } }], /no task has an "expect"/],
    [[{ full: "1", sharded: "0" }], /run the cleaned view too/],
    [[{ full: "1" }], /run the sharded and cleaned views too/],
  ])("case %#", (rows, sentence) => {
    expect(analysed(rows).verdict).toMatch(sentence);
  });

  it("asks for a number of tasks that does settle the matter", () => {
    const five = [{ sharded: "0", cleaned: "1" }, ...times(4, { sharded: "1", cleaned: "1" })];
    const needed = Number(/about (\d+) tasks/.exec(analysed(five).verdict)?.[1]);
    const repeated = (count: number) => Array.from({ length: count }, (_, i) => five[i % 5]);
    expect(analysed(repeated(needed)).verdict).toMatch(/^The model loses 20 points/);
    expect(analysed(repeated(needed - 5)).verdict).toMatch(/^Too few/);
  });
});

describe("notes", () => {
  it.each<[Row, RegExp[]]>([
    [{ full: "1", sharded: "0", cleaned: "1" }, []],
    [{ full: "1", cleaned: "1", task: { full: undefined } }, [/^1 task has no "full"/]],
    [{ sharded: "1", cleaned: "1", task: { full: undefined } }, []],
    [{ sharded: "-", task: { expect: undefined } }, [/^1 task has no "expect"/]],
    [{ sharded: "1", each: { cut: true } }, [/token limit in 100% of sharded/]],
    [{ full: "0", sharded: "0", cleaned: "0" }, [/even in one message/]],
    [{ sharded: "0" }, []],
  ])("case %#", (row, notes) => {
    expect(analysed([row]).notes).toEqual(notes.map((note) => expect.stringMatching(note)));
  });

  it("counts cut and unanswered conversations, and still grades them", () => {
    const { views } = analysed([{ sharded: "00", each: { cut: true, unanswered: true } }, { sharded: "11" }]);
    expect(views.sharded).toMatchObject({ score: 50, n: 4, cut: 2, unanswered: 2 });
  });
});
