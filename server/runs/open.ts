import { existsSync, statSync } from "node:fs";
import { Failure } from "../failure";
import { RunFolder } from "./folder";
import type { Run } from "./recorded";

export type { Run };

export const isLog = (path: string): boolean => existsSync(path) && statSync(path).isFile();

/** A log is read whole, and its report asks for it again at every click. */
let lastLog: { version: string; run: Run } | undefined;

/** A run's folder, or a log file of the published benchmark. */
export async function openRun(path: string): Promise<Run> {
  if (!existsSync(path)) throw new Failure(`${path} does not exist. Name a run's folder, or a log file.`);
  if (!isLog(path)) return RunFolder.open(path);
  const { mtimeMs, size } = statSync(path);
  const version = `${mtimeMs} ${size} ${path}`;
  if (lastLog?.version === version) return lastLog.run;
  const { openLog } = await import("../benchmark/log");
  lastLog = { version, run: await openLog(path) };
  return lastLog.run;
}
