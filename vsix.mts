// Packages what `npm run build` made, once for each platform, since each needs its own Deno.
import { execFileSync } from "node:child_process";
import { copyFile, cp, mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { createVSIX, listFiles, PackageManager } from "@vscode/vsce";
import { packagedSources, placeFiles, PLATFORM } from "./server/grading/runtime";

const PLATFORMS = ["linux", "darwin", "win32"].flatMap((os) => [`${os}-x64`, `${os}-arm64`]);
const root = import.meta.dirname;

/** Has npm install another platform's packages in `folder`, checked against the lock file. */
async function installFor(platform: string, folder: string): Promise<void> {
  const npm = process.env.npm_execpath;
  if (!npm) throw new Error(`Fetching Deno for ${platform} takes npm. Use: npm run package`);
  for (const file of ["package.json", "package-lock.json"]) await cp(join(root, file), join(folder, file));
  const [os, cpu] = platform.split("-");
  const flags = [`--os=${os}`, `--cpu=${cpu}`, "--libc=glibc", "--omit=dev", "--ignore-scripts"];
  execFileSync(process.execPath, [npm, "ci", ...flags, "--no-audit", "--no-fund", "--loglevel=error"], {
    cwd: folder,
    stdio: "inherit",
  });
}

async function pack(platform: string, files: string[], packagePath: string): Promise<void> {
  const temporary = await mkdtemp(join(tmpdir(), "unlost-vsix-"));
  try {
    const stage = join(temporary, "extension");
    for (const file of [...files, ".vscodeignore"]) await cp(join(root, file), join(stage, file));
    if (platform !== PLATFORM) await installFor(platform, temporary);
    const importer = join(platform === PLATFORM ? root : temporary, "package.json");
    await placeFiles(packagedSources(importer, platform), join(stage, "dist", "runtime", platform));
    await createVSIX({
      cwd: stage,
      packagePath,
      target: platform,
      dependencies: false,
      allowMissingRepository: true,
      rewriteRelativeLinks: false,
    });
  } finally {
    await rm(temporary, { recursive: true, force: true });
  }
}

const { values, positionals } = parseArgs({
  options: { out: { type: "string", default: root } },
  allowPositionals: true,
});
// This platform comes first, since it needs no network.
const named = positionals.length > 0 ? positionals : ["here", ...PLATFORMS];
const platforms = new Set(named.map((name) => (name === "here" ? PLATFORM : name)));
const unknown = [...platforms].find((platform) => !PLATFORMS.includes(platform));
if (unknown) throw new Error(`There is no build for ${unknown}. Choose from: here, ${PLATFORMS.join(", ")}.`);

const files = await listFiles({ cwd: root, packageManager: PackageManager.None });
for (const platform of platforms) {
  const packagePath = resolve(values.out, `unlost-${platform}.vsix`);
  await pack(platform, files, packagePath);
  if (platform === PLATFORM) await copyFile(packagePath, resolve(values.out, "unlost.vsix"));
}
