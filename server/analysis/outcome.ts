import { isChat } from "../conversation/views";
import { decidingTurn, type Result, type Turn } from "../runs/format";
import type { Cost } from "./types";

/** What the symptoms need of a chat. Lengths are in characters, which logs have too. */
export interface ChatShape {
  /** A helper model said which replies are attempts. Otherwise they are those in which the check found an answer. */
  classified: boolean;
  /** Its turn, from 0; -1 without one. */
  firstAttempt: number;
  /** The length of each. */
  attempts: number[];
  /** The mean. */
  replyLength: number;
  used: Turn["used"][];
}

/** A result without its text, so that a large run is analysed in little memory. */
export interface Outcome extends Pick<Result, "task" | "view" | "sample" | "error" | "sameAs"> {
  /** From 0 to 1; null for an error, or a task with no check. */
  score: number | null;
  /** Some reply of the conversation reached the token limit. */
  cut: boolean;
  unanswered: boolean;
  /** The score is a person's. */
  overruled?: true;
  turns: number;
  answerLength: number;
  chat?: ChatShape;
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

const attempts = ({ kind, grade }: Turn): boolean =>
  kind ? kind === "answer_attempt" : typeof grade?.answer === "string";

const shapeOf = (turns: Turn[]): ChatShape => ({
  classified: turns.some(({ kind }) => kind),
  firstAttempt: turns.findIndex(attempts),
  attempts: turns.filter(attempts).map(({ reply }) => reply.length),
  replyLength: turns.reduce((sum, { reply }) => sum + reply.length, 0) / turns.length,
  used: turns.map(({ used }) => used),
});

export function outcomeOf({ task, view, sample, turns, hidden = [], error, sameAs }: Result): Outcome {
  const deciding = error === undefined ? decidingTurn(turns) : undefined;
  const grade = deciding?.grade;
  const calls = [...hidden, ...turns];
  const cost = total(calls);
  // The recap is the remedy's own turn, so the user's last is the one before it.
  const answering = [...hidden.slice(-1), ...turns.slice(view === "recap" && !turns.at(-1)?.kind ? -2 : -1)];
  return {
    task,
    view,
    sample,
    error,
    sameAs,
    score: grade?.score ?? null,
    cut: calls.some(({ cut }) => cut),
    unanswered: grade?.answer === null,
    turns: turns.length,
    answerLength: deciding?.reply.length ?? 0,
    chat: isChat(view) ? shapeOf(turns) : undefined,
    cost,
    answerCost: answering.length === calls.length ? cost : total(answering),
  };
}
