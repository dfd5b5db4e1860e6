import type { Result } from "../runs/format";

/** A result without its text, so that a large run is analysed in little memory. */
export interface Outcome extends Pick<Result, "task" | "view" | "sample" | "error" | "sameAs"> {
  /** From 0 to 1; null for an error, or a task with no check. */
  score: number | null;
  /** Some reply of the conversation reached the token limit. */
  cut: boolean;
  unanswered: boolean;
  calls: number;
  /** Generated, not read. */
  tokens: number;
}

export function outcomeOf({ task, view, sample, turns, error, sameAs }: Result): Outcome {
  const grade = error === undefined ? turns.at(-1)?.grade : undefined;
  const played = sameAs ? [] : turns;
  return {
    task,
    view,
    sample,
    error,
    sameAs,
    score: grade?.score ?? null,
    cut: turns.some(({ cut }) => cut),
    unanswered: grade?.answer === null,
    calls: played.length,
    tokens: played.reduce((sum, { replyTokens }) => sum + replyTokens, 0),
  };
}
