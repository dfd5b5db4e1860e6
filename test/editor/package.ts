// Packages the extension for this platform. As vitest's global set-up, it does so once for all the editor's tests.
import { mkdir } from "node:fs/promises";
import { createRequire } from "node:module";
import { join } from "node:path";
import { execute } from "../support/programs";

const repository = join(import.meta.dirname, "../..");

export async function packaged(): Promise<string> {
  if (process.env.UNLOST_TEST_VSIX) return process.env.UNLOST_TEST_VSIX;
  const out = join(repository, ".cache");
  await mkdir(out, { recursive: true });
  await execute(process.execPath, [join(repository, "esbuild.mjs")]);
  const tsx = createRequire(import.meta.url).resolve("tsx/cli");
  await execute(process.execPath, [tsx, join(repository, "vsix.mts"), "here", "--out", out]);
  return (process.env.UNLOST_TEST_VSIX = join(out, "unlost.vsix"));
}

export async function setup(): Promise<void> {
  await packaged();
}
