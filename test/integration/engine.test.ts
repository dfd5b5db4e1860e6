import { afterAll, beforeAll, expect, test } from "vitest";
import type { Backend } from "../../server/backends/backend";
import { connect } from "../../server/backends/connect";
import { freeIdleEngine } from "../../server/backends/embedded/backend";
import { user } from "../../server/conversation/messages";

const MODEL = "hf:HuggingFaceTB/SmolLM2-135M-Instruct";
const ask = (text: string, maxTokens = 12) => ({
  messages: [user(text)],
  seed: 0,
  sampling: { temperature: 0, topK: 0, topP: 1, maxTokens, think: false },
});

let engine: Backend;
beforeAll(async () => {
  engine = await connect(MODEL, {});
});
afterAll(() => {
  engine.close();
  freeIdleEngine();
});

test("streamed pieces add up to the reply, and a reply at its limit is cut", async () => {
  const pieces: string[] = [];
  const reply = await engine.generate(ask("Repeat: 日本語 日本語 😀😀 \ud83d", 24), {
    onText: (piece) => pieces.push(piece),
  });
  expect(pieces.length).toBeGreaterThan(2);
  expect(pieces.join("")).toBe(reply.text.replace(/\ufffd+$/, ""));
  expect(await engine.generate(ask("Tell a long story.", 5))).toMatchObject({ cut: true, replyTokens: 5 });
});

test("cancelling one request leaves its neighbour alone", async () => {
  const cancel = new AbortController();
  const cancelled = engine.generate(ask("Tell a long story.", 4000), {
    signal: cancel.signal,
    onText: () => cancel.abort(),
  });
  const neighbour = engine.generate(ask("What is the capital of France?"));
  await expect(cancelled).rejects.toMatchObject({ name: "AbortError" });
  expect((await neighbour).text).toContain("Paris");
});

test("scoring prefers the right answer, token by token", async () => {
  const messages = [user("What is the capital of France?")];
  const replies = ["Paris", "Rome"].map((city) => `The capital of France is ${city}`);
  const [right, wrong] = await engine.score(replies.map((reply) => ({ messages, reply })));
  expect(right.map(({ start, end }) => replies[0].slice(start, end)).join("")).toBe(replies[0]);
  expect(right.at(-1).logProbability).toBeGreaterThan(wrong.at(-1).logProbability + 3);
});

test("a closed engine is reused without loading again", async () => {
  engine.close();
  const steps = [];
  engine = await connect(MODEL, { onProgress: (step) => steps.push(step) });
  expect(steps).toEqual([]);
  expect((await engine.generate(ask("Hi"))).text).not.toBe("");
});
