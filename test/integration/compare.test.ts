// The commands that compare, on a scripted server, where the right answers are known.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { promptLibrary } from "../../server/comparison/prompts";
import { unlost } from "../support/cli";
import { mockOpenAi } from "../support/mock-models";
import { stream } from "../support/mock-server";
import { taskFile } from "../support/scratch";
import { RIGHT, sums } from "../support/scripted-runs";
import { startScriptedOllama } from "../support/scripted-server";

async function prepared(count: number) {
  const server = await startScriptedOllama();
  const tasks = taskFile(sums(count));
  const at = (name: string) => join(dirname(tasks), name);
  return { server, tasks, at, flags: [tasks, "--url", server.url, "--samples", 1, "--out", at("out")] };
}

test("several models run in one go and resume, and the gate tells them apart", async () => {
  const { server, at, flags } = await prepared(12);
  const command = ["run", ...flags, "--model", "ollama:steady", "--model", "ollama:lost"];
  const paused = await unlost([...command, "--token-budget", 130]);
  expect(paused.json.runs.map(({ state }) => state)).toEqual(["finished", "stopped"]);
  const [a, b] = paused.json.runs.map(({ folder }) => folder);
  expect(await unlost(["compare", a, b, "--fail-on-regression"])).toMatchObject({
    status: 1,
    json: { passed: false },
  });

  const { status, json } = await unlost(command);
  expect(status).toBe(0);
  expect(server.chats()).toHaveLength(2 * 12 * 4);
  expect(json.runs).toMatchObject([{ label: "steady" }, { label: "lost", lead: { difference: -100 } }]);

  expect(await unlost(["compare", a, b])).toMatchObject({
    status: 0,
    json: { views: { sharded: { difference: -100 } } },
  });
  expect((await unlost(["compare", b, a, "--fail-on-regression"])).status).toBe(0);
  expect((await unlost(["compare", a, b, "--fail-on-regression", "--junit", at("gate.xml")])).status).toBe(1);
  expect(readFileSync(at("gate.xml"), "utf8")).toContain('failures="1"');
  expect((await unlost(["report", b, "--html", at("b.html")])).json.views.sharded.score).toBe(0);
  expect(readFileSync(at("b.html"), "utf8")).toContain("The model loses 100 points");
});

test("a model that cannot run holds up no other, and runs with nothing in common are refused", async () => {
  const { at, flags } = await prepared(2);
  const { status, json } = await unlost([
    "run",
    ...flags,
    "--model",
    "ollama:absent",
    "--model",
    "ollama:lost",
    "--views",
    "full",
  ]);
  expect(status).toBe(2);
  expect(json).toMatchObject({
    runs: [{ label: "lost", state: "finished" }],
    failures: [{ label: "absent" }],
  });
  await unlost(["run", ...flags, "--model", "ollama:lost", "--views", "sharded", "--out", at("other")]);
  const refused = await unlost(["compare", json.runs[0].folder, at("other"), "--fail-on-regression"]);
  expect(refused).toMatchObject({ status: 2, json: { error: expect.stringContaining("no view in common") } });
});

test("among two kinds of server, the address and the key go to the OpenAI-compatible one alone", async () => {
  const { server: ollama, tasks, at } = await prepared(1);
  const openai = await mockOpenAi.start(stream([mockOpenAi.piece(RIGHT), mockOpenAi.end()]));
  writeFileSync(at("mine.txt"), "Be exact.\r\n");
  const models = ["--model", "ollama:lost", "--model", "openai:tiny"];
  const prompts = ["--system", at("mine.txt"), "--prompt", "be-brief"];
  const { status } = await unlost(
    ["run", tasks, ...models, ...prompts, "--url", openai.url, "--samples", 1, "--out", at("out")],
    {
      UNLOST_API_KEY: "test-key",
      OLLAMA_HOST: ollama.url,
    },
  );
  expect(status).toBe(0);
  expect(openai.chats()[0].headers.authorization).toBe("Bearer test-key");
  expect(ollama.requests.filter(({ headers }) => headers.authorization)).toEqual([]);
  expect(ollama.chats()[0].body.messages[0].content).toBe(`Be exact.\n\n${promptLibrary.at(-1).text}`);
});

test("a search whose export would replace its tasks is refused before it starts", async () => {
  const { server, tasks, flags } = await prepared(2);
  const { status, json } = await unlost(["fix", ...flags, "--model", "ollama:lost", "--csv", tasks]);
  expect([status, json.error]).toEqual([2, expect.stringContaining("holds data")]);
  expect(server.requests).toEqual([]);
});

test("a search for a fix connects once, and leaves ordinary runs and its snippets", async () => {
  const { server, at, flags } = await prepared(24);
  const { status, json } = await unlost([
    "fix",
    ...flags,
    "--model",
    "ollama:lost",
    "--remedies",
    "recap,cleaned",
    "--markdown",
    at("fix.md"),
  ]);
  expect(status).toBe(0);
  expect(json).toMatchObject({ finding: "confirmed", winner: { name: "cleaned", trial: { tasks: 12 } } });
  expect(server.requests.filter(({ path }) => path === "/api/show")).toHaveLength(1);
  expect(readdirSync(at("out"))).toEqual(
    expect.arrayContaining(["fix.json", "fix.py", "fix.ts", "round-1", "confirmation"]),
  );
  expect(readFileSync(at("fix.md"), "utf8")).toContain(json.snippets.python);
  expect((await unlost(["report", json.winner.runs[1]])).json.views.cleaned.score).toBe(100);
});
