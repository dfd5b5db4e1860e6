// A workspace may come from anyone, and a write that followed one of its links could change any file.
import { lstatSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { Failure } from "./failure";

/** A listing cannot tell: on Windows it calls any reparse point a link, and OneDrive's files are those. */
export const isLink = (path: string): boolean =>
  lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() ?? false;

export function assertNoLink(path: string): void {
  if (isLink(path))
    throw new Failure(`${path} is a link, so nothing is written to it. Put a copy in its place.`);
}

/** The folder itself may be a link. Hidden names in it, such as `.venv`, are never written. */
export async function assertNoLinksIn(folder: string): Promise<void> {
  for (const name of await readdir(folder)) {
    if (name.startsWith(".")) continue;
    const path = join(folder, name);
    assertNoLink(path);
    // A lock comes and goes meanwhile, and nothing is written in it.
    if (name.endsWith(".lock")) continue;
    if (lstatSync(path, { throwIfNoEntry: false })?.isDirectory()) await assertNoLinksIn(path);
  }
}
