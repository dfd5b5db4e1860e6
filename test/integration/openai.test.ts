import { afterEach, expect, test, vi } from "vitest";
import { plainUrl } from "../../server/backends/endpoint";
import { connectOpenAi } from "../../server/backends/openai";
import { openAiUrl } from "../../server/backends/openai-server";
import { assistant, user } from "../../server/conversation/messages";
import { ask, mockOpenAi } from "../support/mock-models";
import { answer, type Handler, inTurn, stream } from "../support/mock-server";

const { open, start, piece, end, frame } = mockOpenAi;
const hello = stream([piece("Hello"), end()]);
const refuse = (message: string, status = 400) => answer({ error: { message } }, status);

afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

test.each([
  ["http://gpu:8000", "http://gpu:8000/v1"],
  ["http://gpu:8000/", "http://gpu:8000/v1"],
  ["http://gpu:8000/v1/", "http://gpu:8000/v1"],
  [" http://gpu:8000/v1/chat/completions ", "http://gpu:8000/v1"],
  ["gpu:8000", "http://gpu:8000/v1"],
  ["api.example.com", "https://api.example.com/v1"],
  ["https://example.com/llm", "https://example.com/llm/v1"],
  ["https://example.com/llm/chat/completions", "https://example.com/llm"],
  ["https://example.com/v1beta/openai/", "https://example.com/v1beta/openai"],
])("the address %s means %s", (address, url) => expect(plainUrl(openAiUrl(address))).toBe(url));

test("nothing comes from the SDK's environment variables", async () => {
  const elsewhere = await start(hello);
  vi.stubEnv("OPENAI_BASE_URL", `${elsewhere.url}/v1`);
  vi.stubEnv("OPENAI_API_KEY", "from-env");
  vi.stubEnv("OPENAI_ORG_ID", "from-env");
  vi.stubEnv("OPENAI_CUSTOM_HEADERS", "X-Key: from-env");
  await expect(connectOpenAi("tiny", {})).rejects.toMatchObject({ fix: "set-url", fatal: true });
  const { backend, mock } = await open(hello);
  await backend.generate(ask("Hi"));
  expect(JSON.stringify(mock.requests)).not.toMatch(/from-env|authorization/);
  expect(elsewhere.requests).toEqual([]);
});

test("a bad key stops the run and is not repeated", async () => {
  const { backend, mock } = await open(refuse("Incorrect API key: sk-a+b.", 401), { apiKey: "sk-a+b\n" });
  await expect(backend.generate(ask("Hi"))).rejects.toMatchObject({
    message: expect.stringContaining("(Incorrect API key: ***)"),
    fix: "set-key",
    fatal: true,
  });
  expect(mock.chats()).toMatchObject([{ headers: { authorization: "Bearer sk-a+b" } }]);
  await expect(connectOpenAi("tiny", { url: mock.url, apiKey: "sk-…" })).rejects.toMatchObject({
    fix: "set-key",
  });
});

test("sends every sampling value", async () => {
  const { backend, mock } = await open(hello);
  await backend.generate(ask("Hi", { topK: 0 }));
  expect(mock.chats()[0].body).toEqual({
    model: "tiny",
    messages: [user("Hi")],
    stream: true,
    stream_options: { include_usage: true },
    chat_template_kwargs: { enable_thinking: false },
    max_tokens: 24,
    seed: 0,
    temperature: 0,
    top_k: -1,
    top_p: 0.95,
    min_p: 0,
    presence_penalty: 0,
    frequency_penalty: 0,
    repetition_penalty: 1,
    repeat_penalty: 1,
  });
});

test("learns which fields a hosted API refuses, and says what it samples without", async () => {
  const warn = vi.spyOn(console, "warn").mockReturnValue();
  const unknown = ["top_k", "min_p", "repetition_penalty", "repeat_penalty", "chat_template_kwargs"];
  const hosted: Handler = (response, request) => {
    const field = unknown.find((name) => name in request.body);
    const limit = "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.";
    const complaint = field ? `Unknown parameter: '${field}'.` : "max_tokens" in request.body && limit;
    (complaint ? refuse(complaint) : hello)(response, request);
  };
  const { backend, mock } = await open(hosted);
  await Promise.all([backend.generate(ask("Hi")), backend.generate(ask("Hi"))]);
  const before = mock.chats().length;
  expect((await backend.generate(ask("Hi"))).text).toBe("Hello");
  expect(mock.chats().slice(before)).toMatchObject([
    { body: { max_completion_tokens: 24, top_p: 0.95, seed: 0 } },
  ]);
  expect(warn.mock.calls).toEqual([[expect.stringContaining("top_k")]]);
});

test("never gives up the temperature or the token limit", async () => {
  const cold = await open(refuse("Unsupported value: 'temperature' does not support 0 with this model."));
  await expect(cold.backend.generate(ask("Hi"))).rejects.toMatchObject({
    message: expect.stringContaining("Set it to 1"),
    fatal: true,
  });
  const short = await open(refuse("max_tokens must be at most 16"));
  await expect(short.backend.generate(ask("Hi"))).rejects.toThrow("at most 16");
  expect(short.mock.chats()).toHaveLength(1);
});

test.each(["reasoning", "reasoning_content"])("%s stays apart from the text", async (field) => {
  const { backend } = await open(stream([": ping\n\n", piece("", { [field]: "Hm." }), piece("Yes."), end()]));
  expect(await backend.generate(ask("Hi"))).toMatchObject({ text: "Yes.", reasoning: "Hm." });
});

test("tool calls are put together from their pieces", async () => {
  const part = (index: number, call: object) => piece("", { tool_calls: [{ index, function: call }] });
  const { backend } = await open(
    stream([
      part(0, { name: "add", arguments: '{"a"' }),
      part(1, { name: "broken", arguments: "{" }),
      part(0, { arguments: ":1}" }),
      end("tool_calls"),
    ]),
  );
  expect((await backend.generate(ask("Hi"))).text).toBe(
    '{"name":"add","arguments":{"a":1}}\n{"name":"broken","arguments":"{"}',
  );
});

test("counts are estimated where the server gives none", async () => {
  const last = frame({ choices: [{ finish_reason: "length" }] });
  const { backend } = await open(stream([piece("a"), piece("b"), last]));
  expect(await backend.generate(ask("12345678"))).toEqual({
    text: "ab",
    cut: true,
    promptTokens: 2,
    replyTokens: 2,
  });
});

test("a filtered reply is no reply", async () => {
  const { backend } = await open(stream([piece("Hel"), end("content_filter")]));
  await expect(backend.generate(ask("Hi"))).rejects.toThrow("content filter");
});

test("notices a prompt that lost its middle, and a context that slid", async () => {
  const counted = (tokens: number) => stream([piece("Hello"), end("stop", tokens)]);
  const { backend } = await open(inTurn(counted(500), counted(900), counted(850), counted(999)), {
    context: 1000,
  });
  await expect(backend.generate(ask("word ".repeat(600)))).rejects.toThrow("only 500 tokens");
  const first = [user("word ".repeat(300))];
  await backend.generate(ask(first));
  await expect(backend.generate(ask([...first, assistant("Hello"), user("More")]))).rejects.toThrow(
    "only 850",
  );
  await expect(backend.generate(ask("Hi"))).rejects.toThrow("the limit is 1000");
});

test.each([
  [{ owned_by: "vllm", max_model_len: 4096 }, "vLLM 1.2", 4096, 32],
  [{ owned_by: "sglang", max_model_len: 2048 }, "SGLang 3.4", 2048, 32],
  [{ owned_by: "organization_owner" }, "LM Studio", 1024, 1],
  [{ owned_by: "acme", context_length: null }, "OpenAI-compatible", null, 4],
])("knows a server by its list of models: %j", async (model, server, context, concurrency) => {
  const pages = {
    "/v1/models": answer({ data: [{ id: "tiny", ...model }] }),
    "/version": answer({ version: "1.2" }),
    "/get_server_info": answer({ version: "3.4" }),
    "/api/v0/models/tiny": answer({ loaded_context_length: 1024 }),
  };
  const { backend } = await open(hello, {}, pages);
  expect(backend).toMatchObject({ info: { server, context, digest: null }, concurrency });
});

test("llama-server's own samplers are switched off", async () => {
  const models = answer({ data: [{ id: "tiny", owned_by: "llamacpp" }] });
  const { backend, mock } = await open(hello, {}, { "/v1/models": models });
  await backend.generate(ask("Hi"));
  expect(mock.chats()[0].body).toMatchObject({ typical_p: 1, xtc_probability: 0, mirostat: 0 });
});

test("works without a list of models, and waits for one that is loading", async () => {
  const loading = answer({ error: { message: "Loading model" } }, 503);
  const { backend } = await open(hello, {}, { "/v1/models": inTurn(loading, answer({}, 404)) });
  expect((await backend.generate(ask("Hi"))).text).toBe("Hello");
});
