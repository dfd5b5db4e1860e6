import { afterAll, afterEach, beforeAll, describe, expect, test, vi } from "vitest";
import { plainUrl } from "../../server/backends/endpoint";
import { connectOllama, listOllamaModels, ollamaUrl } from "../../server/backends/ollama";
import { connectOpenAi } from "../../server/backends/openai";
import { assistant, user } from "../../server/conversation/messages";
import { ask, forThisTest, mockOllama } from "../support/mock-models";
import { answer, type Handler, stream } from "../support/mock-server";
import { type ModelServer, startOllama } from "../support/ollama";

afterEach(() => void vi.unstubAllEnvs());

test.each([
  [undefined, "http://127.0.0.1:11434"],
  ["0.0.0.0", "http://127.0.0.1:11434"],
  [' "0.0.0.0:8080" ', "http://127.0.0.1:8080"],
  [":8080", "http://127.0.0.1:8080"],
  ["::", "http://[::1]:11434"],
  ["::1", "http://[::1]:11434"],
  ["[::]:8080", "http://[::1]:8080"],
  ["gpu", "http://gpu:11434"],
  ["gpu:80", "http://gpu"],
  ["https://gpu/ollama/", "https://gpu/ollama"],
  ["http://gpu:11434/v1", "http://gpu:11434"],
])("the address %s means %s", (address, url) => expect(plainUrl(ollamaUrl(address))).toBe(url));

describe("a real Ollama", () => {
  let server: ModelServer;
  beforeAll(async () => void (server = await startOllama("135M", { OLLAMA_CONTEXT_LENGTH: "512" })));
  afterAll(() => server?.stop());
  const connect = () => forThisTest(connectOllama("smollm2-135m", { url: server.url }));

  test("is found through OLLAMA_HOST, and gives the model's digest and limit", async () => {
    vi.stubEnv("OLLAMA_HOST", server.url.replace("http://127.0.0.1", "0.0.0.0"));
    const { info } = await forThisTest(connectOllama("smollm2-135m:latest", {}));
    expect(info).toMatchObject({ digest: expect.stringMatching(/^[0-9a-f]{64}$/), context: 8192 });
  });

  test("a model that repeats itself gives a cut reply", async () => {
    const chat = [user("Repeat"), assistant("a ".repeat(100).trim())];
    const reply = await (await connect()).generate(ask(chat, { maxTokens: 100 }));
    expect(reply).toMatchObject({ text: expect.stringMatching(/^( ?a){30,40}$/), cut: true });
  });

  test("thinking on a model that cannot stops the run", async () => {
    await expect((await connect()).generate(ask("Hi", { think: true }))).rejects.toMatchObject({
      message: expect.stringContaining("Turn thinking off"),
      fatal: true,
    });
  });

  test("its /v1 drops old turns silently, and the OpenAI-compatible backend notices", async () => {
    const backend = await forThisTest(connectOpenAi("smollm2-135m", { url: server.url }));
    const first = [user("1, 2, 3; ".repeat(40))];
    expect((await backend.generate(ask(first, { maxTokens: 2 }))).promptTokens).toBeGreaterThan(300);
    const second = [...first, assistant("4, 5, 6; ".repeat(20)), user("Go on.")];
    await expect(backend.generate(ask(second, { maxTokens: 2 }))).rejects.toThrow("dropped the rest");
  });
});

describe("a mock Ollama", () => {
  const { open, start, piece, end } = mockOllama;
  const hello = stream([piece("Hello"), end()]);

  test("gets every setting and no key", async () => {
    const { backend, mock } = await open(hello, { apiKey: "sk-secret" });
    await backend.generate(ask("Hi"));
    expect(mock.chats()[0].body).toEqual({
      model: "tiny",
      messages: [user("Hi")],
      stream: true,
      think: false,
      truncate: false,
      shift: false,
      options: {
        num_ctx: 16384,
        num_predict: 24,
        seed: 0,
        temperature: 0,
        top_k: 20,
        top_p: 0.95,
        min_p: 0,
        repeat_penalty: 1,
        presence_penalty: 0,
        frequency_penalty: 0,
      },
    });
    expect(JSON.stringify(mock.requests)).not.toContain("sk-secret");
  });

  test("thinking stays apart, and tool calls become lines", async () => {
    const call = { function: { index: 0, name: "add", arguments: { a: 1 } } };
    const { backend } = await open(
      stream([piece("", { thinking: "Hm." }), piece("Sure."), piece("", { tool_calls: [call] }), end()]),
    );
    expect(await backend.generate(ask("Hi"))).toMatchObject({
      text: 'Sure.\n{"name":"add","arguments":{"a":1}}',
      reasoning: "Hm.",
    });
  });

  test("a dropped connection is not taken for the repeat guard", async () => {
    const { backend } = await open(stream(Array(31).fill(piece("a")), "drop"));
    await expect(backend.generate(ask("Hi"))).rejects.toThrow("connection was lost");
  });

  test("a stream that ends within a line is tried again", async () => {
    const { backend, mock } = await open(stream([piece("a"), piece("b").slice(0, 9)]));
    await expect(backend.generate(ask("Hi"))).rejects.toThrow("ended before the reply");
    expect(mock.chats()).toHaveLength(3);
  });

  test("cloud models are marked, and embedding models left out", async () => {
    const remote_host = "https://cloud.example";
    const models = [
      { name: "tiny:latest", digest: "1", details: { parameter_size: "1B", quantization_level: "Q8_0" } },
      { name: "big:cloud", digest: "2", remote_host },
      { name: "embed:latest", digest: "3" },
    ];
    const show: Handler = (response, request) =>
      answer({ capabilities: [/embed/.test(`${request.body.model}`) ? "embedding" : "completion"] })(
        response,
        request,
      );
    const { url } = await start(hello, { "/api/tags": answer({ models }), "/api/show": show });
    expect(await listOllamaModels({ url })).toEqual([
      { model: "ollama:tiny", detail: "1B, Q8_0" },
      { model: "ollama:big:cloud", detail: `cloud: prompts go to ${remote_host}` },
    ]);
    expect((await forThisTest(connectOllama("big:cloud", { url }))).info.remoteHost).toBe(remote_host);
    await expect(connectOllama("embed", { url })).rejects.toThrow("cannot chat");
  });
});
