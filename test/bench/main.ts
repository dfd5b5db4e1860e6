// `npm run bench` runs every benchmark, and `npm run bench -- NAME` one. Times are in seconds.
import { mkdtemp, rm } from "node:fs/promises";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { experiment } from "./experiment";
import { scale } from "./scale";
import { stopping } from "./stopping";

const benchmarks = { experiment, scale, stopping };

async function main(names: string[]) {
  for (const name of names.length > 0 ? names : Object.keys(benchmarks)) {
    if (!(name in benchmarks)) throw new Error(`Choose from ${Object.keys(benchmarks).join(", ")}.`);
    const folder = await mkdtemp(join(tmpdir(), "unlost-bench-"));
    console.log(`${name}, on ${cpus().length} cores of ${cpus()[0].model}`);
    console.table(await benchmarks[name](folder).finally(() => rm(folder, { recursive: true })));
  }
}

void main(process.argv.slice(2));
