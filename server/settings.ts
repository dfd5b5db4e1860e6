import { isDeepStrictEqual } from "node:util";
import type { z } from "zod";
import { Failure } from "./failure";
import type { Task } from "./tasks/task";

export function parseSettings<T>(schema: z.ZodType<T>, chosen: unknown): T {
  const parsed = schema.safeParse(chosen);
  if (parsed.success) return parsed.data;
  const faults = parsed.error.issues.map(
    ({ path, message }) => `The setting ${String(path[0])} is wrong. ${message}.`,
  );
  throw new Failure(faults.join("\n"));
}

const show = (value: unknown): string => (value === undefined ? "unset" : JSON.stringify(value).slice(0, 80));

/** Refuses to carry on in a folder whose work was done under other conditions. */
export function assertSame(
  folder: string,
  stored: Record<string, unknown>,
  wanted: Record<string, unknown>,
): void {
  const changes = Object.keys({ ...stored, ...wanted })
    .filter((key) => !isDeepStrictEqual(stored[key], wanted[key]))
    .map((key) => `${key} was ${show(stored[key])} and is now ${show(wanted[key])}`);
  if (changes.length === 0) return;
  throw new Failure(
    `${folder} holds other work: ${changes.join("; ")}. Choose a new folder, or restore what changed.`,
  );
}

export function assertSameTasks(folder: string, stored: Task[], wanted: Task[]): void {
  assertSame(folder, { "the number of tasks": stored.length }, { "the number of tasks": wanted.length });
  const changed = wanted.find((task, index) => {
    // Stored tasks have been through JSON, which drops undefined values. Equal text is the quick, usual case.
    const text = JSON.stringify(task);
    return text !== JSON.stringify(stored[index]) && !isDeepStrictEqual(JSON.parse(text), stored[index]);
  });
  if (changed)
    throw new Failure(`The task "${changed.id}" has changed since ${folder} began. Choose a new folder.`);
}
