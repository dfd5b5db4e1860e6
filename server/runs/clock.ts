/** Divides each moment among the calls that are under way, so that waiting in a batch costs a call nothing extra. */
export class SharedClock {
  private underWay = 0;
  private lastChange = 0;
  /** What a call would have been charged by now, had it always been under way. */
  private milliseconds = 0;

  async time<T>(call: () => Promise<T>): Promise<[result: T, seconds: number]> {
    const started = this.advance(1);
    const result = await call().finally(() => this.advance(-1));
    return [result, Math.round(10 * (this.milliseconds - started)) / 10_000];
  }

  private advance(change: number): number {
    const now = performance.now();
    if (this.underWay > 0) this.milliseconds += (now - this.lastChange) / this.underWay;
    this.lastChange = now;
    this.underWay += change;
    return this.milliseconds;
  }
}
