import { existsSync } from "node:fs";
import { mkdir, open, readdir, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { cannotWrite } from "./failure";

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
    await rename(partial, folder);
  } catch (error) {
    // On a full disk, this leaves room to record the failure.
    await clear();
    throw cannotWrite(folder, error);
  }
}
