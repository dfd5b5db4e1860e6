// Finds how many requests at once keep a server full, from its refusals and its speed. It reads no clock.

/** Twice the requests must bring 2^0.2, or 15%, more tokens a second. Less than that is only a queue. */
const WORTH = 0.2;
const BOLD_STEP = 2;
/** Near a limit that the server enforces. */
const CAREFUL_STEP = 1.25;
const SMALLEST_ROUND = 32;
/** A round does not wait for its longest replies. */
const ENOUGH = 0.75;
/** In rounds. Each trial that fails in a row is followed by a longer rest. */
const LONGEST_REST = 8;
/** A server that falls to this share of its speed may have other users now, and gets a trial of fewer requests. */
const SLOWED = 2 / 3;

/** Tells what a request yielded, for its share of the server's time. */
export type Account = (tokens: number, seconds: number) => void;

interface Round {
  /** The burst that fills a raised limit meets no queue yet, and would flatter it. */
  toSkip: number;
  toSend: number;
  toHear: number;
  tokens: number;
  seconds: number;
}

export class Pace {
  limit: number;
  private round: Round;
  private step = BOLD_STEP;
  private rest = 0;
  private failedTrials = 0;
  private settledSpeed = 0;
  private slowRounds = 0;
  /** What the limit on trial has to beat. */
  private before: { limit: number; speed: number } | undefined;

  /** Only refusals take the limit below `start`. */
  constructor(
    private readonly start: number,
    private readonly most: number,
  ) {
    this.limit = start;
    this.round = this.roundAt(start);
  }

  sent(): Account {
    const { round } = this;
    if (round.toSkip-- > 0 || round.toSend-- <= 0) return () => undefined;
    return (tokens, seconds) => {
      round.tokens += tokens;
      round.seconds += seconds;
      if (--round.toHear === 0 && round === this.round) this.judge(round.tokens / round.seconds || 0);
    };
  }

  /** The server refused a request while it was working on `accepted` others. */
  refused(accepted: number): void {
    this.step = CAREFUL_STEP;
    this.settle(Math.max(1, Math.min(this.limit, accepted)), 0);
  }

  private judge(speed: number): void {
    const { before, limit } = this;
    if (!before) {
      this.slowRounds = speed < SLOWED * this.settledSpeed ? this.slowRounds + 1 : 0;
      // The first slow round may have begun at the old speed, so it is no measure for a trial.
      if (this.slowRounds > 1) return this.attempt(1 / BOLD_STEP, speed);
      return this.slowRounds > 0 || this.rest-- > 0 ? this.moveTo(limit) : this.attempt(this.step, speed);
    }
    if (speed <= before.speed * (limit / before.limit) ** WORTH)
      return this.settle(before.limit, before.speed);
    [this.step, this.failedTrials] = [BOLD_STEP, 0];
    this.attempt(limit > before.limit ? BOLD_STEP : 1 / BOLD_STEP, speed);
  }

  private attempt(factor: number, speed: number): void {
    const { limit, start, most } = this;
    const next = Math.min(most, Math.max(Math.min(limit, start), Math.ceil(limit * factor)));
    if (next === limit) return this.settle(limit, speed);
    this.before = { limit, speed };
    this.moveTo(next);
  }

  private settle(limit: number, speed: number): void {
    if (this.before) this.failedTrials++;
    this.rest = Math.min(LONGEST_REST, 2 * this.failedTrials);
    [this.before, this.settledSpeed, this.slowRounds] = [undefined, speed, 0];
    this.moveTo(limit);
  }

  private moveTo(limit: number): void {
    this.round = this.roundAt(limit);
    this.limit = limit;
  }

  private roundAt(limit: number): Round {
    const size = Math.max(SMALLEST_ROUND, limit);
    return {
      toSkip: limit - this.limit,
      toSend: size,
      toHear: Math.ceil(ENOUGH * size),
      tokens: 0,
      seconds: 0,
    };
  }
}
