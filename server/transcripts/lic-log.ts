import { messageOf } from "../failure";
import type { Skipped } from "../protocol";
import { cannotRead, chunksOf } from "./bytes";
import { lic, type LicLog, parseLicLog } from "./formats/lic";
import { describePlace, missCounter, type Piece, splitRecords } from "./records";

export type { LicLog };

function read(where: string, piece: Piece): { where: string; log: LicLog } | Skipped {
  if ("fault" in piece) return { where, reason: piece.fault };
  try {
    return { where, log: parseLicLog(piece.value) };
  } catch (error) {
    return { where, reason: messageOf(error) };
  }
}

/** Streams a log of the published benchmark. A broken line costs only its own conversation. */
export async function* readLicLog(path: string): AsyncGenerator<{ where: string; log: LicLog } | Skipped> {
  const countMiss = missCounter();
  try {
    for await (const piece of splitRecords(chunksOf(path))) {
      const line = read(describePlace(path, piece), piece);
      if ("reason" in line) countMiss();
      yield line;
    }
  } catch (error) {
    throw cannotRead(path, error);
  }
}

/** By its first record that can be read. */
export async function isLicLog(path: string): Promise<boolean> {
  const countMiss = missCounter();
  try {
    for await (const piece of splitRecords(chunksOf(path))) {
      if ("value" in piece) return lic.recognises(piece.value);
      countMiss();
    }
  } catch (error) {
    throw cannotRead(path, error);
  }
  return false;
}
