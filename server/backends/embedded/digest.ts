import { createHash } from "node:crypto";
import { open, readdir } from "node:fs/promises";
import { join } from "node:path";

const BLOCK = 4096;
const BLOCKS_READ = 512;

/** Of a model or an adapter. Weights are sampled evenly, since reading them all would delay every start. */
export async function folderDigest(folder: string): Promise<string> {
  const hash = createHash("sha256");
  for (const name of (await readdir(folder))
    .filter((name) => /\.(safetensors|json|jinja)$/.test(name))
    .sort()) {
    const file = await open(join(folder, name));
    try {
      const { size } = await file.stat();
      hash.update(`${name} ${size}`);
      for (let at = 0; at < size; at += Math.max(BLOCK, Math.floor(size / BLOCKS_READ))) {
        hash.update((await file.read(Buffer.alloc(BLOCK), 0, BLOCK, at)).buffer);
      }
    } finally {
      await file.close();
    }
  }
  return hash.digest("hex");
}
