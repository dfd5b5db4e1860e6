// A run's way to one model: requests wait here for a place, and are timed once they have one.
import pLimit from "p-limit";
import type { Backend, CallOptions } from "../backends/backend";
import { SharedClock } from "./clock";
import { Pace } from "./pace";
import type { Call } from "./take";

export class Lane {
  private readonly pace: Pace;
  private readonly places;
  private readonly clock = new SharedClock();
  /** Requests that the server has, as opposed to those that wait to ask again. */
  private accepted = 0;

  constructor(
    private readonly backend: Backend,
    cap: number | undefined,
    private readonly signal: AbortSignal,
    private readonly onWider?: () => void,
  ) {
    const { concurrency, mostConcurrency = concurrency } = backend;
    this.pace = new Pace(cap ?? concurrency, cap ?? mostConcurrency);
    this.places = pLimit(this.pace.limit);
  }

  get width(): number {
    return this.pace.limit;
  }

  readonly call: Call = async (request, onText) => {
    const { backend, signal, pace } = this;
    let leave = await this.enter();
    const account = pace.sent();
    // The place is kept through the pause, so that no other request takes it against the server's wish.
    const onBusy: CallOptions["onBusy"] = async (pause) => {
      pace.refused(--this.accepted);
      this.follow();
      await pause.finally(() => this.accepted++);
      leave();
      leave = await this.enter();
    };
    try {
      const [reply, seconds] = await this.clock.time(() =>
        backend.generate(request, { signal, onText, onBusy }),
      );
      account(reply.replyTokens, seconds);
      return { ...reply, seconds };
    } catch (error) {
      account(0, 0);
      throw error;
    } finally {
      this.follow();
      leave();
    }
  };

  /** Waits for a place, and answers the function that gives it up. */
  private async enter(): Promise<() => void> {
    const release = await new Promise<() => void>(
      (admit) => void this.places(() => new Promise<void>((done) => admit(done))),
    );
    this.accepted++;
    return () => {
      this.accepted--;
      release();
    };
  }

  private follow(): void {
    const wider = this.width > this.places.concurrency;
    this.places.concurrency = this.width;
    if (wider) this.onWider?.();
  }
}
