// One process at a time writes a run's or a job's folder.
import { existsSync } from "node:fs";
import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { Failure } from "./failure";
import { assertNoLinksIn } from "./links";
import { isLocked, lock, type Release, STALE_MS } from "./lock";
import { makeDataFolder } from "./paths";

const WRITER = "writer";

/** The lock is renewed as long as its holder lives, so this is also a heartbeat. */
export const isClaimed = (folder: string): Promise<boolean> => isLocked(join(folder, WRITER));

export interface Claim {
  release: Release;
  /** Aborts if another process takes the folder over, as it may while this one is suspended. */
  lost: AbortSignal;
}

/** Waits just long enough for the lock of a killed process to lapse. Refuses a folder that holds a link. */
export async function claim(folder: string, signal: AbortSignal, onWait?: () => void): Promise<Claim> {
  await makeDataFolder(folder);
  const patience = AbortSignal.timeout(STALE_MS + 2000);
  const loss = new AbortController();
  const onLost = () => loss.abort(new Failure(`Another window or command has taken over ${folder}.`));
  let release;
  try {
    release = await lock(join(folder, WRITER), {
      signal: AbortSignal.any([signal, patience]),
      onWait,
      onLost,
    });
    await assertNoLinksIn(folder);
    return { release, lost: loss.signal };
  } catch (error) {
    await release?.();
    if (error !== patience.reason) throw error;
    throw new Failure(
      `Another window or command is working in ${folder}. Stop it, or choose another folder.`,
    );
  }
}

/** Refuses a folder that has no such manifest, and holds more than an interrupted start leaves. */
export async function assertOursOrEmpty(
  folder: string,
  manifest: string,
  alsoOurs: string[] = [],
): Promise<void> {
  if (!existsSync(folder) || existsSync(join(folder, manifest))) return;
  if (!(await stat(folder)).isDirectory())
    throw new Failure(`${folder} is a file. Choose an empty or new folder.`);
  const harmless = [manifest, "snapshot.jsonl", `${WRITER}.lock`, ".", ...alsoOurs];
  const foreign = (await readdir(folder)).find((name) => !harmless.some((prefix) => name.startsWith(prefix)));
  if (foreign) throw new Failure(`${folder} already holds ${foreign}. Choose an empty or new folder.`);
}
