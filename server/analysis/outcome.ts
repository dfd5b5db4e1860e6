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

function costOf(calls: Turn[]): Cost {
  const cost = { calls: calls.length, promptTokens: 0, replyTokens: 0, seconds: 0 };
  for (const { promptTokens, replyTokens, seconds = 0 } of calls) {
    cost.promptTokens += promptTokens;
    cost.replyTokens += replyTokens;
    cost.seconds += seconds;
  }
  return cost;
}

export function meanCost(costs: Cost[]): Cost | null {
  const meanOf = (part: (cost: Cost) => number) =>
    costs.reduce((sum, cost) => sum + part(cost), 0) / costs.length;
  if (costs.length === 0) return null;
  return {
    calls: meanOf(({ calls }) => calls),
    promptTokens: meanOf(({ promptTokens }) => promptTokens),
    replyTokens: meanOf(({ replyTokens }) => replyTokens),
    seconds: meanOf(({ seconds }) => seconds),
  };
}

const attempts = ({ kind, grade }: Turn): boolean =>
  kind ? kind === "answer_attempt" : typeof grade?.answer === "string";

const shapeOf = (turns: Turn[]): ChatShape => ({
  classified: turns.some(({ kind }) => kind),
  firstAttempt: turns.findIndex(attempts),
  attempts: turns.filter(attempts).map(({ reply }) => reply.length),
  replyLength: turns.reduce((sum, { reply }) => sum + reply.length, 0) / turns.length,
  used: turns.map(({ used }) => used),
});

export function outcomeOf({ task, view, sample, turns, hidden, error, sameAs }: Result): Outcome {
  const deciding = error === undefined ? decidingTurn(turns) : undefined;
  const grade = deciding?.grade;
  const calls = hidden ? [...hidden, ...turns] : turns;
  const cost = costOf(calls);
  // The recap is the remedy's own turn, so the user's last is the one before it.
  const last = turns.slice(view === "recap" && !turns.at(-1)?.kind ? -2 : -1);
  const answering = hidden ? [...hidden.slice(-1), ...last] : last;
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
    answerCost: answering.length === calls.length ? cost : costOf(answering),
  };
}
