import { copyFile, cp, link, mkdir, rm, stat } from "node:fs/promises";
import { createRequire } from "node:module";
import { dirname } from "node:path";
import * as esbuild from "esbuild";

const require = createRequire(import.meta.url);
const watch = process.argv.includes("--watch");
const common = { bundle: true, outdir: "dist", sourcemap: true, minify: !watch, logLevel: "warning" };
const node = { ...common, platform: "node", target: "node20", mainFields: ["module", "main"] };

const bundles = [
  {
    ...node,
    entryPoints: { extension: "extension/main.ts", worker: "server/lsp/main.ts", cli: "server/cli/main.ts" },
    external: ["vscode"],
  },
  {
    ...node,
    entryPoints: { "sandbox/sql-worker": "server/grading/sandbox/sql-worker.ts" },
    sourcemap: false,
    // SQLite finds its WebAssembly beside its own address.
    define: { "import.meta.url": "moduleUrl" },
    banner: { js: 'const moduleUrl = require("node:url").pathToFileURL(__filename).href;' },
  },
  { ...common, entryPoints: { webview: "webview/main.tsx" }, target: "es2022" },
];

/** Deno alone is 95 MB, so a package's file is linked, and only when it has changed. */
async function place(from, to) {
  const [source, placed] = await Promise.all([from, to].map((path) => stat(path).catch(() => undefined)));
  if (!source || (placed?.size === source.size && placed.mtimeMs >= source.mtimeMs)) return;
  await mkdir(dirname(to), { recursive: true });
  await rm(to, { force: true });
  await link(from, to).catch(() => copyFile(from, to));
}

// In case npm did not run Deno's install script, which puts the program in its package.
require("deno/install_api.cjs").runInstall();
for (const [name, files] of Object.entries(require("./server/grading/runtime-files.json")))
  for (const file of files)
    await place(
      `node_modules/${name}/${file}`,
      `dist/runtime/${process.platform}-${process.arch}/${name}/${file}`,
    );
await place("node_modules/@sqlite.org/sqlite-wasm/dist/sqlite3.wasm", "dist/sandbox/sqlite3.wasm");
for (const file of ["child.ts", "harness.py"])
  await cp(`server/grading/sandbox/${file}`, `dist/sandbox/${file}`);
await cp("server/engine", "dist/engine", {
  recursive: true,
  filter: (path) => !path.includes("__pycache__"),
});
await Promise.all(
  bundles.map(async (options) => (watch ? (await esbuild.context(options)).watch() : esbuild.build(options))),
);
