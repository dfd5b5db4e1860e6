import type { Result, ViewName } from "../../server/protocol";

export type Pair = [left: ViewName, right: ViewName];

/** Contaminated against cleaned, or as near to that as the run's views allow. */
export function defaultPair(played: ViewName[]): Pair {
  const first: ViewName[] = ["sharded", "cleaned"];
  const [left = "sharded", right = left] = new Set([
    ...first.filter((view) => played.includes(view)),
    ...played,
  ]);
  return [left, right];
}

/** The default pair, with this view in it. */
export function pairWith(view: ViewName, played: ViewName[]): Pair {
  const pair = defaultPair(played);
  return pair.includes(view) ? pair : [pair[0], view];
}

/** A view's results by sample. */
export const samplesOf = (results: Result[], view: ViewName): Map<number, Result> =>
  new Map(results.filter((result) => result.view === view).map((result) => [result.sample, result]));

export const finalGrade = (result: Result | undefined) =>
  result?.error === undefined ? result?.turns.findLast(({ grade }) => grade)?.grade : undefined;

/** The first sample where the two views differ most, a loss on the left before a gain. Failing that, one with an error. */
export function mostTelling(left: Map<number, Result>, right: Map<number, Result>): number {
  const interest = (sample: number): number => {
    const pair = [left.get(sample), right.get(sample)];
    const [before, after] = pair.map((result) => finalGrade(result)?.score);
    if (before === undefined || after === undefined) return pair.some((result) => result?.error) ? 0 : -2;
    if (after === before) return -1;
    return after > before ? 1 + after - before : before - after;
  };
  // A wrong answer shows what went wrong, where a missing one does not.
  const answered = (sample: number) => Number(finalGrade(left.get(sample))?.answer !== null);
  return (
    [...left.keys()].sort((a, b) => interest(b) - interest(a) || answered(b) - answered(a) || a - b)[0] ?? 0
  );
}
