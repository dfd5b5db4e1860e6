// Which checkpoint to keep, and when to give up.
import { mean } from "simple-statistics";
import { MEANINGFUL } from "../analysis/intervals";
import type { Measures, StepFigures, Validation } from "./format";

/** Nats a token from the base model, on one-message prompts. A sound fine-tune moved free writing by 0.12. */
export const TOLERATED_DRIFT = 0.2;

const merit = (measures: Measures): number => ("sharded" in measures ? measures.sharded : -measures.delta);

/** Above 1, one-message skill counts as lost. */
function loss(measures: Measures, base: Measures): number {
  if ("drift" in measures) return measures.drift / TOLERATED_DRIFT;
  return "full" in base ? (base.full - measures.full) / MEANINGFUL : 0;
}

export interface Selection {
  step: number;
  /** False if every checkpoint lost one-message skill, and this one lost least. */
  keptSkill: boolean;
}

/** The best checkpoint that has not lost one-message skill. Of equals, the one that kept most. */
export function select([base, ...checkpoints]: Validation[]): Selection | undefined {
  if (!base) return undefined;
  const ranked = checkpoints
    .map(({ step, measures }) => ({ step, merit: merit(measures), loss: loss(measures, base.measures) }))
    .sort((a, b) => a.loss - b.loss);
  const chosen = ranked.filter(({ loss }) => loss <= 1).sort((a, b) => b.merit - a.merit)[0] ?? ranked[0];
  return chosen && { step: chosen.step, keptSkill: chosen.loss <= 1 };
}

/** Fewer conversations than this give shares that are mostly noise. */
const WINDOW = 24;
const COLLAPSED_SHARE = 0.6;
/** Under this score, halving is within the noise. */
const SCORE_WORTH_WATCHING = 30;

/**
 * Compares the latest sharded steps with the first of either branch. Some models are cut from the start,
 * and a student that learns to answer at its one-message length has not collapsed.
 */
export function collapse(steps: StepFigures[], validations: Validation[], batch: number): string | undefined {
  const window = Math.ceil(WINDOW / batch);
  const sharded = steps.filter(({ loss }) => loss.preservation === undefined);
  const preserving = steps.filter(({ loss }) => loss.preservation !== undefined);
  const rose = (figure: "cut" | "empty") => {
    const share = (some: StepFigures[]) => (some.length > 0 ? mean(some.map((step) => step[figure])) : 0);
    const atFirst = Math.max(share(sharded.slice(0, window)), share(preserving.slice(0, window)));
    return share(sharded.slice(-window)) - atFirst > COLLAPSED_SHARE;
  };
  if (rose("empty")) return "the model's replies became empty";
  if (rose("cut")) return "the model's replies stopped ending";
  const scores = validations.flatMap(({ measures }) => ("full" in measures ? [measures.full] : []));
  const [first = 0, latest = 0] = [scores[0], scores.at(-1)];
  return first >= SCORE_WORTH_WATCHING && latest < first / 2
    ? "the one-message score fell by more than half"
    : undefined;
}
