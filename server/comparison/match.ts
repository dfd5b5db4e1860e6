// Pairs two runs by task. It reads nothing, and says nothing in words.
import { isDeepStrictEqual } from "node:util";
import { mean } from "simple-statistics";
import { pairedEffect } from "../analysis/intervals";
import { type PairedTask, pointsIn } from "../analysis/pairing";
import type { Flip, ViewChange, ViewName } from "../protocol";
import type { Task } from "../tasks/task";

/** The most that the gate may fire on equal runs, over all views together. */
const FALSE_ALARMS = 0.05;
const HALF = 50;

type Counted = PairedTask["counted"];

/** One task's conversations in two runs. Neither side is empty. */
export interface Match {
  task: Task;
  before: Counted;
  after: Counted;
}

export interface Matching {
  matches: Match[];
  /** Tasks with one id, that ask or check something else. */
  changed: number;
  onlyBefore: number;
  onlyAfter: number;
  /** The same in both runs, but without a score in one. */
  ungraded: number;
}

/** The system prompt and the tools are left out: they are what a comparison tests. */
const question = ({ shards, full, closing, expect }: Task) => [shards, full, closing, expect];

/** A sample that ended in an error is left out together with its partner in the other run. */
function sparedBy({ failed }: PairedTask, { counted }: PairedTask): Counted {
  const lost = new Set(failed.map(({ sample }) => sample));
  return counted.filter(({ sample }) => !lost.has(sample));
}

export function matchTasks(a: PairedTask[], b: PairedTask[]): Matching {
  const inB = new Map(b.map((paired) => [paired.task.id, paired]));
  const matching: Matching = { matches: [], changed: 0, onlyBefore: 0, onlyAfter: 0, ungraded: 0 };
  for (const one of a) {
    const other = inB.get(one.task.id);
    if (!other) matching.onlyBefore++;
    else if (!isDeepStrictEqual(question(one.task), question(other.task))) matching.changed++;
    else {
      const [before, after] = [sparedBy(other, one), sparedBy(one, other)];
      if (before.length > 0 && after.length > 0) matching.matches.push({ task: one.task, before, after });
      else matching.ungraded++;
    }
  }
  return { ...matching, onlyAfter: b.length - (a.length - matching.onlyBefore) };
}

export interface TaskScores {
  task: Task;
  before: number;
  after: number;
}

/** Each task's mean in both runs, which may be in different views. In a log, a task may lack a view. */
export const scoresOf = (matches: Match[], view: ViewName, viewAfter = view): TaskScores[] =>
  matches.flatMap(({ task, before, after }) => {
    const [inA, inB] = [pointsIn(view, before), pointsIn(viewAfter, after)];
    return inA.length > 0 && inB.length > 0 ? { task, before: mean(inA), after: mean(inB) } : [];
  });

export const differencesOf = (scores: TaskScores[]): number[] =>
  scores.map(({ before, after }) => after - before);

/** `viewCount` views are each a chance of a false alarm, so they share the allowance (Bonferroni). */
function isRegression(differences: number[], viewCount: number): boolean {
  // Only a fall counts, so a view's allowance is one tail of the interval, and never more than the 95% one's.
  const tail = Math.min(FALSE_ALARMS / 2, FALSE_ALARMS / viewCount);
  return pairedEffect(differences, undefined, 1 - 2 * tail).high < 0;
}

export function changeIn(scores: TaskScores[], viewCount = 1): ViewChange {
  const differences = differencesOf(scores);
  return {
    ...pairedEffect(differences),
    before: mean(scores.map(({ before }) => before)),
    after: mean(scores.map(({ after }) => after)),
    regressed: isRegression(differences, viewCount),
  };
}

/** The score fell, on so few tasks that the gate would let any fall pass. */
export const isUnjudgedFall = (scores: TaskScores[], viewCount: number): boolean =>
  mean(differencesOf(scores)) < 0 &&
  !isRegression(
    scores.map(() => -100),
    viewCount,
  );

export const flipsIn = (matches: Match[], views: ViewName[]): Flip[] =>
  views
    .flatMap((view) =>
      scoresOf(matches, view)
        .filter(({ before, after }) => (before - HALF) * (after - HALF) < 0)
        .map(({ task, before, after }) => ({
          task: task.id,
          intent: task.shards[0] ?? "",
          view,
          before,
          after,
        })),
    )
    .sort((a, b) => a.after - a.before - (b.after - b.before));
