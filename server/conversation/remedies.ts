// The wording of the remedies. It knows texts only, so that an application can do the very same.
import { joinTurns } from "./messages";

export const asList = (texts: string[]): string => texts.map((text) => `- ${text}`).join("\n");

export const RECAP = "To recap, here is everything that I told you. Answer again, using all of it.";
export const SNOWBALL = "So far I have told you:";
export const CONSOLIDATE =
  "Below are my messages from a chat. Rewrite them as one complete request, in my voice. Keep every fact " +
  "and instruction, add none, and do not answer the request.";

export const recapTurn = (turns: string[]): string => `${RECAP}\n${asList(turns)}`;

export const snowballTurn = (earlier: string[], latest: string): string =>
  earlier.length === 0 ? latest : joinTurns([`${SNOWBALL}\n${asList(earlier)}`, latest]);

/** Sent without the task's system prompt, which would have the model answer instead. */
export const consolidationRequest = (turns: string[]): string => joinTurns([CONSOLIDATE, asList(turns)]);
