import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
import envPaths from "env-paths";
import which from "which";
import { lock } from "../../server/lock";

export const testCache = envPaths("unlost-test", { suffix: "" }).cache;

const condaPackages = {
  "code-server": "code-server",
  // The tests import safetensors, which this version is known to do.
  ollama: "ollama=0.24.*=cpu*",
  "llama-server": "llama.cpp=*=cpu*",
};
type CondaProgram = keyof typeof condaPackages;

export const execute = (file: string, args: string[], env: NodeJS.ProcessEnv = {}) =>
  promisify(execFile)(file, args, { env: { ...process.env, ...env }, maxBuffer: 2 ** 28 });

/** Runs `work` while no other test process runs work of that name. */
export async function exclusively<T>(name: string, work: () => Promise<T>): Promise<T> {
  await mkdir(testCache, { recursive: true });
  const release = await lock(join(testCache, name));
  try {
    return await work();
  } finally {
    await release();
  }
}

async function onPath(...names: string[]): Promise<string | undefined> {
  const found = await Promise.all(names.map((name) => which(name, { nothrow: true })));
  return found.find((path) => path !== null);
}

async function fromCondaForge(name: CondaProgram): Promise<string> {
  const prefix = join(testCache, "programs", name);
  // Written last, so that an interrupted install is done again.
  const receipt = join(prefix, "installed.txt");
  const spec = condaPackages[name];
  if (!existsSync(receipt) || (await readFile(receipt, "utf8")) !== spec) {
    const conda = await onPath("micromamba", "mamba", "conda");
    if (!conda) {
      throw new Error(
        `The tests need ${name}. Put it on PATH, or install micromamba (https://mamba.readthedocs.io) and they will fetch it.`,
      );
    }
    console.error(`Installing ${name} into ${prefix}`);
    await rm(prefix, { recursive: true, force: true });
    await execute(conda, [
      "create",
      "-y",
      "-q",
      "-p",
      prefix,
      "--override-channels",
      "-c",
      "conda-forge",
      spec,
    ]);
    await writeFile(receipt, spec);
  }
  return which(name, { path: [join(prefix, "bin"), join(prefix, "Library", "bin")].join(delimiter) });
}

async function installChromium(): Promise<string> {
  const { chromium } = await import("playwright-core");
  if (existsSync(chromium.executablePath())) return chromium.executablePath();
  console.error("Installing Chromium");
  const system = await readFile("/etc/os-release", "utf8").catch(() => "");
  if (process.getuid?.() === 0 && /^ID=debian$/m.test(system)) {
    await execute("apt-get", ["update"]);
    await execute("apt-get", ["install", "-y", "chromium"], { DEBIAN_FRONTEND: "noninteractive" });
    return which("chromium");
  }
  const installer = join(__dirname, "../../node_modules/playwright-core/cli.js");
  await execute(process.execPath, [installer, "install", "--no-shell", "chromium"]).catch((cause) => {
    throw new Error("The tests need Chromium, and its download failed. Put chromium on PATH.", { cause });
  });
  return chromium.executablePath();
}

/** The path of a program that the tests drive: the one on PATH, or else one installed for this user. */
export async function program(name: CondaProgram | "chromium"): Promise<string> {
  return (
    (await onPath(name)) ??
    exclusively<string>(
      "programs",
      async () => (await onPath(name)) ?? (name === "chromium" ? installChromium() : fromCondaForge(name)),
    )
  );
}
