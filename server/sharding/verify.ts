// Whether a task's shards say as much as its one-message form, judged by what a model makes of each.
import { gammaln, mean, sum } from "simple-statistics";
import { type PairedTask, pointsIn } from "../analysis/pairing";
import type { ViewName } from "../conversation/views";
import { Failure } from "../failure";
import type { Verification, VerifiedRun, ViewScore } from "../protocol";
import type { Task } from "../tasks/task";
import { plural } from "../units";

export const VERIFYING_VIEWS = ["full", "concat", "shuffled"] as const satisfies ViewName[];
const SHARE_OF_FULL = 0.8;
/** For each of the two views, so 5% for a task. */
const CHANCE = 0.025;

const isVerifiable = ({ expect, full }: Task): boolean => expect !== undefined && full !== undefined;

export function verifiable(path: string, tasks: Task[]): Task[] {
  const chosen = tasks.filter(isVerifiable);
  if (chosen.length > 0) return chosen;
  throw new Failure(`Nothing to verify in ${path}: a task needs both "full" and "expect". Add them.`);
}

export function scoresOf({ counted }: PairedTask, views: readonly ViewName[]): ViewScore[] {
  return views.flatMap((view) => {
    const points = pointsIn(view, counted);
    return points.length > 0 ? { view, score: mean(points), samples: points.length } : [];
  });
}

const logChoose = (n: number, k: number) => gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1);

/** Fisher's exact test: how often two equally good views would split their right answers this unevenly. */
export function chanceOfGap(full: ViewScore, other: ViewScore): number {
  const { samples } = full;
  const right = ({ score }: ViewScore) => Math.round((score * samples) / 100);
  const total = right(full) + right(other);
  const splits = Array.from({ length: Math.min(total, samples) - right(full) + 1 }, (_, more) => {
    const inFull = right(full) + more;
    return logChoose(samples, inFull) + logChoose(samples, total - inFull) - logChoose(2 * samples, total);
  });
  return sum(splits.map(Math.exp));
}

/** Undefined where the run cannot tell. */
export function verify(paired: PairedTask): Verification | undefined {
  const [full, concat, shuffled] = scoresOf(paired, VERIFYING_VIEWS);
  if (!full || !concat || !shuffled || !isVerifiable(paired.task)) return undefined;
  const scores = [full, concat, shuffled].map(({ view, score }) => `${view} ${Math.round(score)}`);
  const figures = `${scores.join(", ")}, on ${plural(full.samples, "sample")} each`;
  if (full.score === 0) {
    const advice = "Look at its check, or try a stronger model.";
    return {
      finding: "unsolved",
      message: `The model fails this task in one message too, so its shards are untested (${figures}). ${advice}`,
    };
  }
  // Rounding must not fail 4 of 5.
  const misses = [concat, shuffled].filter(({ score }) => score < SHARE_OF_FULL * full.score - 1e-9);
  if (misses.length === 0) return { finding: "passed", message: `The shards hold up (${figures}).` };
  const cause = misses.includes(concat) ? "lose a fact, or blur one" : "depend on their order";
  const miss = `The shards score below ${SHARE_OF_FULL} × full (${figures})`;
  return misses.some((missed) => chanceOfGap(full, missed) < CHANCE)
    ? { finding: "failed", message: `${miss}. They may ${cause}.` }
    : { finding: "doubtful", message: `${miss}, which may be chance with so few. If not, they ${cause}.` };
}

export function verifiedRun(paired: PairedTask[]): VerifiedRun {
  const counts = { passed: 0, failed: 0, doubtful: 0, unsolved: 0, unknown: 0 };
  const tasks = paired.flatMap((one) => {
    const verification = verify(one);
    counts[verification?.finding ?? "unknown"]++;
    return verification ? { id: one.task.id, scores: scoresOf(one, VERIFYING_VIEWS), ...verification } : [];
  });
  const { passed, failed, doubtful, unsolved, unknown } = counts;
  const verdict = [
    `${passed} of ${plural(paired.length, "task")} reached ${SHARE_OF_FULL} × full.`,
    failed > 0 && `${failed} fell clearly short.`,
    doubtful > 0 && `${doubtful} fell short by what may be chance: more samples would tell.`,
    unsolved > 0 && `${unsolved} cannot be judged, since the model fails in one message too.`,
    unknown > 0 && `${unknown} ended in errors or did not run.`,
  ];
  return { verdict: verdict.filter(Boolean).join(" "), counts, tasks };
}
