// The engine's private Python environment, made on first use.
import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { Failure, messageOf } from "../../failure";
import { lock } from "../../lock";
import { cacheFolder, engineFolder } from "../../paths";
import { fingerprint } from "../../random";
import type { ConnectOptions } from "../backend";

type Command = [program: string, ...args: string[]];
type Options = Pick<ConnectOptions, "python" | "signal" | "onProgress">;

const INTERPRETERS = ["python3", "python", "py", "python3.13", "python3.12", "python3.11", "python3.10"];
/** Debian's Python comes without ensurepip, and then cannot make an environment. */
const SUITABLE = "import sys, ensurepip; sys.exit(sys.version_info < (3, 10))";
const REQUIREMENTS = join(engineFolder, "requirements.txt");

export const NO_PYTHON =
  "The engine needs Python 3.10 or later with its venv module, and none is on the PATH.";
export const GET_PYTHON =
  "Install Python (on Debian or Ubuntu, python3-venv) or uv, or choose an Ollama model, which needs neither.";

export const chosenPython = ({ python }: Options): string | undefined =>
  (python ?? process.env.UNLOST_PYTHON) || undefined;

/** Where it is or will be. Other requirements give another folder. */
export async function privateEnvironment() {
  const requirements = await readFile(REQUIREMENTS, "utf8");
  const folder = join(cacheFolder(), `python-${fingerprint(requirements).slice(0, 8)}`);
  const python = join(folder, process.platform === "win32" ? "Scripts/python.exe" : "bin/python");
  const marker = join(folder, "complete");
  return { folder, python, marker, isReady: () => existsSync(marker) && existsSync(python) };
}

/** The command that makes an environment in the folder that is added to it. */
export async function environmentMaker(signal?: AbortSignal): Promise<Command | undefined> {
  const works = async (command: Command) => (await run(command, { signal })).succeeded;
  for (const interpreter of INTERPRETERS)
    if (await works([interpreter, "-I", "-c", SUITABLE])) return [interpreter, "-I", "-m", "venv"];
  return (await works(["uv", "--version"])) ? ["uv", "venv", "--seed", "--python=3.12"] : undefined;
}

/** Returns an interpreter that has the engine's packages. */
export async function preparePython(options: Options = {}): Promise<string> {
  const chosen = chosenPython(options);
  if (chosen) return chosen;
  const { folder, python, marker, isReady } = await privateEnvironment();
  if (isReady()) return python;

  const { signal, onProgress } = options;
  await mkdir(cacheFolder(), { recursive: true });
  const release = await lock(folder, {
    signal,
    onWait: () => onProgress?.({ message: "Waiting for another window to set up the engine" }),
  });
  // A pip whose parent was killed may still be writing.
  const remove = () => rm(folder, { recursive: true, force: true, maxRetries: 10 });
  try {
    if (isReady()) return python;
    const maker = await environmentMaker(signal);
    if (!maker) throw new Failure(`${NO_PYTHON} ${GET_PYTHON}`, { fix: "set-python", fatal: true });
    const title = existsSync(folder)
      ? "Setting up the engine again, since the last set-up is incomplete"
      : "Setting up the engine (first use only)";
    onProgress?.({ message: title });
    await remove();
    await install([...maker, folder], title, options);
    const pip = ["-m", "pip", "install", "--no-input", "--progress-bar=off", "-r", REQUIREMENTS];
    await install([python, ...pip], title, options);
    await writeFile(marker, "");
    return python;
  } catch (error) {
    // Half an environment is gigabytes of no use, perhaps on a disk that it has just filled.
    await remove();
    throw error;
  } finally {
    await release();
  }
}

async function install(command: Command, title: string, { signal, onProgress }: Options): Promise<void> {
  const onLine = (line: string) => {
    const step = /Downloading ([a-z_]+).* (\(\d\d[\d.]* MB\))|Installing collected/.exec(line);
    const doing = step?.[1] ? `downloading ${step[1]} ${step[2]}` : "installing packages";
    if (step) onProgress?.({ message: `${title}: ${doing}` });
  };
  const { succeeded, lines } = await run(command, { signal, onLine });
  if (succeeded) return;
  throw new Failure(
    `Setting up the engine in ${cacheFolder()} failed:\n${lines.slice(-8).join("\n")}\nFix that and run again, or name an interpreter that already has the packages.`,
    { fix: "set-python", fatal: true },
  );
}

/** Returns only once the program has ended, even when cancelled, so that its files can be removed. */
async function run(
  [program, ...args]: Command,
  { signal, onLine }: { signal?: AbortSignal; onLine?: (line: string) => void },
) {
  signal?.throwIfAborted();
  // Not the workspace: `python -m` would import a module that lies there, and Windows looks there for programs.
  const cwd = existsSync(cacheFolder()) ? cacheFolder() : engineFolder;
  const child = spawn(program, args, { cwd, signal, windowsHide: true, stdio: "pipe" });
  const lines: string[] = [];
  for (const input of [child.stdout, child.stderr]) {
    createInterface({ input }).on("line", (line) => {
      lines.push(line);
      onLine?.(line);
    });
  }
  child.on("error", (error) => lines.push(messageOf(error)));
  await new Promise((resolve) => child.once("close", resolve));
  signal?.throwIfAborted();
  if (child.signalCode) lines.push(`${program} was ended by ${child.signalCode}.`);
  return { succeeded: child.exitCode === 0, lines };
}
