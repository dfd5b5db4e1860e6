import type { RunProgress } from "../server/protocol";

export const count = (amount: number, noun: string): string =>
  `${amount.toLocaleString("en")} ${noun}${amount === 1 ? "" : "s"}`;

/** "hf:HuggingFaceTB/SmolLM2-360M-Instruct" is "SmolLM2-360M-Instruct". */
export const shortModel = (model: string): string => model.replace(/^\w+:(.*[/\\](?=.))?/, "");

/** A notification turns `[text](command:…)` into a live link, and messages quote files and servers. */
export const withoutLinks = (message: string): string => message.replaceAll("](", "] (");

export function timeLeft(seconds: number): string {
  if (seconds < 55) return `${Math.max(5, Math.ceil(seconds / 5) * 5)} s left`;
  const minutes = Math.round(seconds / 60);
  return minutes < 60 ? `${minutes} min left` : `${Math.floor(minutes / 60)} h ${minutes % 60} min left`;
}

/** `brief` is for the status bar. */
export function describe(progress: RunProgress): { message: string; brief: string; fraction?: number } {
  const percent = (fraction: number) => `${Math.floor(100 * fraction)}%`;
  if (progress.phase === "preparing") {
    const { message, fraction } = progress;
    return {
      message,
      fraction,
      brief: `Getting ready${fraction === undefined ? "" : ` ${percent(fraction)}`}`,
    };
  }
  const { calls, totalCalls, tokens, secondsLeft } = progress;
  const fraction = calls / Math.max(totalCalls, 1);
  const left = secondsLeft === null ? [] : [timeLeft(secondsLeft)];
  const played = `${calls.toLocaleString("en")} of ${count(totalCalls, "call")}`;
  return {
    fraction,
    message: [played, count(tokens, "token"), ...left].join(" · "),
    brief: [percent(fraction), ...left].join(" · "),
  };
}
