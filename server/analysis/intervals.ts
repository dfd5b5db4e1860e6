// 95% intervals on one value for each task, since the samples of a task are not independent.
import tQuantile from "@stdlib/stats-base-dists-t-quantile";
import { mean, variance } from "simple-statistics";
import type { Effect } from "./types";

type Interval = Pick<Effect, "low" | "high">;
type Range = readonly [lowest: number, highest: number];

const SCORES: Range = [0, 100];
const DIFFERENCES: Range = [-100, 100];

/** In points. An effect that is surely smaller than this is reported as none. */
export const MEANINGFUL = 5;

/** Coverage is checked from this many tasks up. */
export const FEWEST_TASKS = 10;

/**
 * A t interval with one pseudo-task at each end of the range. They keep it honest when the tasks are few
 * or all agree, where a plain one shrinks to a point. `spread` is the tasks' variance about `average`.
 */
function interval(
  tasks: number,
  average: number,
  spread: number,
  [lowest, highest]: Range,
  confidence = 0.95,
): Interval {
  const n = tasks + 2;
  const centre = (tasks * average + lowest + highest) / n;
  const squares =
    tasks * (spread + (average - centre) ** 2) + (lowest - centre) ** 2 + (highest - centre) ** 2;
  // The pseudo-tasks are no evidence: dividing by n here would let coverage dip to 93%.
  const margin = tQuantile((1 + confidence) / 2, n - 1) * Math.sqrt(squares / (n - 1) / tasks);
  return { low: Math.max(lowest, centre - margin), high: Math.min(highest, centre + margin) };
}

/** From each task's mean score, 0 to 100. Needs one task at least. */
export function meanScore(scores: number[]): Interval & { score: number } {
  const score = mean(scores);
  return { score, ...interval(scores.length, score, variance(scores), SCORES) };
}

/** From each task's difference between two conditions, in points. Needs one task at least. */
export function pairedEffect(differences: number[], range = DIFFERENCES, confidence?: number): Effect {
  const difference = mean(differences);
  return {
    difference,
    ...interval(differences.length, difference, variance(differences), range, confidence),
  };
}

export type Finding = "positive" | "negative" | "negligible" | "undecided";

export function findingOf({ low, high }: Interval): Finding {
  if (low > 0) return "positive";
  if (high < 0) return "negative";
  return low > -MEANINGFUL && high < MEANINGFUL ? "negligible" : "undecided";
}

/** A round number of tasks at which differences like these would no longer be undecided. */
export function tasksNeeded(differences: number[]): number {
  const [average, spread] = [mean(differences), variance(differences)];
  const undecided = (tasks: number) =>
    findingOf(interval(tasks, average, spread, DIFFERENCES)) === "undecided";
  let tasks = FEWEST_TASKS;
  while (tasks <= differences.length || undecided(tasks)) tasks += 10 ** Math.floor(Math.log10(tasks)) / 2;
  return tasks;
}
