import { setTimeout as sleep } from "node:timers/promises";

/** How often to look at work in another process, which may die without touching a file. */
export const POLL_MS = 3000;

/**
 * Runs `work` at once, and again after a pause if it was asked for meanwhile.
 * Slow work earns a longer pause, so that watching a large run takes a fifth of the worker's time at most.
 */
export function throttled(pauseMs: number, work: () => Promise<void> | void): () => void {
  let wanted = false;
  let busy = false;
  async function drain() {
    busy = true;
    try {
      while (wanted) {
        wanted = false;
        const started = performance.now();
        await work();
        await sleep(Math.max(pauseMs, 4 * (performance.now() - started)));
      }
    } finally {
      busy = false;
    }
  }
  return () => {
    wanted = true;
    if (!busy) void drain();
  };
}
