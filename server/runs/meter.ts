// Counts a run's calls and tokens, and says how long the rest will take.
import type { RunProgress } from "../protocol";

/** The first calls pay for warming up, and say little about the rest. */
const SECONDS_TO_SETTLE = 5;

export class Meter {
  tokens = 0;
  private readonly started = performance.now();
  /** About one a second, over the latter half of the time so far. */
  private readonly marks;

  constructor(
    /** Those of earlier attempts count too. */
    private calls: number,
    private readonly totalCalls: number,
    private readonly onProgress?: (progress: RunProgress) => void,
  ) {
    this.marks = [{ seconds: 0, calls }];
    this.count(0, 0);
  }

  count(calls: number, tokens: number): void {
    this.calls += calls;
    this.tokens += tokens;
    const { totalCalls } = this;
    this.onProgress?.({
      phase: "running",
      calls: this.calls,
      totalCalls,
      tokens: this.tokens,
      secondsLeft: this.secondsLeft(),
    });
  }

  /** By the recent pace, since short conversations end first and flatter the average. */
  private secondsLeft(): number | null {
    const { calls, totalCalls, marks } = this;
    const seconds = (performance.now() - this.started) / 1000;
    while ((marks[1]?.seconds ?? Infinity) < seconds / 2) marks.shift();
    if (seconds - (marks.at(-1)?.seconds ?? 0) >= 1) marks.push({ seconds, calls });
    const [since] = marks;
    if (!since || calls === since.calls || seconds < SECONDS_TO_SETTLE) return null;
    return ((seconds - since.seconds) / (calls - since.calls)) * (totalCalls - calls);
  }
}
