// A comparison in words.
import { FEWEST_TASKS, findingOf, MEANINGFUL } from "../analysis/intervals";
import type { Comparison, Effect, LabelledRun, SettingChange, ViewName } from "../protocol";
import { figure, listed, plural } from "../units";
import type { Matching } from "./match";

const signed = (points: number): string => figure(points).toLocaleString("en", { signDisplay: "exceptZero" });

export const effectInWords = ({ difference, low, high }: Effect): string =>
  `${signed(difference)} points, 95% interval ${signed(low)} to ${signed(high)}`;

export function verdictOn(views: Comparison["views"]): string {
  const changes = Object.entries(views).map(([view, change]) => ({ view, ...change }));
  const [widest] = changes.toSorted((a, b) => a.low - b.low);
  if (!widest) return "Nothing can be compared.";
  const inViews = (some: typeof changes) =>
    listed(some.map((one) => `in the ${one.view} view (${effectInWords(one)})`));
  const falls = changes.filter(({ high }) => high < 0);
  const [worse, doubtful] = [falls.filter((one) => one.regressed), falls.filter((one) => !one.regressed)];
  const better = changes.filter(({ low }) => low > 0);
  const sentences = [
    worse.length > 0 && `B is worse ${inViews(worse)}.`,
    better.length > 0 && `B is better ${inViews(better)}.`,
    doubtful.length > 0 &&
      `B may be worse ${inViews(doubtful)}, though among ${changes.length} views chance could explain that.`,
  ].filter(Boolean);
  if (sentences.length > 0) return sentences.join(" ");
  return changes.every((change) => findingOf(change) === "negligible")
    ? `No meaningful difference: the runs are within ${MEANINGFUL} points in every view.`
    : `No clear difference, though these tasks cannot rule out a fall of ${Math.ceil(-widest.low)} points in the ${widest.view} view.`;
}

export const warningOn = (changes: SettingChange[]): string | undefined =>
  changes.length > 1
    ? `The runs differ in more than one setting (${listed(changes.map(({ setting }) => setting))}), so a difference cannot be put down to any one of them.`
    : undefined;

export function notesOn(matching: Matching, changes: SettingChange[], unshared: ViewName[]): string[] {
  const { changed, onlyBefore, onlyAfter, ungraded } = matching;
  const leftOut = [
    onlyBefore > 0 && `${plural(onlyBefore, "task")} only in A`,
    onlyAfter > 0 && `${plural(onlyAfter, "task")} only in B`,
    changed > 0 && `${plural(changed, "task")} whose turns or check changed`,
    ungraded > 0 && `${plural(ungraded, "task")} without a score in both runs`,
  ].filter((part) => part !== false);
  return [
    leftOut.length > 0 && `Left out: ${listed(leftOut)}.`,
    unshared.length > 0 && `Only one run has ${listed(unshared)}, so that is not compared.`,
    changes.length === 0 && matching.matches.length > 0 && "The runs have the same settings.",
  ].filter((note) => note !== false);
}

function unsound(name: string, { state, done, total, failed }: LabelledRun): (string | false)[] {
  return [
    state !== "finished" &&
      `Run ${name} is not finished: it has ${done} of ${plural(total, "conversation")}.`,
    failed > 0 &&
      `In run ${name}, ${plural(failed, "conversation")} ended in an error. Errors are left out with their partners; resume the run to retry.`,
  ];
}

/** `unjudged` are the views where B scored lower, on too few tasks for any fall to count. */
export function obstaclesTo(
  [a, b]: Comparison["runs"],
  matching: Matching,
  viewCount: number,
  unjudged: ViewName[],
): string[] {
  const compared = matching.matches.length;
  const possible = compared + matching.changed + Math.min(matching.onlyBefore, matching.onlyAfter);
  return [
    viewCount === 0 && "The runs have no view in common. Run both with the same views.",
    compared === 0 &&
      "No task is the same and graded in both runs. Run both on one task file that has checks.",
    compared > 0 &&
      compared < possible / 2 &&
      `Most tasks differ between the runs: only ${compared} of ${possible} can be compared. Run both on one task file.`,
    unjudged.length > 0 &&
      `B scored lower in ${listed(unjudged)}, and ${plural(compared, "task")} cannot show even a fall from 100 to 0. Run both on ${FEWEST_TASKS} tasks or more.`,
    ...unsound("A", a),
    ...unsound("B", b),
  ].filter((obstacle) => obstacle !== false);
}
