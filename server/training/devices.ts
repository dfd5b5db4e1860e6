// Fine-tunes on one machine take each device in turn, in the order in which they asked for it.
import { mkdir, readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Preparation } from "../backends/backend";
import { isLocked, lock, type Release } from "../lock";
import { cacheFolder } from "../paths";
import { fingerprint } from "../random";

const POLL_MS = 250;

/** Holds the first `count` visible devices while the work runs. */
export async function withDevices<T>(
  count: number,
  signal: AbortSignal,
  onProgress: (phase: Preparation) => void,
  work: () => Promise<T>,
): Promise<T> {
  const visible =
    process.env.CUDA_VISIBLE_DEVICES?.split(",") ?? Array.from({ length: count }, (_, at) => `${at}`);
  const onWait = () => onProgress({ message: "Waiting for another fine-tune to finish" });
  const held: Release[] = [];
  try {
    // In one order for all, so that two jobs never wait for each other.
    for (const device of [...new Set(visible.slice(0, count))].sort()) {
      const path = join(cacheFolder(), `device-${fingerprint(device).slice(0, 8)}`);
      held.push(await lockInTurn(path, signal, onWait));
    }
    return await work();
  } finally {
    await Promise.all(held.map((release) => release()));
  }
}

/** A place in the queue is a lock named for its time, so that of a killed job lapses by itself. */
async function lockInTurn(path: string, signal: AbortSignal, onWait: () => void): Promise<Release> {
  const queue = `${path}.queue`;
  const own = `${Date.now()}-${process.hrtime.bigint()}`;
  await mkdir(queue, { recursive: true });
  const leave = await lock(join(queue, own), { signal });
  try {
    for (const name of await readdir(queue)) {
      const place = name.replace(/\.lock$/, "");
      if (place >= own) continue;
      while (await isLocked(join(queue, place))) {
        onWait();
        await sleep(POLL_MS, undefined, { signal });
      }
      await rm(join(queue, name), { recursive: true, force: true });
    }
    return await lock(path, { signal, onWait });
  } finally {
    await leave();
  }
}
