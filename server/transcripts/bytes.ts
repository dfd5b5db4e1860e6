import { createReadStream, type Stats, statSync } from "node:fs";
import { Failure, messageOf } from "../failure";

const causes: Record<string, string> = {
  ENOENT: "It does not exist. Check the path.",
  EACCES: "Permission was denied. Check who may use it.",
  EISDIR: "It is a folder. Name a file.",
};

export const reasonOf = (error: unknown): string =>
  causes[(error as NodeJS.ErrnoException).code ?? ""] ?? messageOf(error);

export const cannotRead = (path: string, error: unknown): Failure =>
  new Failure(`Cannot read ${path}. ${reasonOf(error)}`, { cause: error });

/** `end` is not included. */
export const chunksOf = (path: string, start?: number, end = Infinity): AsyncIterable<Buffer> =>
  createReadStream(path, { start, end: end - 1, highWaterMark: 2 ** 20 });

export const stampOf = ({ ino, size, mtimeMs, ctimeMs }: Stats): string =>
  `${ino} ${size} ${mtimeMs} ${ctimeMs}`;

/** Changes whenever the file does. Empty for a file that does not exist. */
export function currentStamp(path: string): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  return stats ? stampOf(stats) : "";
}

export const endsLine = (chunk: Buffer): boolean => chunk.toString("latin1", chunk.length - 1) === "\n";
