import { describe, expect, it } from "vitest";
import { meanScore, pairedEffect } from "../../server/analysis/intervals";
import { Random } from "../../server/random";

/** Kinds of task, as [how many in the population, chance of success when cleaned, when sharded]. */
type Population = [weight: number, cleaned: number, sharded: number][];

const populations: Record<string, Population> = {
  "no effect": [
    [1, 0.1, 0.1],
    [1, 0.5, 0.5],
    [1, 0.9, 0.9],
  ],
  "even 15 points": [[1, 0.6, 0.45]],
  "uneven 15 points": [
    [3, 0.95, 0.95],
    [2, 0.1, 0.05],
    [2, 0.6, 0.5],
    [2, 0.9, 0.15],
    [1, 0.4, 0.7],
  ],
  "large effect": [
    [5, 0.9, 0.1],
    [3, 0.8, 0.6],
    [2, 0.3, 0.1],
  ],
  "near the floor": [
    [4, 0.02, 0],
    [1, 0.3, 0.1],
  ],
  "near the ceiling": [
    [4, 1, 0.98],
    [1, 0.9, 0.7],
  ],
  "rare big effects": [
    [9, 1, 1],
    [1, 1, 0],
  ],
  "nearly all lost": [
    [9, 1, 0],
    [1, 1, 1],
  ],
};

const TRIALS = 5000;

function simulate(name: string, tasks: number, samples: number) {
  const random = new Random(name, tasks, samples);
  const kinds = populations[name].flatMap(([weight, ...chances]) => Array<number[]>(weight).fill(chances));
  const [cleanedTruth, shardedTruth] = [0, 1].map(
    (view) => (100 * kinds.reduce((sum, chances) => sum + chances[view], 0)) / kinds.length,
  );
  const play = (chance: number) => {
    let right = 0;
    for (let sample = 0; sample < samples; sample++) right += Number(random.chance(chance));
    return (100 * right) / samples;
  };
  const covers = ({ low, high }: { low: number; high: number }, truth: number) =>
    Number(low <= truth && truth <= high);

  const hits = { effect: 0, cleaned: 0, sharded: 0, found: 0 };
  for (let trial = 0; trial < TRIALS; trial++) {
    const drawn = Array.from({ length: tasks }, () => random.pick(kinds));
    const [cleaned, sharded] = [0, 1].map((view) => drawn.map((chances) => play(chances[view])));
    const effect = pairedEffect(cleaned.map((score, task) => score - sharded[task]));
    hits.effect += covers(effect, cleanedTruth - shardedTruth);
    hits.cleaned += covers(meanScore(cleaned), cleanedTruth);
    hits.sharded += covers(meanScore(sharded), shardedTruth);
    hits.found += Number(effect.low > 0);
  }
  const percent = (count: number) => (100 * count) / TRIALS;
  return {
    effect: percent(hits.effect),
    score: percent(Math.min(hits.cleaned, hits.sharded)),
    found: percent(hits.found),
  };
}

describe("an interval", () => {
  it("is the t interval of the values and the two pseudo-tasks, around a raw estimate", () => {
    // 50, 50, 0, 100, 100, -100: mean 33.333, deviation 75.277, 4 real tasks, t(5) = 2.5706.
    expect(pairedEffect([50, 50, 0, 100])).toEqual({
      difference: 50,
      low: expect.closeTo(-63.42, 2),
      high: 100,
    });
  });

  it("keeps a width when every task agrees", () => {
    expect(pairedEffect(Array(10).fill(0)).high).toBeGreaterThan(20);
    expect(meanScore(Array(10).fill(100))).toEqual({ score: 100, low: expect.closeTo(71.6, 1), high: 100 });
  });
});

describe("in simulation", { timeout: 60_000 }, () => {
  it.for(Object.keys(populations))("intervals cover the truth: %s", async (name, { annotate }) => {
    const runs = [10, 20, 40, 100].flatMap((tasks) =>
      [1, 4].map((samples) => simulate(name, tasks, samples)),
    );
    const effect = Math.min(...runs.map((run) => run.effect));
    const score = Math.min(...runs.map((run) => run.score));
    await annotate(`lowest coverage: effect ${effect}%, score ${score}%`);
    expect(effect).toBeGreaterThanOrEqual(93);
    expect(score).toBeGreaterThanOrEqual(93);
  });

  it.for(["even 15 points", "uneven 15 points"])(
    "100 tasks × 4 samples find %s",
    async (name, { annotate }) => {
      const { found } = simulate(name, 100, 4);
      await annotate(`found in ${found}%`);
      expect(found).toBeGreaterThanOrEqual(80);
    },
  );
});
