// Puts Deno and Pyodide in the cache, and runs them from there: an installed extension's files may have lost their
// executable bit, and an update deletes them while a fine-tune still grades.
import { existsSync } from "node:fs";
import { chmod, copyFile, link, mkdir, mkdtemp, rename, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { devDependencies } from "../../package.json";
import { cacheFolder } from "../paths";
import runtimeFiles from "./runtime-files.json";

/** Beside this file in the source, and beside the bundle once built. */
export const sandboxFolder = join(__dirname, "sandbox");
export const isBundled = __filename.endsWith(".js");

export const denoIn = (runtime: string): string =>
  join(runtime, "deno", process.platform === "win32" ? "deno.exe" : "deno");

/** The folder is whole or absent, however many processes make it at once. */
export async function makeOnce(folder: string, fill: (partial: string) => Promise<void>): Promise<string> {
  if (existsSync(folder)) return folder;
  await mkdir(dirname(folder), { recursive: true });
  const partial = await mkdtemp(`${folder}.partial-`);
  try {
    await fill(partial);
    await rename(partial, folder);
  } catch (error) {
    await rm(partial, { recursive: true, force: true });
    if (!existsSync(folder)) throw error;
  }
  return folder;
}

/** Quick after the first time. Undefined where the bundle was built for another platform. */
export async function installRuntime(): Promise<string | undefined> {
  const { deno, pyodide } = devDependencies;
  const platform = `${process.platform}-${process.arch}`;
  const origin = isBundled
    ? join(__dirname, "runtime", platform)
    : join(__dirname, "..", "..", "node_modules");
  const folder = join(cacheFolder(), `deno-${deno}-pyodide-${pyodide}-${platform}`);
  if (!existsSync(folder) && !existsSync(denoIn(origin))) return undefined;
  return makeOnce(folder, async (partial) => {
    for (const [name, files] of Object.entries(runtimeFiles)) {
      await mkdir(join(partial, name));
      for (const file of files) {
        const [from, to] = [join(origin, name, file), join(partial, name, file)];
        if (existsSync(from)) await link(from, to).catch(() => copyFile(from, to));
      }
    }
    await chmod(denoIn(partial), 0o755);
  });
}
