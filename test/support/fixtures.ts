import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { scratch } from "./scratch";

/** A copy of what a released version stored. The fixtures themselves never change. */
export function released(name: string, folder = join(scratch(), name)): string {
  cpSync(join(__dirname, "../fixtures", `format-1-${name}`), folder, { recursive: true });
  return folder;
}

export function rewrite(path: string, before: string | RegExp, after: string): void {
  writeFileSync(path, readFileSync(path, "utf8").replace(before, after));
}
