// Before against after on the test split, in words.
import { mean } from "simple-statistics";
import { MEANINGFUL, pairedEffect } from "../analysis/intervals";
import type { Effect } from "../analysis/types";
import { Failure } from "../failure";
import { plural } from "../units";
import type { Evaluation } from "./evaluate";
import type { Verdict } from "./format";
import { type Selection, TOLERATED_DRIFT } from "./selection";

type Judgement = Pick<Verdict, "finding" | "before" | "after" | "change" | "text">;

/** δ of a reply rarely changes by more than a nat a token, so that is where its pseudo-tasks stand. */
const NATS = [-1, 1] as const;

const HEADLINES: Record<Verdict["finding"], string> = {
  helped: "Training helped.",
  unproven: "Training gave no clear gain.",
  "did-not-help": "Training did not help.",
  harmed: "Training did harm.",
};

/** Over the tasks that both evaluations have, so that the change is the difference of the figures shown. */
function compare(before: Evaluation, after: Evaluation, figure: "full" | "sharded" | "delta") {
  const pairs = [...after.tasks].flatMap(([id, figures]) => {
    const [from, to] = [before.tasks.get(id)?.[figure], figures[figure]];
    return from === undefined || to === undefined ? [] : [{ from, to }];
  });
  if (pairs.length === 0) throw new Failure("No test task could be measured both before and after training.");
  const effect = pairedEffect(
    pairs.map(({ from, to }) => to - from),
    figure === "delta" ? NATS : undefined,
  );
  const [from, to] = [mean(pairs.map((pair) => pair.from)), mean(pairs.map((pair) => pair.to))];
  return { from, to, effect, text: describeChange(from, to, effect, figure === "delta" ? 2 : 0) };
}

function describeChange(from: number, to: number, { difference, low, high }: Effect, digits: number): string {
  const format = {
    minimumFractionDigits: digits,
    maximumFractionDigits: digits,
    signDisplay: "exceptZero",
  } as const;
  const signed = (value: number) => value.toLocaleString("en", format);
  return `from ${from.toFixed(digits)} to ${to.toFixed(digits)} (${signed(difference)}, 95% interval ${signed(low)} to ${signed(high)})`;
}

function byChecks(before: Evaluation, after: Evaluation): Judgement {
  const [sharded, full] = [compare(before, after, "sharded"), compare(before, after, "full")];
  let finding: Verdict["finding"] = sharded.effect.high < MEANINGFUL ? "did-not-help" : "unproven";
  if (sharded.effect.low > 0) finding = "helped";
  if (sharded.effect.high < 0 || (full.effect.high < 0 && full.effect.difference < -MEANINGFUL))
    finding = "harmed";
  return {
    finding,
    before: { full: full.from, sharded: sharded.from },
    after: { full: full.to, sharded: sharded.to },
    change: { full: full.effect, sharded: sharded.effect },
    text: `On tasks that it never saw, the model's score went ${sharded.text} over several turns, and ${full.text} in one message.`,
  };
}

function byDivergence(before: Evaluation, after: Evaluation, drift: number): Judgement {
  const delta = compare(before, after, "delta");
  let finding: Verdict["finding"] = delta.effect.high < 0 ? "helped" : "unproven";
  if (delta.effect.low > 0 || drift > TOLERATED_DRIFT) finding = "harmed";
  return {
    finding,
    before: { ...before.measures, delta: delta.from },
    after: { delta: delta.to, drift },
    change: { delta: delta.effect },
    text: `The pull of the model's earlier replies (δ) went ${delta.text} nats a token, and on one-message prompts it moved ${drift.toFixed(2)} from the base model. The tasks have no checks, so this does not show that its answers are right.`,
  };
}

export function verdictOn(
  before: Evaluation,
  after: Evaluation,
  selection: Selection,
  halted: string | undefined,
): Verdict {
  const judgement =
    "drift" in after.measures ? byDivergence(before, after, after.measures.drift) : byChecks(before, after);
  const errors = before.errors + after.errors;
  const sentences = [
    HEADLINES[judgement.finding],
    judgement.text,
    judgement.finding === "unproven" && "More test tasks would narrow the intervals.",
    errors > 0 && `The figures leave out ${plural(errors, "conversation")} that ended in an error.`,
    !selection.keptSkill && "Every checkpoint lost one-message skill in validation; this one lost least.",
    halted && `Training ended early because ${halted}.`,
  ];
  return { ...judgement, text: sentences.filter(Boolean).join(" "), kept: selection.step, halted, errors };
}
