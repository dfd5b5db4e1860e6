// A workspace may come from anyone, and a write that followed one of its links could change any file.
import { lstatSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { Failure } from "./failure";

const refusal = (path: string): Failure =>
  new Failure(`${path} is a link, so nothing is written to it. Put a copy in its place.`);

export function assertNoLink(path: string): void {
  if (lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()) throw refusal(path);
}

/** The folder itself may be a link. Hidden names in it, such as `.venv`, are never written. */
export async function assertNoLinksIn(folder: string): Promise<void> {
  for (const entry of await readdir(folder, { withFileTypes: true })) {
    if (entry.name.startsWith(".")) continue;
    const path = join(folder, entry.name);
    if (entry.isSymbolicLink()) throw refusal(path);
    // A lock comes and goes meanwhile, and nothing is written in it.
    if (entry.isDirectory() && !entry.name.endsWith(".lock")) await assertNoLinksIn(path);
  }
}
