import { cp, rm } from "node:fs/promises";
import * as esbuild from "esbuild";

const watch = process.argv.includes("--watch");
const common = { bundle: true, outdir: "dist", sourcemap: true, minify: !watch, logLevel: "warning" };
/** zod's messages in other languages are a tenth of the code that Node would parse at every start. */
const englishOnly = {
  name: "english-only",
  setup: (build) => build.onLoad({ filter: /zod.v4.locales.index\.js$/ }, () => ({ contents: "export {};" })),
};
/** Each file that imports the editor's API would copy all of it at activation, whether esbuild or tsc compiled it. */
const sharedApi = {
  "import-statement": 'export * from "vscode";',
  "require-call": 'module.exports = { __proto__: require("vscode"), __esModule: true };',
};
const oneEditorApi = {
  name: "one-editor-api",
  setup(build) {
    build.onResolve({ filter: /^vscode$/ }, ({ kind, namespace }) =>
      namespace === "api" ? { external: true } : { path: kind, namespace: "api" },
    );
    build.onLoad({ filter: /./, namespace: "api" }, ({ path }) => ({ contents: sharedApi[path] }));
  },
};
const node = {
  ...common,
  platform: "node",
  target: "node20",
  mainFields: ["module", "main"],
  plugins: [englishOnly, oneEditorApi],
};

const bundles = [
  {
    ...node,
    entryPoints: { extension: "extension/main.ts", worker: "server/lsp/main.ts", cli: "server/cli/main.ts" },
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

// Earlier versions linked these to node_modules, and a copy onto its own source fails.
for (const path of ["dist/runtime", "dist/sandbox/sqlite3.wasm"])
  await rm(path, { recursive: true, force: true });
await cp("node_modules/@sqlite.org/sqlite-wasm/dist/sqlite3.wasm", "dist/sandbox/sqlite3.wasm");
for (const file of ["child.ts", "harness.py"])
  await cp(`server/grading/sandbox/${file}`, `dist/sandbox/${file}`);
await cp("server/engine", "dist/engine", {
  recursive: true,
  filter: (path) => !path.includes("__pycache__"),
});
await Promise.all(
  bundles.map(async (options) => (watch ? (await esbuild.context(options)).watch() : esbuild.build(options))),
);
