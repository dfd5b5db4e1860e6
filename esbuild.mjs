import { cp } from "node:fs/promises";
import * as esbuild from "esbuild";

const watch = process.argv.includes("--watch");
const common = { bundle: true, outdir: "dist", sourcemap: true, minify: !watch, logLevel: "warning" };

const bundles = [
  {
    ...common,
    entryPoints: { extension: "extension/main.ts", worker: "server/lsp/main.ts", cli: "server/cli/main.ts" },
    platform: "node",
    target: "node20",
    mainFields: ["module", "main"],
    external: ["vscode"],
  },
  { ...common, entryPoints: { webview: "webview/main.tsx" }, target: "es2022" },
];

await cp("server/engine", "dist/engine", {
  recursive: true,
  filter: (path) => !path.includes("__pycache__"),
});
await Promise.all(
  bundles.map(async (options) => (watch ? (await esbuild.context(options)).watch() : esbuild.build(options))),
);
