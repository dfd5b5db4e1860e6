import { readFileSync } from "node:fs";
import { join } from "node:path";

/** Every number of a checkpoint's float32 safetensors file. */
export function weightsOf(folder: string, file = "adapter_model"): Float32Array {
  const bytes = readFileSync(join(folder, `${file}.safetensors`));
  return new Float32Array(Uint8Array.from(bytes.subarray(8 + Number(bytes.readBigUInt64LE()))).buffer);
}

export const distance = (a: Float32Array, b: Float32Array) =>
  a.reduce((most, x, i) => Math.max(most, Math.abs(x - b[i])), 0);
