import type { Grade } from "./expect";

const excerptLength = 200;

/** A grade is stored beside its reply, so it need not repeat all of it. */
export const excerpt = (text: string): string =>
  text.length > excerptLength ? `${text.slice(0, excerptLength).replace(/\p{Surrogate}$/u, "")}…` : text;

export const quote = (value: unknown): string => excerpt(JSON.stringify(value));

export const pass = (answer: string, reason: string): Grade => ({
  score: 1,
  answer: excerpt(answer),
  reason,
});
export const fail = (answer: string, reason: string): Grade => ({
  score: 0,
  answer: excerpt(answer),
  reason,
});
export const unanswered = (reason: string): Grade => ({ score: 0, answer: null, reason });
