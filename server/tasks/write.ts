import { createWriteStream } from "node:fs";
import { mkdir, stat, truncate, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { pipeline } from "node:stream/promises";
import { cannotWrite, Failure, messageOf } from "../failure";
import { asLines } from "../jsonl";
import { lock } from "../lock";
import { hashOf } from "./parse";
import type { Finding } from "./problems";
import { readTaskFile } from "./read";
import type { TaskLine } from "./task";
import { readTaskText } from "./text-files";
import { validateTask } from "./validate";

export async function writeTaskFile(
  path: string,
  tasks: TaskLine[],
  overwrite = false,
): Promise<{ tasks: number }> {
  await mkdir(dirname(path), { recursive: true });
  await writeFile(path, asLines(tasks), { flag: overwrite ? "w" : "wx" }).catch((error: unknown) => {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
    throw new Failure(`${path} exists. Choose another name, or pass --force to replace it.`);
  });
  return { tasks: tasks.length };
}

export interface Appended {
  id: string;
  /** From 1. */
  line: number;
}

function withFreeIds(tasks: TaskLine[], taken: Set<string>): (TaskLine & { id: string })[] {
  return tasks.map(({ id: given, ...task }) => {
    const wanted = given ?? hashOf(task.shards);
    let id = wanted;
    for (let suffix = 2; taken.has(id); suffix++) id = `${wanted}-${suffix}`;
    taken.add(id);
    return { id, ...task };
  });
}

/** The text that replaces everything from `start` on, so that `records` come last in the file or its array. */
export function appending(file: string, records: string[]): { start: number; text: string } {
  const eol = file.includes("\r\n") ? "\r\n" : "\n";
  const body = file.trim();
  if (!body.startsWith("[") || !body.endsWith("]"))
    return {
      start: file.length,
      text: (file === "" || file.endsWith("\n") ? "" : eol) + records.join(eol) + eol,
    };
  const kept = file.trimEnd().slice(0, -1).trimEnd();
  const comma = kept.endsWith("[") || kept.endsWith(",") ? "" : ",";
  return { start: kept.length, text: comma + eol + records.join(`,${eol}`) + file.slice(kept.length) };
}

/** A write that fails half way, as on a full disk, is taken back. */
async function replaceEnd(path: string, before: string, after: string): Promise<void> {
  // Counted from the end, since the text has lost any byte order mark.
  const { size } = await stat(path);
  const start = size - Buffer.byteLength(before);
  const write = (text: string) => pipeline([text], createWriteStream(path, { flags: "r+", start }));
  try {
    await write(after);
  } catch (error) {
    await truncate(path, size);
    await write(before);
    throw cannotWrite(path, error);
  }
}

async function append(path: string, tasks: TaskLine[]): Promise<Appended[]> {
  await writeFile(path, "", { flag: "a" });
  const text = await readTaskText(path);
  const { entries, problems } = await readTaskFile(path, text);
  if (entries.length === 0 && problems.some(({ severity }) => severity === "error"))
    throw new Failure(`${path} holds no readable task, so none was added. Mend it, or choose another file.`);

  const named = withFreeIds(tasks, new Set(entries.map(({ task }) => task.id)));
  const added = appending(
    text,
    named.map((task) => JSON.stringify(task)),
  );
  await replaceEnd(path, text.slice(added.start), added.text);
  const firstLine = (text.slice(0, added.start) + added.text.slice(0, added.text.indexOf("{"))).split(
    /\r\n?|\n/,
  ).length;
  return named.map(({ id }, index) => ({ id, line: firstLine + index }));
}

/**
 * Adds tasks at the end of a file, or of its array, and makes the file if need be. What is there stays as it
 * is, and an id that is taken gets a suffix. The editor must have saved the file.
 */
export async function appendTasks(path: string, tasks: TaskLine[]): Promise<Appended[]> {
  const findings: Finding[] = [];
  for (const task of tasks) validateTask(task, findings);
  const fault = findings.find(({ severity }) => severity === "error");
  if (fault) throw new Failure(`No task was added to ${path}: ${fault.message}`);
  if (tasks.length === 0) return [];
  try {
    await mkdir(dirname(path), { recursive: true });
    const release = await lock(path);
    return await append(path, tasks).finally(release);
  } catch (error) {
    if (error instanceof Failure) throw error;
    throw new Failure(`Cannot add tasks to ${path}: ${messageOf(error)}. Fix that, or choose another file.`);
  }
}
