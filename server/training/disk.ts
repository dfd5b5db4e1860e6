import { existsSync } from "node:fs";
import { stat, statfs } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { Failure } from "../failure";
import { gigabytes } from "../units";

/** For tokenizers, settings and headers. */
const SPARE_BYTES = 50e6;

export function nearestExisting(path: string): string {
  let existing = resolve(path);
  while (!existsSync(existing) && existing !== dirname(existing)) existing = dirname(existing);
  return existing;
}

/** Paths that share a disk must fit on it together. They need not exist yet. */
export async function assertRoom(
  needs: [path: string | undefined, bytes: number][],
  what: string,
  otherwise: string,
): Promise<void> {
  const totals = new Map<number, number>();
  for (const [path, bytes] of needs) {
    if (!path) continue;
    const folder = nearestExisting(path);
    const [{ dev }, { bavail, bsize }] = await Promise.all([stat(folder), statfs(folder)]);
    const total = (totals.get(dev) ?? SPARE_BYTES) + bytes;
    totals.set(dev, total);
    if (total > bavail * bsize) {
      throw new Failure(
        `The ${what} needs ${gigabytes(total)} on the disk of ${folder}, and ${gigabytes(bavail * bsize)} is free. Make room, or ${otherwise}.`,
      );
    }
  }
}
