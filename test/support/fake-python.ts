import { chmodSync, writeFileSync } from "node:fs";
import { join } from "node:path";

interface Behaviour {
  /** JavaScript that runs in place of pip. */
  pip?: string;
  /** What `engine.checkup` prints. */
  checkup?: object;
}

/** Writes a `python3` that makes empty environments. It is a script, so it does not run on Windows. */
export function fakePython(folder: string, { pip = "", checkup = {} }: Behaviour = {}): string {
  const path = join(folder, "python3");
  writeFileSync(
    path,
    `#!${process.execPath}
const args = process.argv.slice(2);
if (args.includes("venv")) require("node:fs").cpSync(__filename, args.at(-1) + "/bin/python");
if (args.includes("engine.checkup")) console.log(${JSON.stringify(JSON.stringify(checkup))});
if (args.includes("pip")) { ${pip} }
`,
  );
  chmodSync(path, 0o755);
  return path;
}
