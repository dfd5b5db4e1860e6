import { createReadStream, type Stats, statSync } from "node:fs";
import { Failure, reasonOf } from "../failure";

export const cannotRead = (path: string, error: unknown): Failure =>
  new Failure(`Cannot read ${path}. ${reasonOf(error)}`, { cause: error });

/** `end` is not included. */
export function chunksOf(path: string, start?: number, end = Infinity): AsyncIterable<Buffer> {
  // A device or a pipe may never end.
  if (!statSync(path).isFile()) throw new Failure("It is a folder or a device. Name a file.");
  return createReadStream(path, { start, end: end - 1, highWaterMark: 2 ** 20 });
}

export const stampOf = ({ ino, size, mtimeMs, ctimeMs }: Stats): string =>
  `${ino} ${size} ${mtimeMs} ${ctimeMs}`;

/** Changes whenever the file does. Empty for a file that does not exist. */
export function currentStamp(path: string): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  return stats ? stampOf(stats) : "";
}

export const endsLine = (chunk: Buffer): boolean => chunk.toString("latin1", chunk.length - 1) === "\n";
