// Work that holds a folder, and that any other process can ask to stop.
import { existsSync } from "node:fs";
import { rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { claim } from "../claim";
import { assertNoLink } from "../links";

const POLL_MS = 250;

/** A file rather than a signal, which Windows does not have. */
const stopFile = (folder: string): string => join(folder, "stop");

export async function requestStop(folder: string): Promise<void> {
  assertNoLink(stopFile(folder));
  await writeFile(stopFile(folder), "");
}

/** `signal` aborts for any reason to stop, and `lost` only if another process has taken the folder. */
export async function stoppably(
  folder: string,
  interruption: AbortSignal,
  work: (signal: AbortSignal, lost: AbortSignal) => Promise<void>,
): Promise<void> {
  const { release, lost } = await claim(folder, interruption);
  const stop = new AbortController();
  let watcher;
  try {
    await rm(stopFile(folder), { force: true });
    watcher = setInterval(() => existsSync(stopFile(folder)) && stop.abort(), POLL_MS);
    await work(AbortSignal.any([interruption, stop.signal, lost]), lost);
  } finally {
    clearInterval(watcher);
    if (!lost.aborted) await rm(stopFile(folder), { force: true });
    await release();
  }
}
