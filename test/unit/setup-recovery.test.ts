// An install that fails, is cancelled or is killed must leave nothing that passes for a finished one.
import { chmodSync, existsSync, mkdirSync, readdirSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, describe, expect, test, vi } from "vitest";
import { preparePython, privateEnvironment } from "../../server/backends/embedded/environment";
import { denoIn, installRuntime, makeOnce } from "../../server/grading/runtime";
import { fakePython } from "../support/fake-python";
import { scratch } from "../support/scratch";

afterEach(() => vi.unstubAllEnvs());

/** What a killed process leaves of its lock, once that has lapsed. */
function leaveLock(folder: string) {
  mkdirSync(`${folder}.lock`);
  utimesSync(`${folder}.lock`, 0, 0);
}

describe.skipIf(process.platform === "win32")("the engine's environment", () => {
  function machine(pip: string) {
    const [programs, cache] = [scratch(), scratch()];
    const setPip = (script: string) => fakePython(programs, { pip: script });
    setPip(pip);
    for (const [name, value] of Object.entries({ PATH: programs, UNLOST_CACHE: cache, UNLOST_PYTHON: "" }))
      vi.stubEnv(name, value);
    return { programs, cache, setPip };
  }

  test.each([
    ['console.error("No space left on device"); process.exit(1)', /failed:\nNo space left on device/],
    ['process.kill(process.pid, "SIGKILL")', /was ended by SIGKILL/],
  ])("a pip that fails is named, frees the disk, and is tried again: %s", async (pip, message) => {
    const { cache, setPip } = machine(pip);
    await expect(preparePython()).rejects.toMatchObject({
      fix: "set-python",
      message: expect.stringMatching(message),
    });
    expect(readdirSync(cache)).toEqual([]);
    setPip("");
    expect(existsSync(await preparePython())).toBe(true);
  });

  test("cancelling ends pip and removes its work", async () => {
    const { cache } = machine('console.log("Downloading torch-2.whl (190.1 MB)"); setInterval(() => {}, 99)');
    const cancel = new AbortController();
    const onProgress = ({ message }) => message.endsWith("downloading torch (190.1 MB)") && cancel.abort();
    await expect(preparePython({ signal: cancel.signal, onProgress })).rejects.toThrow(/abort/);
    expect(readdirSync(cache)).toEqual([]);
  });

  test("what a kill left is made anew, once, and the user is told why", async () => {
    machine("");
    const { folder, python, marker } = await privateEnvironment();
    await preparePython();
    rmSync(marker);
    writeFileSync(join(folder, "half a package"), "");
    leaveLock(folder);

    const steps: string[] = [];
    const again = () => preparePython({ onProgress: ({ message }) => steps.push(message) });
    expect([await again(), await again()]).toEqual([python, python]);
    expect(steps).toEqual(["Setting up the engine again, since the last set-up is incomplete"]);
    expect(readdirSync(folder)).toEqual(["bin", "complete"]);
  });

  test("a Python that cannot make an environment is passed over, with what to install", async () => {
    const { programs } = machine("");
    writeFileSync(join(programs, "python3"), "#!/bin/sh\necho \"No module named 'ensurepip'\" >&2; exit 1\n");
    chmodSync(join(programs, "python3"), 0o755);
    await expect(preparePython()).rejects.toThrow(/python3-venv/);
  });
});

describe("the sandbox", () => {
  test("recovers from a kill and from a lost file, and leaves nothing behind", async () => {
    const cache = scratch();
    vi.stubEnv("UNLOST_CACHE", cache);
    const runtime = (await installRuntime())!;
    rmSync(denoIn(runtime));
    mkdirSync(`${runtime}.partial-abc123`);
    leaveLock(runtime);

    expect(await Promise.all([installRuntime(), installRuntime()])).toEqual([runtime, runtime]);
    expect(existsSync(denoIn(runtime))).toBe(true);
    expect(readdirSync(cache).map((name) => join(cache, name))).toEqual([runtime]);
  });

  test("a failed set-up names its folder and cause", async () => {
    const cache = scratch();
    const full = () =>
      Promise.reject(Object.assign(new Error("ENOSPC"), { code: "ENOSPC", syscall: "write" }));
    await expect(makeOnce(join(cache, "thing"), full)).rejects.toThrow(/Cannot write .*thing.*disk is full/);
    expect(readdirSync(cache)).toEqual([]);
  });
});
