import { decidingTurn, type Result, type Turn } from "../runs/format";
import type { Cost } from "./types";

/** A result without its text, so that a large run is analysed in little memory. */
export interface Outcome extends Pick<Result, "task" | "view" | "sample" | "error" | "sameAs"> {
  /** From 0 to 1; null for an error, or a task with no check. */
  score: number | null;
  /** Some reply of the conversation reached the token limit. */
  cut: boolean;
  unanswered: boolean;
  /** What this view would cost alone, even where it shares its calls with another. */
  cost: Cost;
  answerCost: Cost;
}

function total(parts: (Cost | Turn)[], divisor = 1): Cost {
  const sum = { calls: 0, promptTokens: 0, replyTokens: 0, seconds: 0 };
  for (const part of parts) {
    sum.calls += "calls" in part ? part.calls : 1;
    sum.promptTokens += part.promptTokens;
    sum.replyTokens += part.replyTokens;
    sum.seconds += part.seconds ?? 0;
  }
  return {
    calls: sum.calls / divisor,
    promptTokens: sum.promptTokens / divisor,
    replyTokens: sum.replyTokens / divisor,
    seconds: sum.seconds / divisor,
  };
}

export const meanCost = (costs: Cost[]): Cost | null =>
  costs.length > 0 ? total(costs, costs.length) : null;

export function outcomeOf({ task, view, sample, turns, hidden = [], error, sameAs }: Result): Outcome {
  const grade = error === undefined ? decidingTurn(turns)?.grade : undefined;
  const calls = [...hidden, ...turns];
  const cost = total(calls);
  // The recap is the remedy's own turn, so the user's last is the one before it.
  const answering = [...hidden.slice(-1), ...turns.slice(view === "recap" && !sameAs ? -2 : -1)];
  return {
    task,
    view,
    sample,
    error,
    sameAs,
    score: grade?.score ?? null,
    cut: calls.some(({ cut }) => cut),
    unanswered: grade?.answer === null,
    cost,
    answerCost: answering.length === calls.length ? cost : total(answering),
  };
}
