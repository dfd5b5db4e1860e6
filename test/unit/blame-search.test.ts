import fc from "fast-check";
import { expect, test } from "vitest";
import { estimate, stretchesOf } from "../../server/inspection/effects";
import { reliability } from "../../server/inspection/reliability";
import { Search } from "../../server/inspection/search";
import { Random } from "../../server/random";

/** Searches on a model whose chance of success is `rate` of the number of replies kept. */
async function simulate(runs: number, replies: number, rate: (cut: number) => number, samples?: number) {
  const random = new Random("blame", replies, samples ?? 0);
  const outcomes = [];
  for (let run = 0; run < runs; run++) {
    const search = new Search(replies, samples);
    const conclusion = await search.run(async (draws, record) =>
      draws.forEach((draw) => record(draw, Number(random.chance(rate(draw.cut))))),
    );
    const names = conclusion.finding === "culprit" || conclusion.finding === "helps";
    outcomes.push({ search, finding: conclusion.finding, named: names ? conclusion.stretch.first : null });
  }
  return outcomes;
}
const share = <T>(all: T[], holds: (one: T) => boolean) => all.filter(holds).length / all.length;

const sizes = [1, 3, 8, 40].flatMap((replies) => [undefined, 4, 12].map((samples) => ({ replies, samples })));

test.each(sizes)(
  "where none of $replies replies matters, at most 5% name one (samples: $samples)",
  async (size) => {
    for (const rate of [0.15, 0.5, 0.9]) {
      const outcomes = await simulate(500, size.replies, () => rate, size.samples);
      expect(share(outcomes, ({ named }) => named !== null)).toBeLessThanOrEqual(0.05);
    }
  },
);

test.each([
  { replies: 3, culprit: 2, without: 0.85, kept: 0.1, power: 0.97 },
  { replies: 3, culprit: 3, without: 0.7, kept: 0.2, power: 0.7 },
  { replies: 8, culprit: 1, without: 0.85, kept: 0.1, power: 0.97 },
  { replies: 40, culprit: 27, without: 0.85, kept: 0.1, power: 0.95 },
  { replies: 500, culprit: 333, without: 0.85, kept: 0.1, power: 0.85 },
])("a fall from $without to $kept is traced to reply $culprit of $replies", async (truth) => {
  const outcomes = await simulate(300, truth.replies, (cut) =>
    cut < truth.culprit ? truth.without : truth.kept,
  );
  expect(share(outcomes, ({ named }) => named === truth.culprit)).toBeGreaterThanOrEqual(truth.power);
  expect(share(outcomes, ({ named }) => named !== null && named !== truth.culprit)).toBeLessThan(0.02);
  expect(Math.max(...outcomes.map(({ search }) => search.scores.size))).toBeLessThan(35);
});

test("all the intervals hold together, where the search stops", async () => {
  const rates = [0.9, 0.85, 0.35, 0.3, 0.05];
  const outcomes = await simulate(1000, 4, (cut) => rates[cut]);
  const holds = ({ search }: (typeof outcomes)[0]) =>
    stretchesOf(search.scores, search.risk).every(({ first, low, high }) => {
      const truth = 100 * (rates[first - 1] - rates[first]);
      return low <= truth && truth <= high;
    });
  expect(share(outcomes, holds)).toBeGreaterThanOrEqual(0.95);
});

test.each([
  { finding: "never", rate: () => 0 },
  { finding: "always", rate: () => 1 },
  { finding: "helps", rate: (cut: number) => Number(cut >= 2) },
  { finding: "spread", rate: (cut: number) => 1 - cut / 8 },
])("finds $finding", async ({ finding, rate }) => {
  expect(share(await simulate(40, 8, rate), (outcome) => outcome.finding === finding)).toBeGreaterThan(0.8);
});

test("an error takes its partner out", () => {
  const scores = new Map([
    [0, [1, 0, null, 1]],
    [1, [0, null, 1, 0]],
  ]);
  expect(estimate(scores, 1, 1, 0.05)).toMatchObject({ effect: 100, without: 100, with: 0, samples: 2 });
});

test("effects add up to the whole, and lie in their intervals", () => {
  const tables = fc
    .integer({ min: 1, max: 60 })
    .chain((length) =>
      fc.array(fc.array(fc.constantFrom(0, 1), { minLength: length, maxLength: length }), { minLength: 2 }),
    );
  const holds = (table: number[][]) => {
    const scores = new Map(table.entries());
    const stretches = stretchesOf(scores, 0.05);
    const total = stretches.reduce((sum, { effect }) => sum + Number(effect), 0);
    expect(total).toBeCloseTo(Number(estimate(scores, 1, table.length - 1, 0.05).effect));
    expect(stretches.every(({ low, effect, high }) => low <= Number(effect) && Number(effect) <= high)).toBe(
      true,
    );
  };
  fc.assert(fc.property(tables, holds), { seed: 1 });
});

test("w is a half at the first turn, and falls for a turn that history pushed unusually hard", () => {
  expect(reliability([0])).toBe(0.5);
  expect(reliability([0, 0.4])).toBeCloseTo(1 / 3);
  expect(reliability([0, 0.1, 0.9])).toBeCloseTo(0.1);
  expect(reliability([0, 0.2, 0.3, -1])).toBeCloseTo(1);
});
