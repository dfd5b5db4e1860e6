import { mkdir, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { Failure } from "../failure";
import { asLines } from "../jsonl";
import type { Task } from "./task";

export async function writeTaskFile(
  path: string,
  tasks: Task[],
  overwrite = false,
): Promise<{ tasks: number }> {
  await mkdir(dirname(path), { recursive: true });
  await writeFile(path, asLines(tasks), { flag: overwrite ? "w" : "wx" }).catch((error: unknown) => {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
    throw new Failure(`${path} exists. Choose another name, or pass --force to replace it.`);
  });
  return { tasks: tasks.length };
}
