// The score against the number of turns, from a run of gradual sharding.
import { findingOf, meanScore, pairedEffect } from "../analysis/intervals";
import type { PairedTask } from "../analysis/pairing";
import type { Curve } from "../protocol";
import { plural } from "../units";

/** For each task of the file, its merged forms from one turn up. */
function families(paired: PairedTask[]): PairedTask[][] {
  const byOrigin = new Map<unknown, PairedTask[]>();
  for (const one of paired) {
    const family = byOrigin.get(one.task.mergedFrom) ?? [];
    family.push(one);
    byOrigin.set(one.task.mergedFrom, family);
  }
  return [...byOrigin.values()];
}

const isWhole = (series: (number | undefined)[]): series is number[] => !series.includes(undefined);

/** The independent units, each a score for each number of turns: tasks, or the samples of a lone task. */
function unitsOf(all: PairedTask[][]): number[][] {
  const [only] = all;
  if (all.length !== 1 || !only)
    return all.map((family) => family.map(({ scores }) => scores.sharded)).filter(isWhole);
  const bySample = only.map(
    ({ counted }) => new Map(counted.map(({ sample, score }) => [sample, 100 * score])),
  );
  return [...(bySample[0]?.keys() ?? [])]
    .map((sample) => bySample.map((scores) => scores.get(sample)))
    .filter(isWhole);
}

function verdictOn(points: Curve["points"]): string {
  const [first, last] = [points[0], points.at(-1)];
  if (!first || !last) return "No task has a score for every number of turns yet.";
  if (!last.change) return "These tasks have one shard each, so there is nothing to compare.";
  const course = `The score is ${Math.round(first.score)} in one turn and ${Math.round(last.score)} in ${last.turns}`;
  const finding = findingOf(last.change);
  if (finding === "positive") return `${course}: more turns help.`;
  if (finding === "negligible") return `${course}: more turns make no difference.`;
  if (finding === "undecided") return `${course}. That is too little evidence to tell if turns matter.`;
  // Only once the whole loss is sure, since one of many intervals would exclude 0 by chance.
  const onset = points.find(({ change }) => change && change.high < 0) ?? last;
  return `${course}. The loss is clear from ${onset.turns} turns.`;
}

export function curveOf(paired: PairedTask[]): Curve {
  const all = families(paired);
  const units = unitsOf(all);
  const most = units.reduce((longest, { length }) => Math.max(longest, length), 0);
  // Leaving short tasks out of later points would pass the long ones' difficulty off as the turns' effect.
  const at = (turns: number, series: number[]) => series[Math.min(turns, series.length) - 1] ?? 0;
  const points = Array.from({ length: most }, (_, index) => {
    const turns = index + 1;
    return {
      turns,
      ...meanScore(units.map((series) => at(turns, series))),
      change: index ? pairedEffect(units.map((series) => at(turns, series) - at(1, series))) : undefined,
      tasks: Math.min(all.length, units.filter(({ length }) => length >= turns).length),
    };
  });
  const unfinished = all.length > 1 ? all.length - units.length : 0;
  const notes = [
    all.length === 1 && "The intervals are over the samples of this one task.",
    units.some(({ length }) => length < most) &&
      "A task with fewer shards keeps the score of its most turns, so every point has the same tasks.",
    unfinished > 0 && `Left out, as unfinished or ended by errors: ${plural(unfinished, "task")}.`,
  ];
  return { verdict: verdictOn(points), notes: notes.filter((note) => note !== false), points };
}
