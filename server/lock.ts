import { setTimeout as sleep } from "node:timers/promises";
import lockfile from "proper-lockfile";
import { cannotWrite } from "./failure";

/** The holder renews its lock every two seconds, so a killed process lets go by itself after this long. */
export const STALE_MS = 8000;
const options = { stale: STALE_MS, update: 2000, realpath: false };

export type Release = () => Promise<void>;

export const isLocked = (path: string): Promise<boolean> => lockfile.check(path, options);

/** Waits for `<path>.lock` until the signal aborts. */
export async function lock(
  path: string,
  { signal, onWait, onLost }: { signal?: AbortSignal; onWait?: () => void; onLost?: () => void } = {},
): Promise<Release> {
  for (;;) {
    signal?.throwIfAborted();
    try {
      const release = await lockfile.lock(path, { ...options, onCompromised: () => onLost?.() });
      return () => release().catch(() => undefined);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "ELOCKED") throw cannotWrite(path, error);
    }
    onWait?.();
    const paused = Date.now();
    await sleep(250);
    // The machine slept, and so did the holder: it gets time to renew.
    if (Date.now() - paused > options.update) await sleep(2 * options.update);
  }
}
