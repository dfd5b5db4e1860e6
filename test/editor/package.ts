// Packages the extension. As vitest's global set-up, it does so once for all the editor's tests.
import { mkdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import { createVSIX } from "@vscode/vsce";
import { execute } from "../support/programs";

const repository = join(import.meta.dirname, "../..");

export async function packaged(): Promise<string> {
  if (process.env.UNLOST_TEST_VSIX) return process.env.UNLOST_TEST_VSIX;
  const packagePath = join(repository, ".cache", "unlost.vsix");
  await mkdir(dirname(packagePath), { recursive: true });
  await execute(process.execPath, [join(repository, "esbuild.mjs")]);
  await createVSIX({
    cwd: repository,
    packagePath,
    dependencies: false,
    allowMissingRepository: true,
    rewriteRelativeLinks: false,
  });
  return (process.env.UNLOST_TEST_VSIX = packagePath);
}

export async function setup(): Promise<void> {
  await packaged();
}
