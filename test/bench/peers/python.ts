// Runs a peer in an environment of its own, which sees the engine's packages and so the same torch.
import { execFile } from "node:child_process";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { preparePython } from "../../../server/backends/embedded/environment";
import { cacheFolder, engineFolder } from "../../../server/paths";

const run = (program: string, args: string[]) =>
  promisify(execFile)(program, args, {
    env: { ...process.env, PYTHONPATH: dirname(engineFolder) },
    maxBuffer: 2 ** 26,
  });

async function install(): Promise<string> {
  const engines = await preparePython({});
  const folder = join(cacheFolder(), "peers");
  const python = join(folder, process.platform === "win32" ? "Scripts" : "bin", "python");
  const packagesOf = async (program: string) =>
    (await run(program, ["-c", "import sysconfig; print(sysconfig.get_path('purelib'))"])).stdout.trim();
  await run(engines, ["-m", "venv", "--without-pip", folder]);
  await writeFile(join(await packagesOf(python), "engine.pth"), await packagesOf(engines));
  await run(python, ["-m", "pip", "install", "--quiet", "-r", join(__dirname, "requirements.txt")]);
  return python;
}

let installed: Promise<string> | undefined;

/** A script reads its work from one JSON file, and writes its result to another. */
export async function runPeer(script: string, work: unknown, folder: string) {
  const [input, output] = ["work", "result"].map((name) => join(folder, `${name}.json`));
  await mkdir(folder, { recursive: true });
  await writeFile(input, JSON.stringify(work));
  await run(await (installed ??= install()), ["-B", join(__dirname, script), input, output]);
  return JSON.parse(await readFile(output, "utf8"));
}
