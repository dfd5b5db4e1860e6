// Simulated models, to measure how often the gate and the search for a fix are wrong.
import { pair } from "../../server/analysis/pairing";
import { BASELINE, builtInRemedies } from "../../server/comparison/fix/remedies";
import { divide, search } from "../../server/comparison/fix/search";
import { changeIn } from "../../server/comparison/match";
import { Random } from "../../server/random";
import { sums } from "./sums";

const uniform = (random: Random) => random.integer(0, 1000) / 1000;

/** Each draws one task's chance of a right answer. */
export const spreads: Record<string, (random: Random) => number> = {
  "every task at 50%": () => 0.5,
  "evenly spread": uniform,
  "mostly near 0 or 100%": (random) => Math.sin((Math.PI / 2) * uniform(random)) ** 2,
  "easy, mean 80%": (random) => uniform(random) ** 0.25,
  "hard, mean 29%": (random) => uniform(random) ** 2.5,
};

/** Each takes a task's chance to what it is in run B, given that the mean must fall by `share` of itself. */
export const falls: Record<string, (chance: number, share: number, random: Random) => number> = {
  "all tasks slip": (chance, share) => chance * (1 - share),
  "some tasks break": (chance, share, random) => (random.chance(share) ? 0 : chance),
};

/** The share of pairs of runs, of 100 tasks × 4 samples in three views, on which the gate fires. One view falls. */
export function gateRate(spread: string, points: number, fall: string, pairs: number): number {
  const random = new Random("gate", spread, points, fall);
  const tasks = sums(100);
  const score = (chance: number) => 25 * [0, 1, 2, 3].filter(() => random.chance(chance)).length;
  let fired = 0;
  for (let run = 0; run < pairs; run++) {
    // Views that are independent give the most false alarms.
    const changes = [points, 0, 0].map((lost) => {
      const chances = tasks.map(() => spreads[spread](random));
      const share = lost / chances.reduce((sum, chance) => sum + chance);
      const scores = chances.map((chance, index) => ({
        task: tasks[index],
        before: score(chance),
        after: score(lost ? falls[fall](chance, share, random) : chance),
      }));
      return changeIn(scores, 3);
    });
    if (changes.some(({ regressed }) => regressed)) fired++;
  }
  return fired / pairs;
}

export interface World {
  /** By remedy: the points that it truly recovers, and its cost as a multiple of the baseline's. */
  remedies: Record<string, { gain: number; cost?: number }>;
  tasks?: number;
  samples?: number;
}

/** Searches among all built-in remedies, on a model that scores 40 as it is. */
export async function simulateSearches(
  { remedies, tasks: count = 100, samples = 4 }: World,
  searches: number,
) {
  const tasks = sums(count);
  const division = divide(tasks, 0);
  const outcomes = [];
  for (let seed = 0; seed < searches; seed++) {
    const random = new Random("search", seed);
    const chances = new Map(tasks.map(({ id }) => [id, uniform(random) ** 1.5]));
    let played = 0;
    const found = await search(builtInRemedies, division, async (stage, { name, view }) => {
      const { gain = 0, cost: factor = 1 } = name === BASELINE.name ? {} : (remedies[name] ?? {});
      const cost = { calls: 1, promptTokens: 100 * factor, replyTokens: 0, seconds: factor };
      const results = stage.tasks.flatMap(({ id }) => {
        const chance = chances.get(id) ?? 0;
        const helped = gain < 0 ? chance * (1 + gain / 40) : chance + ((1 - chance) * gain) / 60;
        return Array.from({ length: samples }, (_, sample) => ({
          task: id,
          view,
          sample,
          score: Number(random.chance(helped)),
          cost,
          answerCost: cost,
        }));
      });
      played += stage.tasks.length;
      return { paired: pair(stage.tasks, { views: [view] }, results as never), finished: true };
    });
    outcomes.push({ ...found, played: played / (count * (builtInRemedies.length + 1)) });
  }
  const share = (holds: (outcome: (typeof outcomes)[number]) => unknown) =>
    outcomes.filter(holds).length / searches;
  return {
    confirmed: share(({ finding }) => finding === "confirmed"),
    chose: (name: string) => share(({ winner }) => winner?.remedy.name === name),
    /** The conversations played, against trying every remedy on every task. */
    played: outcomes.reduce((sum, { played }) => sum + played, 0) / searches,
  };
}
