import { expect, test } from "vitest";
import { Random } from "../../server/random";
import { figureOf } from "../../server/training/ablation/results";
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

test("of four equal variants, one is called different in at most 5% of ablations", () => {
  const random = new Random("ablation");
  const alarms = Array.from({ length: 400 }, () => {
    const chances = Array.from({ length: 100 }, () => random.integer(0, 100) / 100);
    const job = () => [tested(chances.map((chance) => (random.chance(chance) ? 100 : 0)))];
    const baseline = job();
    return [1, 2, 3, 4].some(() => figureOf("sharded", job(), baseline, 4).change.real);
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
