// Before against after on the test split, in words.
import { findingOf, MEANINGFUL, pairedEffect } from "../analysis/intervals";
import type { Effect } from "../analysis/types";
import type { Evaluation } from "./evaluate";
import type { Verdict } from "./format";
import { type Selection, TOLERATED_DRIFT } from "./selection";

type Judgement = Pick<Verdict, "finding" | "change" | "text">;

/** δ of a reply rarely changes by more than a nat a token, so that is where its pseudo-tasks stand. */
const NATS = [-1, 1] as const;

const HEADLINES: Record<Verdict["finding"], string> = {
  helped: "Training helped.",
  unproven: "There are too few test tasks to tell whether training helped.",
  "did-not-help": "Training did not help.",
  harmed: "Training did harm.",
};

function differences(before: Evaluation, after: Evaluation, figure: "full" | "sharded" | "delta"): number[] {
  return [...after.tasks].flatMap(([id, figures]) => {
    const [old, current] = [before.tasks.get(id)?.[figure], figures[figure]];
    return old === undefined || current === undefined ? [] : [current - old];
  });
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

function judge(before: Evaluation, after: Evaluation): Judgement {
  const [old, current] = [before.measures, after.measures];
  if ("full" in old && "full" in current) {
    const sharded = pairedEffect(differences(before, after, "sharded"));
    const full = pairedEffect(differences(before, after, "full"));
    const gain = findingOf(sharded);
    let finding: Verdict["finding"] =
      gain === "undecided" && sharded.difference > 0 ? "unproven" : "did-not-help";
    if (gain === "positive") finding = "helped";
    if (gain === "negative" || (full.high < 0 && full.difference < -MEANINGFUL)) finding = "harmed";
    const text = `On tasks that it never saw, the model's score went ${describeChange(old.sharded, current.sharded, sharded, 0)} over several turns, and ${describeChange(old.full, current.full, full, 0)} in one message.`;
    return { finding, change: { full, sharded }, text };
  }
  if ("full" in old || "full" in current)
    throw new Error("Before and after were measured in different ways.");
  const delta = pairedEffect(differences(before, after, "delta"), NATS);
  let finding: Verdict["finding"] = delta.difference < 0 ? "unproven" : "did-not-help";
  if (delta.high < 0) finding = "helped";
  if (delta.low > 0 || current.drift > TOLERATED_DRIFT) finding = "harmed";
  const text = `The pull of the model's earlier replies (δ) went ${describeChange(old.delta, current.delta, delta, 2)} nats a token, and on one-message prompts it moved ${current.drift.toFixed(2)} from the base model. The tasks have no checks, so this does not show that its answers are right.`;
  return { finding, change: { delta }, text };
}

export function verdictOn(
  before: Evaluation,
  after: Evaluation,
  selection: Selection,
  halted: string | undefined,
): Verdict {
  const { finding, change, text } = judge(before, after);
  const sentences = [
    HEADLINES[finding],
    text,
    !selection.keptSkill && "Every checkpoint lost one-message skill in validation; this one lost least.",
    halted && `Training ended early because ${halted}.`,
  ];
  return {
    text: sentences.filter(Boolean).join(" "),
    finding,
    kept: selection.step,
    halted,
    before: before.measures,
    after: after.measures,
    change,
  };
}
