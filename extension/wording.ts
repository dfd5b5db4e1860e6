import type { JobStatus, RunProgress } from "../server/protocol";
import { duration, plural } from "../server/units";

export { shortModel } from "../server/units";

/** A notification turns `[text](command:…)` into a live link, and messages quote files and servers. */
export const withoutLinks = (message: string): string => message.replaceAll("](", "] (");

/** Messages mark a command with backticks, which the editor's own widgets would show as they are. */
export const withQuotes = (message: string): string => message.replace(/`([^`\n]+)`/g, "“$1”");

/** A failure's message, for a notification. */
export const asNotice = (message: string): string => withoutLinks(withQuotes(message));

const timeLeft = (seconds: number | null): string[] =>
  seconds === null ? [] : [`${duration(seconds)} left`];

export const shortSource = (source: string): string => source.replace(/\.tasks\.jsonl$/, "");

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
  const left = timeLeft(secondsLeft);
  const played = `${calls.toLocaleString("en")} of ${plural(totalCalls, "call")}`;
  return {
    fraction,
    message: [played, plural(tokens, "token"), ...left].join(" · "),
    brief: [percent(fraction), ...left].join(" · "),
  };
}

/** Where a fine-tune stands, in a few words. */
export function jobHeadline({ state, step, lastStep, phase, secondsLeft, verdict }: JobStatus): string {
  const steps = `step ${step} of ${lastStep}`;
  if (verdict) return verdict.finding.replaceAll("-", " ");
  if (state !== "running") return `${state} at ${steps}`;
  const between = step > 0 && step < lastStep;
  return [between ? steps : (phase?.message ?? "Starting"), ...timeLeft(secondsLeft)].join(" · ");
}
