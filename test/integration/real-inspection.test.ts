// Blame on a real Ollama and the heat map on the engine, both with the 135M model.
import { afterAll, expect, onTestFinished, test } from "vitest";
import { freeIdleEngine } from "../../server/backends/embedded/backend";
import { assistant, user } from "../../server/conversation/messages";
import type { Chat, Heat } from "../../server/protocol";
import { unlost } from "../support/cli";
import { inspecting } from "../support/inspection";
import { onOneThread, startOllama } from "../support/ollama";
import { scratch, taskFile } from "../support/scratch";

afterAll(freeIdleEngine);

const chat: Chat = {
  id: "trip",
  messages: [
    ...[user("I am planning a trip."), assistant("Happy to help.")],
    ...[user("I am going to Paris."), assistant("Your city is Zagreb 🏰.")],
    ...[user("What is my city?"), assistant("Your city is Zagreb 🏰.")],
  ],
};

test("unlost blame names the reply that brought in the wrong city", async () => {
  const ollama = await onOneThread(await startOllama());
  onTestFinished(() => ollama.stop());
  const { file, workspace, ask } = inspecting(scratch(), [chat]);
  const home = process.cwd();
  process.chdir(workspace);
  onTestFinished(() => process.chdir(home));
  const model = ["--model", ollama.model, "--url", ollama.url, "--context", 512, "--max-tokens", 10];
  const check = ["--id", chat.id, "--expect", '{"excludes":"Zagreb"}', "--temperature", 0.3];
  const { status, json } = await unlost(["blame", file, ...check, ...model, "--samples", 8]);
  expect([status, json.culprit]).toEqual([0, 2]);
  expect(json.turns).toMatchObject([{ turn: 1, effect: 0 }, { turn: 2 }]);
  expect(json.turns[1].low).toBeGreaterThan(0);
  expect((await ask("inspect/saved")).blame).toEqual(json);

  const tasks = taskFile([{ id: "t", shards: ["Hello.", "Name a city."], expect: { contains: "Paris" } }]);
  await unlost(["run", tasks, ...model, "--views", "sharded", "--samples", 1, "--out", "run"]);
  const ofRun = await unlost(["blame", "run", "--id", "sharded/0/t", ...model.slice(2), "--samples", 2]);
  expect([ofRun.status, ofRun.json.model]).toEqual([0, ollama.model]);
});

test("the heat map finds the wrong city, keeps characters whole, and traces it to its reply", async () => {
  const { ask } = inspecting(scratch(), [chat], { model: "hf:HuggingFaceTB/SmolLM2-135M-Instruct" });
  const { replies } = (await ask("inspect/heat")) as Heat;
  const { content } = chat.messages[5];
  const words = replies[2].tokens.map(({ start, end, heat }) => ({ text: content.slice(start, end), heat }));
  expect(words.map(({ text }) => text).join("")).toBe(content);
  expect(words.map(({ text }) => text.trim())).toContain("🏰");
  const [hottest] = words.filter(({ text }) => /\w/.test(text)).sort((a, b) => b.heat - a.heat);
  expect(" Zagreb").toContain(hottest.text);
  expect(replies[2].delta).toBeGreaterThan(replies[1].delta);

  const start = content.indexOf("Zagreb");
  expect(await ask("inspect/origin", { turn: 3, span: { start, end: start + 6 } })).toMatchObject({
    source: 2,
  });
});
