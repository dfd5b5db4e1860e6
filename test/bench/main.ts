// `npm run bench` runs every benchmark, and `npm run bench -- NAME` one. Times are in seconds.
import { readdirSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";

const SUFFIX = ".bench.ts";
const known = readdirSync(__dirname)
  .filter((file) => file.endsWith(SUFFIX))
  .map((file) => file.slice(0, -SUFFIX.length));

async function main(names: string[]) {
  for (const name of names.length > 0 ? names : known) {
    if (!known.includes(name)) throw new Error(`Choose from ${known.join(", ")}.`);
    const { default: measure } = await import(`./${name}${SUFFIX}`);
    const folder = await mkdtemp(join(tmpdir(), "unlost-bench-"));
    console.log(`${name}, on ${cpus().length} cores of ${cpus()[0].model}`);
    const rows = await measure(folder).finally(() => rm(folder, { recursive: true, maxRetries: 5 }));
    if (rows) console.table(rows);
  }
}

void main(process.argv.slice(2));
