// Puts Deno and Pyodide in the cache, and runs them from there: an installed extension's files may have lost their
// executable bit, and an update deletes them while a fine-tune still grades.
import { existsSync } from "node:fs";
import { chmod, copyFile, link, mkdir, mkdtemp, readdir, rm } from "node:fs/promises";
import { createRequire } from "node:module";
import { basename, dirname, join } from "node:path";
import { optionalDependencies } from "../../package.json";
import { cannotWrite } from "../failure";
import { lock } from "../lock";
import { cacheFolder } from "../paths";
import { renamePatiently } from "../whole-folder";

/** Beside this file in the source, and beside the bundle once built. */
export const sandboxFolder = join(__dirname, "sandbox");
export const isBundled = __filename.endsWith(".js");

/** As vsce and Deno's packages name it. */
export const PLATFORM = `${process.platform}-${process.arch}`;

const PYODIDE = [
  "pyodide.mjs",
  "pyodide.asm.mjs",
  "pyodide.asm.wasm",
  "pyodide-lock.json",
  "python_stdlib.zip",
];
const denoProgram = (platform: string) => (platform.startsWith("win32") ? "deno.exe" : "deno");

export const denoIn = (runtime: string, platform = PLATFORM): string =>
  join(runtime, "deno", denoProgram(platform));

const RUNTIME_FILES = [denoIn(""), ...PYODIDE.map((name) => join("pyodide", name))];
const isRuntime = (folder: string) => RUNTIME_FILES.every((file) => existsSync(join(folder, file)));

/** Where each file of a runtime comes from, by its path in the runtime. */
type Sources = Map<string, string>;

/** Among the npm packages that the module `importer` can load. Throws if one is not installed. */
export function packagedSources(importer: string, platform = PLATFORM): Sources {
  const manifestOf = (name: string, from: string) => createRequire(from).resolve(`${name}/package.json`);
  const deno = manifestOf("deno", importer);
  const binaries = manifestOf(`@deno/${platform}${platform.startsWith("linux") ? "-glibc" : ""}`, deno);
  const pyodide = manifestOf("pyodide", importer);
  return new Map([
    [denoIn("", platform), join(dirname(binaries), denoProgram(platform))],
    [join("deno", "LICENSE"), join(dirname(deno), "LICENSE")],
    ...PYODIDE.map((name) => [join("pyodide", name), join(dirname(pyodide), name)] as const),
  ]);
}

/** A .vsix carries its runtime, and npm installs the command's. */
function ownSources(): Sources | undefined {
  const carried = join(__dirname, "runtime", PLATFORM);
  if (isRuntime(carried)) return new Map(RUNTIME_FILES.map((file) => [file, join(carried, file)]));
  try {
    return packagedSources(__filename);
  } catch {
    return undefined;
  }
}

/** Deno alone is 95 MB, so files are linked where the disk allows it. */
export async function placeFiles(sources: Sources, folder: string): Promise<void> {
  for (const [file, from] of sources) {
    const to = join(folder, file);
    await mkdir(dirname(to), { recursive: true });
    await link(from, to).catch(() => copyFile(from, to));
  }
}

/** The folder is whole or absent, however many processes make it at once, and wherever one is killed. */
export async function makeOnce(
  folder: string,
  fill: (partial: string) => Promise<void>,
  isWhole: (folder: string) => boolean = existsSync,
): Promise<string> {
  if (isWhole(folder)) return folder;
  const [parent, prefix] = [dirname(folder), `${basename(folder)}.partial-`];
  const clear = async () => {
    for (const name of await readdir(parent))
      if (name.startsWith(prefix)) await rm(join(parent, name), { recursive: true, force: true });
  };
  await mkdir(parent, { recursive: true });
  const release = await lock(folder);
  try {
    if (isWhole(folder)) return folder;
    await clear();
    await rm(folder, { recursive: true, force: true });
    const partial = await mkdtemp(join(parent, prefix));
    await fill(partial);
    await renamePatiently(partial, folder);
    return folder;
  } catch (error) {
    await clear();
    throw cannotWrite(folder, error);
  } finally {
    await release();
  }
}

export const runtimeName = `Deno ${optionalDependencies.deno} and Pyodide ${optionalDependencies.pyodide}`;

const runtimeFolder = () =>
  join(
    cacheFolder(),
    `deno-${optionalDependencies.deno}-pyodide-${optionalDependencies.pyodide}-${PLATFORM}`,
  );

export const hasRuntime = (): boolean => isRuntime(runtimeFolder()) || ownSources() !== undefined;

/** Quick after the first time. Undefined where this copy has no Deno for the platform. */
export async function installRuntime(): Promise<string | undefined> {
  const folder = runtimeFolder();
  if (isRuntime(folder)) return folder;
  const sources = ownSources();
  if (!sources) return undefined;
  const fill = async (partial: string) => {
    await placeFiles(sources, partial);
    await chmod(denoIn(partial), 0o755);
  };
  return makeOnce(folder, fill, isRuntime);
}
