// The engine's private Python environment, made on first use.
import { spawn } from "node:child_process";
import { once } from "node:events";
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
const VERSION_CHECK = "import sys; sys.exit(sys.version_info < (3, 10))";

/** Returns an interpreter that has the engine's packages. */
export async function preparePython(options: Options = {}): Promise<string> {
  const chosen = options.python ?? process.env.UNLOST_PYTHON;
  if (chosen) return chosen;

  const requirements = join(engineFolder, "requirements.txt");
  const folder = join(
    cacheFolder(),
    `python-${fingerprint(await readFile(requirements, "utf8")).slice(0, 8)}`,
  );
  const python = join(folder, process.platform === "win32" ? "Scripts/python.exe" : "bin/python");
  const marker = join(folder, "complete");
  const isReady = () => existsSync(marker) && existsSync(python);
  if (isReady()) return python;

  await mkdir(cacheFolder(), { recursive: true });
  const release = await lock(folder, {
    signal: options.signal,
    onWait: () => options.onProgress?.({ message: "Waiting for another window to set up the engine" }),
  });
  try {
    if (isReady()) return python;
    options.onProgress?.({ message: "Setting up the engine (first use only)" });
    await rm(folder, { recursive: true, force: true });
    await run(await creationCommand(folder, options.signal), options);
    await run(
      [python, "-m", "pip", "install", "--no-input", "--progress-bar=off", "-r", requirements],
      options,
    );
    await writeFile(marker, "");
    return python;
  } finally {
    await release();
  }
}

async function creationCommand(folder: string, signal: AbortSignal | undefined): Promise<Command> {
  const works = (command: Command) =>
    run(command, { signal }).then(
      () => true,
      () => false,
    );
  for (const interpreter of INTERPRETERS) {
    if (await works([interpreter, "-I", "-c", VERSION_CHECK]))
      return [interpreter, "-I", "-m", "venv", folder];
  }
  if (await works(["uv", "--version"])) return ["uv", "venv", "--seed", "--python=3.12", folder];
  signal?.throwIfAborted();
  throw new Failure(
    "The engine needs Python 3.10 or later, and none is on the PATH. Install Python or uv, or choose an Ollama model, which needs neither.",
    { fix: "set-python", fatal: true },
  );
}

async function run([program, ...args]: Command, { signal, onProgress }: Options): Promise<void> {
  // Not the workspace: `python -m` would import a module that lies there.
  const child = spawn(program, args, { cwd: cacheFolder(), signal, windowsHide: true, stdio: "pipe" });
  const lines: string[] = [];
  for (const input of [child.stdout, child.stderr]) {
    createInterface({ input }).on("line", (line) => {
      lines.push(line);
      const step = /Downloading ([a-z_]+).* (\(\d\d[\d.]* MB\))|Installing collected/.exec(line);
      const doing = step?.[1] ? `downloading ${step[1]} ${step[2]}` : "installing packages";
      if (step) onProgress?.({ message: `Setting up the engine (first use only): ${doing}` });
    });
  }
  await once(child, "close").catch((error: unknown) => lines.push(messageOf(error)));
  signal?.throwIfAborted();
  if (child.exitCode === 0) return;
  throw new Failure(
    `Setting up the engine in ${cacheFolder()} failed:\n${lines.slice(-8).join("\n")}\nFix that and run again, or name an interpreter that already has the packages.`,
    { fix: "set-python", fatal: true },
  );
}
