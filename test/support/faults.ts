// What the fault suite breaks things with. It signals only processes that descend from the test.
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, statfsSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, vi } from "vitest";
import { Random } from "../../server/random";
import { linesOf, scratch } from "./scratch";

export const randomFor = (name: string) => new Random(process.env.UNLOST_FAULT_SEED ?? "1", name);

export const until = <T>(condition: () => T | Promise<T>, interval = 5) =>
  vi.waitUntil(condition, { timeout: 120_000, interval });

export const hasPs = process.platform !== "win32";

function processes() {
  const table = execFileSync("ps", ["-Aww", "-o", "pid=,ppid=,stat=,args="], { encoding: "utf8" });
  return [...table.matchAll(/^ *(\d+) +(\d+) +(\S+) +(.*)$/gm)]
    .map(([, pid, parent, state, command]) => ({ pid: Number(pid), parent: Number(parent), state, command }))
    .filter(({ state }) => !state.startsWith("Z"));
}

/** Parents come before their children. */
export const descendantsOf = (ancestor: number, all = processes()) =>
  all
    .filter(({ parent }) => parent === ancestor)
    .flatMap((child) => [child, ...descendantsOf(child.pid, all)]);

export const startedBy = (ancestor: number, pattern: RegExp): Promise<number> =>
  until(() => descendantsOf(ancestor).find(({ command }) => pattern.test(command))?.pid, 100);

export const ENGINE_COMMAND = / -m engine\b/;

/** Looks first, so that the kill comes at once. It fails unless all that the process started ends with it. */
export function aimAt(pid: number): (signal?: NodeJS.Signals) => Promise<unknown> {
  const family = [{ pid }, ...descendantsOf(pid)];
  return (signal = "SIGKILL") => {
    process.kill(pid, signal);
    return until(() => !processes().some((one) => family.some((member) => member.pid === one.pid)), 30);
  };
}

/** Spares a test the seconds after which the locks of a killed process lapse. */
export function lapseLocks(...folders: string[]): void {
  for (const folder of folders)
    for (const name of readdirSync(folder, { recursive: true }) as string[])
      if (name.endsWith(".lock")) utimesSync(join(folder, name), 0, 0);
}

/** Watches a run's file through its faults. */
export function ledgerOf(folder: string) {
  const path = join(folder, "results.jsonl");
  const finished = () => (existsSync(path) ? linesOf(path).filter(({ error }) => !error) : []);
  let known = [];
  return {
    count: () => finished().length,
    /** Every result seen so far is there, unchanged and once. Gives their number. */
    audit(): number {
      const now = finished();
      expect(now.slice(0, known.length)).toEqual(known);
      expect(new Set(now.map(({ task, view, sample }) => `${task} ${view} ${sample}`)).size).toBe(now.length);
      return (known = now).length;
    },
  };
}

const mounting = (folder: string, then: string) => [
  ...["--map-root-user", "--mount", "sh", "-c"],
  ...[`mount -t tmpfs -o size=2g tmpfs "$0" && ${then}`, folder],
];

export const canMount = () => spawnSync("unshare", mounting(__dirname, "true")).status === 0;

/** A real tmpfs, which needs no privilege since only commands that are run by `launcher` have it. */
export async function smallDisk() {
  const folder = scratch();
  const holder = spawn("unshare", mounting(folder, "echo && exec cat"));
  onTestFinished(() => void holder.stdin.end());
  await once(holder.stdout, "data");
  const launcher = ["nsenter", `--target=${holder.pid}`, "--user", "--mount", "--preserve-credentials"];
  const seen = (path: string) => join(`/proc/${holder.pid}/root`, path);
  return {
    folder,
    launcher,
    /** Where the test itself finds a path of the disk. */
    seen,
    leave(kilobytes: number) {
      const { blocks, bfree, bsize } = statfsSync(seen(folder));
      const size = (blocks - bfree) * bsize + kilobytes * 1024;
      execFileSync(launcher[0], [
        ...launcher.slice(1),
        "mount",
        "-t",
        "tmpfs",
        "-o",
        `remount,size=${size}`,
        "tmpfs",
        folder,
      ]);
    },
  };
}
