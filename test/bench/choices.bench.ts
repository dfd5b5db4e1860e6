// How often the gate and the search for a fix are wrong, in simulation. The figures are percentages.
import { falls, gateRate, simulateSearches, spreads, type World } from "../support/simulated-choices";

const percent = (share: number) => Math.round(1000 * share) / 10;

const worlds: [name: string, world: World, best?: string][] = [
  ["none helps", { remedies: {} }],
  ["none helps, 40 tasks × 1", { remedies: {}, tasks: 40, samples: 1 }],
  ["+30 beside +10", { remedies: { recap: { gain: 30 }, cleaned: { gain: 10 } } }, "recap"],
  [
    "+30 beside +10, 40 tasks × 1",
    { remedies: { recap: { gain: 30 }, cleaned: { gain: 10 } }, tasks: 40, samples: 1 },
    "recap",
  ],
  ["+15 alone", { remedies: { recap: { gain: 15 } } }, "recap"],
  [
    "+30 beside +30 at 4 times the cost",
    { remedies: { recap: { gain: 30, cost: 4 }, "be-brief": { gain: 30 } } },
    "be-brief",
  ],
];

export default async function choices() {
  console.table(
    Object.keys(spreads).map((spread) => ({
      spread,
      "equal runs": percent(gateRate(spread, 0, "", 10_000)),
      ...Object.fromEntries(
        Object.keys(falls).map((fall) => [fall, percent(gateRate(spread, 15, fall, 2000))]),
      ),
    })),
  );
  const rows = [];
  for (const [name, world, best] of worlds) {
    const { chose, confirmed, played } = await simulateSearches(world, 1000);
    rows.push({
      name,
      "chose the best": best && percent(chose(best)),
      confirmed: percent(confirmed),
      played: percent(played),
    });
  }
  return rows;
}
