import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { preparePython } from "../../server/backends/embedded/environment";
import type { Diagnosis } from "../../server/protocol";
import { unlost } from "../support/cli";
import { fakePython } from "../support/fake-python";
import { mockOllama } from "../support/mock-models";
import { startMock } from "../support/mock-server";
import { scratch } from "../support/scratch";
import { startScriptedOllama } from "../support/scripted-server";
import { tinyModel } from "../support/tiny-model";

/** On a machine that has nothing, unless `env` gives it something. */
async function doctor(args: string[] = [], env: NodeJS.ProcessEnv = {}) {
  const [home, hub] = [scratch(), await startMock({})];
  const { status, json } = await unlost(["doctor", ...args], {
    ...{ PATH: home, UNLOST_CACHE: join(home, "cache"), HF_HUB_CACHE: join(home, "hub") },
    ...{ HF_ENDPOINT: hub.url, UNLOST_PYTHON: "", OLLAMA_HOST: "" },
    ...env,
  });
  expect([readdirSync(home), hub.requests], "it installs and downloads nothing").toEqual([[], []]);
  const checks: Diagnosis[] = json.checks ?? [];
  return { status, ready: json.ready, ...Object.fromEntries(checks.map((check) => [check.name, check])) };
}

test("a bare machine lacks Python, and is told how to get it", async () => {
  expect(await doctor()).toMatchObject({
    status: 1,
    ready: false,
    Python: { state: "missing", advice: expect.stringContaining("Install Python") },
    Ollama: { state: "note", advice: expect.stringContaining("ollama.com") },
    Model: { state: "later", detail: expect.stringContaining("0.7 GB") },
    Sandbox: { state: "ok" },
    Disk: { detail: expect.stringMatching(/GB free/) },
    Memory: { detail: expect.stringMatching(/GB/) },
  });
});

test("the real engine is ready, and names its device", async () => {
  expect(
    await doctor(["--model", await tinyModel()], { UNLOST_PYTHON: await preparePython() }),
  ).toMatchObject({
    status: 0,
    Packages: { state: "ok", detail: expect.stringContaining("torch 2.") },
    Device: { detail: expect.stringContaining("float") },
    Model: { state: "ok" },
  });
});

test("an Ollama model needs no Python, and no reply is generated", async () => {
  const ollama = await startScriptedOllama();
  expect(await doctor(["--model", "ollama:steady", "--url", ollama.url])).toMatchObject({
    status: 0,
    Python: { state: "note" },
    Ollama: { state: "ok", detail: expect.stringContaining("2 chat models") },
  });
  expect(await doctor(["--model", "ollama:absent"], { OLLAMA_HOST: ollama.url })).toMatchObject({
    status: 1,
    Model: { state: "missing", detail: expect.stringContaining("ollama pull absent") },
  });
  expect(ollama.chats()).toEqual([]);
});

test("an Ollama that is off is told how to start", async () => {
  const ollama = await mockOllama.start(() => undefined);
  ollama.stop();
  expect(await doctor(["--model", "ollama:tiny", "--url", ollama.url])).toMatchObject({
    status: 1,
    Ollama: { state: "missing", fix: "start-ollama", detail: expect.stringContaining("ollama serve") },
  });
});

test("a model that names no backend cannot be checked", async () => {
  expect(await doctor(["--model", "llama"])).toMatchObject({ status: 2 });
});

describe.skipIf(process.platform === "win32")("Python", () => {
  const device = { type: "cpu", name: "CPU", dtype: "float32" };
  const having = (found: string | null, more = {}) => ({
    python: "3.12.1",
    packages: [{ name: "peft", wanted: "1.0", found }],
    device,
    ...more,
  });

  test("on the PATH is enough, since the first run installs the packages", async () => {
    const folder = scratch();
    fakePython(folder);
    expect(await doctor([], { PATH: folder })).toMatchObject({
      Python: { state: "ok" },
      Packages: { state: "later" },
    });
  });

  test.each([
    [having(null), "Packages", "missing", /Not installed: peft.*pip install -r/],
    [having("0.9"), "Packages", "note", /0\.9 in place of 1\.0/],
    [having("1.0", { device: { error: "OSError: libgomp" } }), "Packages", "missing", /libgomp/],
    [having("1.0", { python: "3.9.6" }), "Python", "missing", /too old.*3\.10/],
  ])("that the user named is examined: %j", async (checkup, name, state, text) => {
    const { [name]: check } = await doctor([], { UNLOST_PYTHON: fakePython(scratch(), { checkup }) });
    expect(check.state).toBe(state);
    expect(`${check.detail} ${check.advice}`).toMatch(text);
  });
});
