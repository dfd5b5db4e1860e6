import { existsSync } from "node:fs";
import { mkdir, open, readdir, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { cannotWrite } from "./failure";

const RENAME_TRIES = process.platform === "win32" ? 30 : 1;

/** Windows refuses for a moment while a reader or a virus scanner has the file open. */
export async function renamePatiently(from: string, to: string): Promise<void> {
  for (let tries = 1; ; tries++) {
    try {
      return await rename(from, to);
    } catch (error) {
      const isBusy = ["EPERM", "EACCES", "EBUSY"].includes((error as NodeJS.ErrnoException).code ?? "");
      if (!isBusy || tries === RENAME_TRIES) throw error;
      await sleep(100);
    }
  }
}

/**
 * Makes a folder that is missing, so that it exists whole or not at all, even after a power cut.
 * The caller has claimed the folder above it.
 */
export async function writeFolder(
  folder: string,
  write: (partial: string) => Promise<unknown>,
): Promise<void> {
  if (existsSync(folder)) return;
  const partial = `${folder}.partial`;
  const clear = () => rm(partial, { recursive: true, force: true });
  try {
    await clear();
    await mkdir(partial, { recursive: true });
    await write(partial);
    for (const entry of await readdir(partial, { withFileTypes: true })) {
      if (!entry.isFile()) continue;
      const file = await open(join(partial, entry.name), "r+");
      await file.sync().finally(() => file.close());
    }
    await renamePatiently(partial, folder);
  } catch (error) {
    // On a full disk, this leaves room to record the failure.
    await clear();
    throw cannotWrite(folder, error);
  }
}
