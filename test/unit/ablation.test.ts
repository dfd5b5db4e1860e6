import { expect, test } from "vitest";
import { Random } from "../../server/random";
import { exportableAblation } from "../../server/training/ablation/export";
import { figureOf, VIEWS } from "../../server/training/ablation/results";
import { summarise } from "../../server/training/ablation/summary";
import { changesOf } from "../../server/training/ablation/variants";

const tested = (scores: number[]) => new Map(scores.map((sharded, id) => [String(id), { sharded }]));
const times = (length: number, score: number) => Array(length).fill(score);

test("a variant is a name from the paper, a setting, or several", () => {
  expect(changesOf("no-preservation")).toEqual({ preservation: 0 });
  expect(changesOf("uniform-weight, learning-rate = 1e-4,schedule=linear")).toEqual({
    weighting: "uniform",
    learningRate: 1e-4,
    schedule: "linear",
  });
  for (const wrong of ["constructor", "seed=1", "rank=", ""])
    expect(() => changesOf(wrong)).toThrow(/is not a variant/);
  expect(() => changesOf("rank=many")).toThrow(/setting rank is wrong/);
});

test("figures rest on the tasks that every test has", () => {
  const figure = figureOf(
    "sharded",
    [tested([100, 100, 0]), tested([100, 0])],
    [tested([0, 0, 0]), tested([0, 100, 0])],
    1,
  );
  expect(figure).toMatchObject({ score: 75, bySeed: [100, 50], change: { difference: 50, real: false } });
});

test("a difference that one seed contradicts is noise", () => {
  const baseline = [tested(times(200, 50)), tested(times(200, 50))];
  const change = (second: number) =>
    figureOf("sharded", [tested(times(200, 90)), tested(times(200, second))], baseline, 4).change;
  expect(change(45)).toMatchObject({ real: false, low: expect.toSatisfy((low) => low > 0) });
  expect(change(55).real).toBe(true);
});

test("of two equal variants, one is called different in either view in at most 5% of ablations", () => {
  const random = new Random("ablation");
  const score = () => (random.chance(0.5) ? 100 : 0);
  const job = () => [
    new Map(times(200, 0).map((_, id) => [String(id), { sharded: score(), full: score() }])),
  ];
  const alarms = Array.from({ length: 600 }, () => {
    const baseline = job();
    return [job(), job()].some((own) => VIEWS.some((view) => figureOf(view, own, baseline, 2).change.real));
  });
  expect(alarms.filter(Boolean).length / alarms.length).toBeLessThanOrEqual(0.05);
});

test("the verdict names what differs and what is noise", () => {
  const baseline = [tested(times(200, 50))];
  const row = (name, score) => ({
    name,
    sharded: figureOf("sharded", [tested(times(200, score))], baseline, 2),
  });
  const { verdict } = summarise({ source: "a", jobs: [] }, [row("rank=1", 30), row("rank=8", 50)]);
  expect(verdict).toBe(
    "rank=1 is worse on sharded than the baseline. The differences of rank=8 are within the noise.",
  );
});

test("a variant that has finished fewer seeds than were planned says so", () => {
  const test = [tested(times(200, 50))];
  const jobs = [0, 1].map((seed) => ({ seed, state: "finished" }));
  const { notes } = summarise({ source: "a", jobs }, [
    { name: "rank=1", sharded: figureOf("sharded", test, test, 1) },
  ]);
  expect(notes).toContain("rank=1 rests on 1 of the 2 seeds.");
});

test("an export has a row for each variant and view, and a case for each job", () => {
  const jobs = ["finished", "failed", "stopped"].map((state, seed) => ({ variant: "rank=1", seed, state }));
  const sharded = figureOf("sharded", [tested(times(200, 30))], [tested(times(200, 50))], 2);
  const [status, rows] = [{ source: "a", jobs }, [{ name: "rank=1", sharded }]];
  const exportable = exportableAblation(status, rows, summarise(status, rows));
  expect(exportable.rows()[1]).toEqual([
    "rank=1",
    "sharded",
    1,
    30,
    -20,
    sharded.change.low,
    sharded.change.high,
    true,
  ]);
  expect(exportable.cases().map(({ problem }) => problem)).toEqual([undefined, "error", "skipped"]);
});
