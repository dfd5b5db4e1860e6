// Starts a job as a process of its own, which outlives the editor or the terminal.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cp, open, readFile, stat } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Access } from "../backends/backend";
import { freeIdleEngine } from "../backends/embedded/backend";
import { Failure } from "../failure";
import { installRuntime, makeOnce } from "../grading/runtime";
import { assertNoLinksIn } from "../links";
import { STALE_MS } from "../lock";
import { cacheFolder, engineFolder } from "../paths";
import type { AblationFolder } from "./ablation/folder";
import type { JobFolder } from "./folder";

type Resumable = JobFolder | AblationFolder;

const BUNDLE = ["cli.js", "engine", "sandbox"];
const POLL_MS = 100;
const PATIENCE_MS = 30_000;

/** An editor kills its worker's descendants when it closes, so the job's parent exits at once. */
const RELAY = `require("node:child_process").spawn(process.execPath, process.argv.slice(1), { detached: true, stdio: "inherit", windowsHide: true }).unref()`;

/** Resolves once the job has taken over its folder. */
export async function launch(folder: Resumable, { python, hubToken, placement }: Access): Promise<void> {
  await assertNoLinksIn(folder.path);
  // A job that was just killed looks alive until its lock lapses.
  const lapsed = Date.now() + STALE_MS;
  while ((await folder.status()).state === "running" && Date.now() < lapsed) await sleep(POLL_MS);
  if (["running", "finished"].includes((await folder.status()).state)) return;
  freeIdleEngine();
  const before = await folder.starts();
  if (await gradesPython(folder)) await installRuntime();
  const flags = Object.entries<string | number | undefined>(placement ?? {}).flatMap(([name, value]) =>
    value === undefined ? [] : [`--${name.replace(/[A-Z]/, "-$&").toLowerCase()}=${value}`],
  );
  const cli = join(await lastingCopy(), "cli.js");
  const log = await open(folder.log, "a");
  const relay = spawn(
    process.execPath,
    ["-e", RELAY, cli, "jobs", "resume", resolve(folder.path), ...flags],
    {
      env: {
        ...process.env,
        ELECTRON_RUN_AS_NODE: "1",
        ...(python && { UNLOST_PYTHON: python }),
        ...(hubToken && { HF_TOKEN: hubToken }),
      },
      stdio: ["ignore", log.fd, log.fd],
      windowsHide: true,
    },
  );
  await once(relay, "exit").finally(() => log.close());

  for (const deadline = Date.now() + PATIENCE_MS; (await folder.starts()) === before; await sleep(POLL_MS)) {
    if (Date.now() < deadline) continue;
    const lastWords = (await readFile(folder.log, "utf8")).trim().split("\n").at(-1);
    throw new Failure(`The fine-tune did not start: ${lastWords ?? ""} See ${folder.log}.`);
  }
}

/** An ablation's jobs have the same tasks, in other splits. */
async function gradesPython(folder: Resumable): Promise<boolean> {
  const splits = await ("queue" in folder ? folder.queue[0]?.folder : folder)?.splits();
  return Object.values({ ...splits }).some((tasks) => tasks.some(({ expect }) => expect?.python));
}

/** Updating the extension deletes its old folder, from which a job may still have modules to import. */
async function lastingCopy(): Promise<string> {
  const source = dirname(engineFolder);
  const { size, mtimeMs } = await stat(join(source, "cli.js"));
  return makeOnce(join(cacheFolder(), `program-${size}-${Math.floor(mtimeMs)}`), async (partial) => {
    for (const name of BUNDLE) await cp(join(source, name), join(partial, name), { recursive: true });
  });
}
