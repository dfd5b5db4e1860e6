// The sandbox, the disk and the memory.
import { statfs } from "node:fs/promises";
import { totalmem } from "node:os";
import { hasRuntime, PLATFORM, runtimeName } from "../grading/runtime";
import { cacheFolder } from "../paths";
import type { Diagnosis } from "../protocol";
import { nearestExisting } from "../training/disk";
import { gigabytes } from "../units";

/** Room for torch with its CUDA libraries, and a small model. */
const AMPLE_DISK = 10e9;
/** Too little for even a CPU build of torch. */
const SCANT_DISK = 2e9;
/** A fine-tune of the default model peaks just under this. */
const AMPLE_MEMORY = 7.5e9;

export function checkSandbox(): Diagnosis {
  const name = "Sandbox";
  if (hasRuntime()) return { name, state: "ok", detail: `${runtimeName}, for python checks` };
  return {
    name,
    state: "note",
    detail: `This copy has no Deno for ${PLATFORM}, so python checks cannot be graded.`,
    advice: `Install unlost-${PLATFORM}.vsix, or install the command with npm's optional packages.`,
  };
}

export async function checkDisk(mustInstall: boolean): Promise<Diagnosis> {
  const name = "Disk";
  const { bavail, bsize } = await statfs(nearestExisting(cacheFolder()));
  const free = bavail * bsize;
  const detail = `${gigabytes(free)} free for ${cacheFolder()}`;
  if (free >= (mustInstall ? AMPLE_DISK : SCANT_DISK)) return { name, state: "ok", detail };
  return {
    name,
    state: mustInstall && free < SCANT_DISK ? "missing" : "note",
    detail,
    advice: `The engine's packages and a small model take from ${gigabytes(SCANT_DISK)} to ${gigabytes(AMPLE_DISK)}. Make room, or set UNLOST_CACHE and HF_HOME to folders on another disk.`,
  };
}

export function checkMemory(weightBytes = 0): Diagnosis {
  const name = "Memory";
  // A container's limit, where there is one.
  const bytes = Math.min(totalmem(), process.constrainedMemory() || Infinity);
  const detail = `${gigabytes(bytes)} in all`;
  if (bytes >= Math.max(AMPLE_MEMORY, weightBytes)) return { name, state: "ok", detail };
  const advice =
    bytes < weightBytes
      ? "The model's weights alone are larger. Without a GPU that holds them, choose a smaller model."
      : "A fine-tune may need a smaller model or batch. Its plan says how much it takes.";
  return { name, state: "note", detail, advice, fix: "choose-model" };
}
