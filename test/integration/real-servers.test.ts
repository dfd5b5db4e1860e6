// What both backends promise, on a real Ollama and a real llama-server with a context of 512 tokens.
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import type { Backend } from "../../server/backends/backend";
import { connectOllama, listOllamaModels } from "../../server/backends/ollama";
import { connectOpenAi, listOpenAiModels } from "../../server/backends/openai";
import { assistant, user } from "../../server/conversation/messages";
import { startLlamaServer } from "../support/llama-server";
import { ask } from "../support/mock-models";
import { type ModelServer, startOllama } from "../support/ollama";

describe.each([
  {
    name: "Ollama",
    start: () => startOllama(),
    connect: (name: string, url: string) => connectOllama(name, { url, context: 512 }),
    list: listOllamaModels,
    concurrency: 1,
  },
  {
    name: "llama-server",
    start: () => startLlamaServer(["--ctx-size", "1024", "--parallel", "2"]),
    connect: (name: string, url: string) => connectOpenAi(name, { url }),
    list: listOpenAiModels,
    concurrency: 2,
  },
])("$name", ({ name, start, connect, list, concurrency }) => {
  let server: ModelServer;
  let backend: Backend;
  beforeAll(async () => {
    server = await start();
    backend = await connect("smollm2-135m", server.url);
  });
  afterAll(async () => {
    backend?.close();
    await server?.stop();
  });

  test("tells its models, version and context", async () => {
    expect((await list({ url: server.url })).map(({ model }) => model)).toContain(server.model);
    expect(backend.info).toMatchObject({ server: expect.stringMatching(`^${name} .*\\d`), context: 512 });
    expect(backend.concurrency).toBe(concurrency);
  });

  test("streams a reply that uses earlier turns", async () => {
    const first = await backend.generate(ask("My name is Ada."));
    const chat = [user("My name is Ada."), assistant(first.text), user("What is my name?")];
    const pieces: string[] = [];
    const reply = await backend.generate(ask(chat, { maxTokens: 200 }), {
      onText: (piece) => pieces.push(piece),
    });
    expect(reply).toMatchObject({ text: expect.stringContaining("Ada"), cut: false });
    expect(pieces.length).toBeGreaterThan(1);
    expect(pieces.join("")).toBe(reply.text);
    expect(reply.promptTokens).toBeGreaterThan(first.promptTokens + first.replyTokens);
  });

  test("a seed repeats a sample, and 0 is a seed", async () => {
    const sample = async (seed: number) =>
      (await backend.generate(ask("Invent a story.", { temperature: 1, topK: 0, maxTokens: 12 }, seed))).text;
    // Rounding differs between a cached prompt and a fresh one.
    const other = await sample(1);
    const first = await sample(0);
    expect(await sample(0)).toBe(first);
    expect(other).not.toBe(first);
  });

  test("a reply at its token limit is cut", async () => {
    const reply = await backend.generate(ask("Write a long story.", { maxTokens: 5 }));
    expect(reply).toMatchObject({ cut: true, replyTokens: 5 });
  });

  test("follows a schema", async () => {
    const schema = {
      type: "object",
      properties: { wet: { type: "boolean" } },
      required: ["wet"],
      additionalProperties: false,
    };
    const reply = await backend.generate({ ...ask("Is water wet? Answer in JSON."), schema });
    expect(JSON.parse(reply.text)).toEqual({ wet: expect.any(Boolean) });
  });

  test("a history that is too long fails, though its last turn would fit", async () => {
    const chat = [user("cat dog ".repeat(150)), assistant("cow hen ".repeat(150)), user("Hello.")];
    await expect(backend.generate(ask(chat))).rejects.toMatchObject({
      message: expect.stringContaining("does not fit the context"),
      fatal: false,
    });
  });

  test("a context that fills during the reply fails", async () => {
    const request = ask(`${"cat dog ".repeat(235)}Write a long story.`, { maxTokens: 300 });
    await expect(backend.generate(request)).rejects.toThrow(/does not fit the context.*filled up/);
  });

  test("cancels in the middle of a reply, and serves the next", async () => {
    const controller = new AbortController();
    const options = { signal: controller.signal, onText: () => controller.abort("enough") };
    await expect(backend.generate(ask("Write a long story.", { maxTokens: 400 }), options)).rejects.toBe(
      "enough",
    );
    expect((await backend.generate(ask("What is the capital of France?"))).text).toContain("Paris");
  });

  test.each(["gpt-9", "no such name"])("refuses the unknown model %s", async (model) => {
    await expect(connect(model, server.url)).rejects.toMatchObject({
      message: expect.stringMatching(`has no model "${model}".*smollm2-135m`),
      fix: "choose-model",
      fatal: true,
    });
  });
});
