import { mkdirSync, readdirSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { withDevices } from "../../server/training/devices";
import { scratch } from "../support/scratch";

const never = new AbortController().signal;
beforeEach(() => void vi.stubEnv("CUDA_VISIBLE_DEVICES", "0,1"));
afterEach(() => void vi.unstubAllEnvs());

/** Resolves once the job has had to wait. */
const queued = (count: number, work: () => unknown, signal = never) =>
  new Promise<{ done: Promise<unknown> }>((resolve) => {
    const done = withDevices(
      count,
      signal,
      () => resolve({ done }),
      async () => work(),
    );
  });

test("jobs take a device in the order of asking, past one that gave up and one that was killed", async () => {
  const cache = scratch();
  vi.stubEnv("UNLOST_CACHE", cache);
  const order: string[] = [];
  const jobs = await withDevices(1, never, vi.fn(), async () => {
    const killed = join(
      cache,
      readdirSync(cache).find((name) => name.endsWith(".queue")),
      "1-1.lock",
    );
    mkdirSync(killed);
    utimesSync(killed, 0, 0);
    const giveUp = new AbortController();
    const leaving = await queued(1, () => order.push("gave up"), giveUp.signal);
    const waiting = [];
    for (const name of "abcd") waiting.push(await queued(1, () => order.push(name)));
    giveUp.abort();
    await expect(leaving.done).rejects.toMatchObject({ name: "AbortError" });
    return waiting;
  });
  await Promise.all(jobs.map(({ done }) => done));
  expect(order.join("")).toBe("abcd");
});

test("a job on two GPUs holds the second too", async () => {
  vi.stubEnv("UNLOST_CACHE", scratch());
  const work = vi.fn();
  const { done } = await withDevices(2, never, vi.fn(), () => {
    vi.stubEnv("CUDA_VISIBLE_DEVICES", "1");
    return queued(1, work);
  });
  expect(work).not.toHaveBeenCalled();
  await done;
  expect(work).toHaveBeenCalledOnce();
});
