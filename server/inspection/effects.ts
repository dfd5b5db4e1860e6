// Blame's statistics, with no input or output. A cut is the chat with its first so many replies kept.
import tQuantile from "@stdlib/stats-base-dists-t-quantile";
import { mean } from "simple-statistics";
import type { ReplyEffect } from "./format";

/** For each cut that has been tried, each sample's score from 0 to 1, or null for an error. */
export type Scores = Map<number, (number | null)[]>;
export type Estimate = Pick<ReplyEffect, "effect" | "low" | "high" | "without" | "with" | "samples">;
export type Stretch = Estimate & { first: number; last: number };

const ALPHA = 0.05;
export const UNKNOWN: Estimate = {
  effect: null,
  low: -100,
  high: 100,
  without: null,
  with: null,
  samples: 0,
};

/** Each interval's share of the chance of a miss, so that those of all replies hold at all looks. */
export const riskOfEach = (replies: number, looks: number): number => ALPHA / replies / looks;

/**
 * The effect of replies `first` to `last` together. An error takes the sample with the same seed out of the
 * other cut. The interval is Agresti and Caffo's, whose added success and failure keep it honest near 0 and
 * 100; they are not counted as evidence, which keeps it honest with a handful of samples.
 */
export function estimate(scores: Scores, first: number, last: number, risk: number): Estimate {
  const kept = scores.get(last) ?? [];
  const pairs = (scores.get(first - 1) ?? []).flatMap((deleted, sample) => {
    const partner = kept[sample] ?? null;
    return deleted === null || partner === null ? [] : [{ deleted, partner }];
  });
  const samples = pairs.length;
  if (samples === 0) return UNKNOWN;

  const without = mean(pairs.map(({ deleted }) => deleted));
  const withIt = mean(pairs.map(({ partner }) => partner));
  const padded = (rate: number) => (rate * samples + 1) / (samples + 2);
  const variance = (rate: number) => (padded(rate) * (1 - padded(rate))) / samples;
  const centre = padded(without) - padded(withIt);
  const margin = tQuantile(1 - risk / 2, 2 * samples) * Math.sqrt(variance(without) + variance(withIt));
  return {
    effect: 100 * (without - withIt),
    low: 100 * Math.max(-1, centre - margin),
    high: 100 * Math.min(1, centre + margin),
    without: 100 * without,
    with: 100 * withIt,
    samples,
  };
}

/** The replies between each two neighbouring cuts, in order. */
export function stretchesOf(scores: Scores, risk: number): Stretch[] {
  const cuts = [...scores.keys()].sort((a, b) => a - b);
  return cuts.slice(1).map((last, index) => {
    const first = (cuts[index] ?? 0) + 1;
    return { first, last, ...estimate(scores, first, last, risk) };
  });
}

/** Of equals, the earliest. */
export const mostHarmful = <T extends Estimate>(some: T[]): T | undefined =>
  some.toSorted((a, b) => (b.effect ?? -Infinity) - (a.effect ?? -Infinity))[0];

export type Conclusion =
  | { finding: "culprit" | "spread" | "unclear"; stretch: Stretch }
  /** `undoes` is an earlier reply whose harm the stretch makes up for. */
  | { finding: "helps"; stretch: Stretch; undoes?: number }
  | { finding: "never" | "always" | "unmeasured" };

/** The replies after a harmful one that clearly win back most of what it cost. */
function recoveryFrom(harm: Stretch, scores: Scores, risk: number): Stretch | undefined {
  const first = harm.last + 1;
  return [...scores.keys()]
    .filter((last) => last >= first)
    .sort((a, b) => a - b)
    .map((last) => ({ first, last, ...estimate(scores, first, last, risk) }))
    .find(({ high, effect }) => high < 0 && -(effect ?? 0) > (harm.effect ?? 0) / 2);
}

export function conclude(scores: Scores, replies: number, risk: number): Conclusion {
  const stretches = stretchesOf(scores, risk);
  const single = stretches.filter(({ first, last }) => first === last);
  const harmful = single.filter(({ low }) => low > 0);
  const culprit = mostHarmful(harmful.filter((harm) => !recoveryFrom(harm, scores, risk)));
  if (culprit) return { finding: "culprit", stretch: culprit };
  // The culprit may be the very reply that errors hide.
  if (stretches.some(({ samples }) => samples === 0)) return { finding: "unmeasured" };

  const graded = [...scores.values()].flat().filter((score) => score !== null);
  if (graded.every((score) => score === 0)) return { finding: "never" };
  if (graded.every((score) => score === 1)) return { finding: "always" };
  const whole = { first: 1, last: replies, ...estimate(scores, 1, replies, risk) };
  if (whole.low > 0) return { finding: "spread", stretch: whole };
  const undone = mostHarmful(harmful);
  const recovery = undone && recoveryFrom(undone, scores, risk);
  if (recovery) return { finding: "helps", stretch: recovery, undoes: undone.first };
  const helper = single.find(({ high }) => high < 0);
  return helper ? { finding: "helps", stretch: helper } : { finding: "unclear", stretch: whole };
}
