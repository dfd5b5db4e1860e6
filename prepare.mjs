// npm runs this after an install in the checkout, before packing, and in its own clone of a git URL.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, realpathSync, unlinkSync } from "node:fs";
import { join } from "node:path";

const { npm_execpath: npm, npm_config_global: global, _PACOTE_NO_PREPARE_: gitUrl } = process.env;

// For a global install from git, npm passes --global on to its clone. So the clone gets no build tools, and the
// command's folder becomes a link to the clone, which npm then deletes.
if (gitUrl && global === "true") {
  const run = (...args) => execFileSync(process.execPath, [npm, ...args], { encoding: "utf8" }).trim();
  run("ci", "--no-global", "--prefix=.", "--include=dev", "--ignore-scripts");
  const installed = join(run("root", "--global"), process.env.npm_package_name);
  if (existsSync(installed) && realpathSync(installed) === realpathSync(".")) {
    unlinkSync(installed);
    mkdirSync(installed);
  }
}
await import("./esbuild.mjs");

// That link also displaces the optional packages, so a global install carries its Deno, as a .vsix does.
if (global === "true") {
  const { require } = await import("tsx/cjs/api");
  const { packagedSources, placeFiles, PLATFORM } = require("./server/grading/runtime.ts", import.meta.url);
  await placeFiles(packagedSources(import.meta.url), join("dist", "runtime", PLATFORM));
}
