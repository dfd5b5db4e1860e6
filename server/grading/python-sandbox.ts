// Runs Python in Pyodide inside a Deno process that has no permissions. State would leak between programs, so each
// has its own process. The limits are kept from out here, where a program cannot reach them.
import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { copyFile, readFile, writeFile } from "node:fs/promises";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { buffer, text } from "node:stream/consumers";
import { pathToFileURL } from "node:url";
import pLimit from "p-limit";
import pidusage from "pidusage";
import { z } from "zod";
import { Failure, messageOf } from "../failure";
import { cacheFolder } from "../paths";
import { fingerprint } from "../random";
import { denoIn, installRuntime, makeOnce, sandboxFolder } from "./runtime";
import { excerpt } from "./verdict";

const RESIDENT_MEGABYTES = 1024;
const RESULT_MEGABYTES = 64;
const WATCH_MS = 100;
/** How much slower than its processor time a busy machine may make a program. */
const PATIENCE = 12;
const SCRIPTS = ["child.ts", "harness.py"];

const FLAGS = [
  ...["run", "--no-prompt", "--no-config", "--no-lock", "--no-remote", "--no-npm"],
  "--v8-flags=--wasm-max-mem-pages=8192,--max-old-space-size=256,--stack-size=7000",
];

export interface Program {
  prelude: string;
  blocks: string[];
  name: string;
  /** For each test, its arguments as a JSON list. */
  inputs: string[];
}

const eventSchema = z.object({
  kind: z.enum(["started", "returned", "other", "raised", "unsupported"]),
  text: z.string(),
});

/** How a test ended: with JSON, with another value, with an exception, or at a limit. */
export interface Ending {
  kind: "returned" | "other" | "raised" | "stopped";
  text: string;
}

interface Sandbox {
  runtime: string;
  /** Holds the scripts and the snapshot. */
  folder: string;
}

function start({ runtime, folder }: Sandbox, mode: "snapshot" | "run", source: string) {
  const pyodide = join(runtime, "pyodide");
  const library = pathToFileURL(join(pyodide, "pyodide.mjs")).href;
  // The folder is named as ".", since Deno would split a path at its commas.
  const args = [
    ...FLAGS,
    "--allow-read=.",
    join(folder, "child.ts"),
    mode,
    library,
    pyodide,
    join(folder, source),
  ];
  return spawn(denoIn(runtime), args, {
    cwd: runtime,
    env: { DENO_DIR: join(runtime, "deno-cache"), DENO_NO_UPDATE_CHECK: "1", NO_COLOR: "1" },
    windowsHide: true,
  });
}

/** Python takes seconds to start, and a tenth of that from a snapshot of its memory. */
async function prepare(): Promise<Sandbox> {
  const runtime = await installRuntime();
  if (!runtime) throw new Error(`this copy of Unlost has no Deno for ${process.platform}-${process.arch}`);
  const scripts = await Promise.all(SCRIPTS.map((name) => readFile(join(sandboxFolder, name), "utf8")));
  const folder = await makeOnce(
    join(runtime, `python-${fingerprint(scripts).slice(0, 12)}`),
    async (partial) => {
      for (const name of SCRIPTS) await copyFile(join(sandboxFolder, name), join(partial, name));
      const child = start({ runtime, folder: partial }, "snapshot", "harness.py");
      const [snapshot, complaint] = await Promise.all([
        buffer(child.stdout),
        text(child.stderr),
        once(child, "close"),
      ]);
      if (child.exitCode !== 0) throw new Error(excerpt(complaint.trim()));
      await writeFile(join(partial, "snapshot.bin"), snapshot, { flush: true });
    },
  );
  return { runtime, folder };
}

let prepared: Promise<Sandbox> | undefined;

function broken(cause: unknown): Failure {
  prepared = undefined;
  return new Failure(
    `Python's sandbox failed, so this reply has no grade: ${messageOf(cause)}. If that recurs, delete the ` +
      `deno-* folder in ${cacheFolder()}, and install the build of Unlost for this platform.`,
    { cause },
  );
}

/** Time is processor time, so that a busy machine does not turn a right answer into a wrong one. */
function watch(child: ChildProcessWithoutNullStreams, seconds: number) {
  const state = {
    /** The limit that the program passed. */
    excess: undefined as string | undefined,
    fault: undefined as string | undefined,
    complaint: "",
  };
  let test: { since: number; usedBefore?: number } | undefined;
  const born = performance.now();
  const stop = (why: "excess" | "fault", message: string) => {
    if (!child.killed) state[why] = message;
    child.kill("SIGKILL");
  };

  async function look(): Promise<void> {
    const current = test;
    const usage = await pidusage(child.pid ?? NaN, { maxage: 5000 }).catch(() => undefined);
    if (child.exitCode !== null || child.killed || child.signalCode) return;
    if (usage && usage.memory > RESIDENT_MEGABYTES * 2 ** 20) stop("excess", "ran out of memory");
    if (
      usage &&
      current &&
      current === test &&
      usage.ctime - (current.usedBefore ??= usage.ctime) > seconds * 1000
    )
      stop("excess", `did not finish in ${seconds} s`);
    if (performance.now() - (test?.since ?? born) > PATIENCE * Math.max(seconds, 10) * 1000)
      stop("fault", "its process stood still, perhaps because the machine is overloaded");
    setTimeout(() => void look(), WATCH_MS).unref();
  }
  setTimeout(() => void look(), WATCH_MS).unref();

  let written = 0;
  const count = ({ length }: Buffer) => {
    if ((written += length) > RESULT_MEGABYTES * 1e6)
      stop("excess", `gave over ${RESULT_MEGABYTES} MB of output`);
  };
  child.stdout.on("data", count);
  child.stderr.on("data", (chunk: Buffer) => {
    count(chunk);
    if (state.complaint.length < 2000) state.complaint += chunk.toString();
  });
  child.on("error", (error) => stop("fault", error.message));
  // The process is gone, and its ending tells why.
  child.stdin.on("error", () => undefined);
  const beginTest = () => {
    written = 0;
    test = { since: performance.now() };
  };
  return { state, beginTest };
}

/** A program can write to the same stream, but knows no right result to forge. */
function eventIn(line: string): z.infer<typeof eventSchema> | undefined {
  try {
    return line.startsWith('{"kind"') ? eventSchema.parse(JSON.parse(line)) : undefined;
  } catch {
    return undefined;
  }
}

const cores = pLimit(availableParallelism());

/**
 * Hands each test's ending to `decide`, until that gives a verdict, which it must by the last test or on any ending
 * but "returned". Throws a Failure where the sandbox is at fault.
 */
export function runProgram<Verdict>(
  prepareProgram: () => Promise<{ program: Program; decide: (ending: Ending) => Verdict | undefined }>,
  seconds: number,
  signal?: AbortSignal,
): Promise<Verdict> {
  return cores(async () => {
    signal?.throwIfAborted();
    const { program, decide } = await prepareProgram();
    const sandbox = await (prepared ??= prepare()).catch((error: unknown) => Promise.reject(broken(error)));
    signal?.throwIfAborted();
    const child = start(sandbox, "run", "snapshot.bin");
    const closed = new Promise((resolve) => child.once("close", resolve));
    const kill = () => child.kill("SIGKILL");
    signal?.addEventListener("abort", kill);
    try {
      const { state, beginTest } = watch(child, seconds);
      child.stdin.end(JSON.stringify(program));
      let hasStarted = false;
      for await (const line of createInterface(child.stdout)) {
        const event = eventIn(line);
        if (!event || (event.kind === "started" && hasStarted)) continue;
        hasStarted = true;
        const { kind, text } = event;
        if (kind === "unsupported") throw new Failure(`This program cannot be graded: ${excerpt(text)}.`);
        const verdict = kind === "started" ? undefined : decide({ kind, text });
        if (verdict !== undefined) return verdict;
        beginTest();
      }
      await closed;
      signal?.throwIfAborted();
      const excess =
        state.excess ?? (/out of memory/i.test(state.complaint) ? "ran out of memory" : undefined);
      const verdict = excess === undefined ? undefined : decide({ kind: "stopped", text: excess });
      if (verdict !== undefined) return verdict;
      throw broken(
        state.fault ??
          (excerpt(state.complaint.trim()) || `it ended with ${child.signalCode ?? child.exitCode}`),
      );
    } finally {
      signal?.removeEventListener("abort", kill);
      kill();
      child.stdout.resume();
      await closed;
    }
  });
}
