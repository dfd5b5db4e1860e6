import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { asLines } from "../../server/jsonl";

/** A folder that lasts for one test. Its name has a space and an accent, as users' folders do. */
export function scratch(): string {
  const folder = mkdtempSync(join(tmpdir(), "unlost tést-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}

export function taskFile(tasks: unknown[], folder = scratch()): string {
  const path = join(folder, "some.tasks.jsonl");
  writeFileSync(path, asLines(tasks));
  return path;
}

export const linesOf = (...path: string[]) =>
  readFileSync(join(...path), "utf8")
    .split("\n")
    .slice(0, -1)
    .map((line) => JSON.parse(line));
