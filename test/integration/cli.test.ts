import { appendFileSync, existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { generateTasks } from "../../server/tasks/generate";
import { startUnlost, unlost } from "../support/cli";
import { startLlamaServer } from "../support/llama-server";
import { startOllama } from "../support/ollama";
import { linesOf, scratch, taskFile } from "../support/scratch";

const ENGINE = "hf:HuggingFaceTB/SmolLM2-135M-Instruct";
const forms = (count: number) => taskFile(generateTasks({ family: "forms", count, seed: 1 }));
const quick = ["--samples", 1, "--max-tokens", 24];

test("generate writes tasks that check accepts, and replaces no file unasked", async () => {
  const path = join(scratch(), "new.tasks.jsonl");
  const command = ["generate", "mixed", "--count", 12, "--seed", 3, "--out", path];
  expect(await unlost(command)).toMatchObject({ status: 0, json: { tasks: 12 } });
  expect(await unlost(["check", path])).toMatchObject({ status: 0, json: { tasks: 12, problems: [] } });
  expect(await unlost(command)).toMatchObject({ status: 2, stderr: expect.stringContaining("exists") });
});

test("the command reads its arguments under Electron too", async () => {
  const env = { NODE_OPTIONS: `--import=data:text/javascript,process.versions.electron='39'` };
  expect(await unlost(["check", forms(1)], env)).toMatchObject({ status: 0, json: { tasks: 1 } });
});

test("a broken line is placed by check, and stops run before any model is loaded", async () => {
  const path = forms(2);
  appendFileSync(path, '{"shards":["a" "b"]}\n');
  expect(await unlost(["check", path])).toMatchObject({
    status: 1,
    json: { tasks: 2, problems: [{ line: 3 }] },
  });
  const { status, stderr } = await unlost(["run", path]);
  expect([status, stderr.startsWith(`${path}:3:`)]).toEqual([2, true]);
});

test.each([
  [["--model", "llama3"], /Write ollama:NAME/],
  [["--model", "hf:no-such-folder"], /neither a folder/],
  [["--views", "full,dirty"], /views is wrong.*"sharded"/],
  [["--url", "http://127.0.0.1:1"], /Add --model/],
  [["--samples", "two"], /whole number/],
])("run refuses %j with the remedy", async (flags, message) => {
  const out = join(scratch(), "run");
  const { status, json } = await unlost(["run", forms(1), "--out", out, ...flags]);
  expect([status, existsSync(out)]).toEqual([2, false]);
  expect(json.error).toMatch(message);
});

test.each([
  ["Ollama", startOllama],
  ["llama-server", startLlamaServer],
])("a run on %s needs no Python, and report repeats its summary", async (_, start) => {
  const server = await start();
  onTestFinished(() => server.stop());
  const out = scratch();
  const views = ["full", "concat", "shuffled", "sharded", "cleaned"];
  const { status, json } = await unlost(
    [
      "run",
      forms(2),
      "--model",
      server.model,
      "--url",
      server.url,
      "--views",
      views.join(),
      "--out",
      out,
      ...quick,
    ],
    { PATH: "", UNLOST_PYTHON: "", UNLOST_CACHE: scratch() },
  );
  expect(status).toBe(0);
  expect(Object.entries(json.views).map(([view, { n }]) => [view, n])).toEqual(
    views.map((view) => [view, 2]),
  );
  expect((await unlost(["report", out])).json).toEqual(json);
});

describe("on the engine", () => {
  test("the starter tasks show contamination", async () => {
    const { status, json } = await unlost(["run", "media/starter.tasks.jsonl", "--out", scratch()]);
    expect(status).toBe(0);
    expect(json.effects.contamination.low).toBeGreaterThan(0);
  });

  test("a run ended by Ctrl+C resumes with nothing lost or doubled", async () => {
    const out = scratch();
    const command = ["run", forms(4), "--model", ENGINE, "--concurrency", 2, "--out", out, ...quick];
    const { child, ended } = startUnlost(command);
    await vi.waitFor(() => expect(linesOf(out, "results.jsonl")).not.toEqual([]), { timeout: 240_000 });
    child.kill("SIGINT");
    await ended;
    const kept = linesOf(out, "results.jsonl");
    expect(kept.length).toBeLessThan(12);

    expect((await unlost(command)).status).toBe(0);
    expect(linesOf(out, "results.jsonl")).toHaveLength(12);
    expect(linesOf(out, "results.jsonl").slice(0, kept.length)).toEqual(kept);
  });

  test("an overflow is an error, before a reply or during one, and its partner is not scored", async () => {
    const shards = (words: number) => ["Count to 500.", "word ".repeat(words)];
    const tasks = taskFile([200, 20].map((words) => ({ shards: shards(words), expect: { number: 1 } })));
    const flags = [
      "--model",
      ENGINE,
      "--context",
      64,
      "--samples",
      1,
      "--temperature",
      0,
      "--out",
      scratch(),
    ];
    const { status, json } = await unlost(["run", tasks, ...flags]);
    expect(status).toBe(1);
    expect(json.errors).toMatchObject([{ message: expect.stringMatching(/overflow.*64 tokens/) }]);
    expect(json.views).toMatchObject({ sharded: { errors: 2, n: 0 }, cleaned: { n: 0, score: null } });
  });

  test.each([
    [{ UNLOST_PYTHON: join("no", "python") }, /cannot run the engine/],
    [{ UNLOST_PYTHON: "", PATH: "" }, /needs Python 3.10/],
  ])("a missing Python is explained: %j", async (env, message) => {
    const command = ["run", forms(1), "--model", ENGINE, "--out", scratch()];
    const { status, json } = await unlost(command, { UNLOST_CACHE: scratch(), ...env });
    expect(status).toBe(2);
    expect(json.error).toMatch(message);
  });
});
