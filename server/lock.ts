import { setTimeout as sleep } from "node:timers/promises";
import lockfile from "proper-lockfile";

/** The holder renews its lock every two seconds, so a killed process lets go by itself after this long. */
export const STALE_MS = 8000;
const options = { stale: STALE_MS, update: 2000, realpath: false };

export type Release = () => Promise<void>;

export const isLocked = (path: string): Promise<boolean> => lockfile.check(path, options);

/** Waits for `<path>.lock` until the signal aborts. */
export async function lock(
  path: string,
  { signal, onWait }: { signal?: AbortSignal; onWait?: () => void } = {},
): Promise<Release> {
  for (;;) {
    signal?.throwIfAborted();
    try {
      // A laptop that slept has missed its renewals, which is no reason to crash.
      const release = await lockfile.lock(path, { ...options, onCompromised: () => undefined });
      return () => release().catch(() => undefined);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "ELOCKED") throw error;
    }
    onWait?.();
    await sleep(250);
  }
}
