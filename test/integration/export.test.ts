import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { preparePython } from "../../server/backends/embedded/environment";
import { createOllamaModel } from "../../server/backends/ollama-create";
import { user } from "../../server/conversation/messages";
import type { Destinations } from "../../server/protocol";
import { exportModel } from "../../server/training/export/export";
import { checkDisks } from "../../server/training/export/staging";
import { answer, type Handler, inTurn, startMock, stream } from "../support/mock-server";
import { type ModelServer, startOllama } from "../support/ollama";
import { execute } from "../support/programs";
import { scratch } from "../support/scratch";

const root = mkdtempSync(join(tmpdir(), "unlost-fine-tunes-"));
const cache = join(root, "cache");
let python: string;
beforeAll(async () => {
  python = await preparePython();
  await execute(python, ["-B", "test/engine/fine_tunes.py", root], { PYTHONPATH: resolve("server") });
  vi.stubEnv("UNLOST_CACHE", cache);
});
afterAll(() => rmSync(root, { recursive: true, force: true }));

const requestFor = (family: string, to: Destinations, url?: string) => ({
  model: `hf:${family === "smollm2" ? "HuggingFaceTB/SmolLM2-135M-Instruct" : join(root, family, "model")}`,
  adapter: join(root, family, "adapter"),
  to,
  access: { url, python },
});
const readJson = (...path: string[]) => JSON.parse(readFileSync(join(...path), "utf8"));

describe("through a real Ollama", () => {
  let ollama: ModelServer;
  beforeAll(async () => void (ollama = await startOllama("135M", { OLLAMA_MODELS: join(root, "ollama") })));
  afterAll(() => ollama?.stop());

  const post = async (path: string, body: object) =>
    (await fetch(`${ollama.url}/api/${path}`, { method: "POST", body: JSON.stringify(body) })).json();
  const names = async (): Promise<string[]> =>
    (await (await fetch(`${ollama.url}/api/tags`)).json()).models.map(({ name }: { name: string }) => name);

  test.each(["llama", "qwen2", "qwen3", "smollm2"])("%s chats as it does with PEFT", async (family) => {
    const model = `tuned-${family}`;
    const before = await names();
    await exportModel(requestFor(family, { ollama: model }, ollama.url));
    expect((await names()).sort()).toEqual([...before, `${model}:latest`].sort());
    expect(readdirSync(cache)).toEqual([]);
    const { capabilities } = await post("show", { model });
    expect(capabilities.includes("thinking")).toBe(family === "qwen3");

    for (const { messages, think, ...expected } of readJson(root, family, "replies.json")) {
      const options = {
        temperature: 0,
        num_predict: family === "smollm2" ? 16 : 4,
        num_ctx: 1024,
        num_thread: 1,
      };
      const chat = { model, messages, think, options, stream: false, keep_alive: 2 };
      const { _debug_info: debug } = await post("chat", { ...chat, _debug_render_only: true });
      // Ollama adds the start token when it tokenises, as the count below shows.
      expect(debug.rendered_template).toBe(expected.prompt.replace("<|begin|>", ""));
      const reply = await post("chat", { ...chat, logprobs: true });
      expect(reply.prompt_eval_count).toBe(expected.promptTokens);
      expect(reply.message.content.slice(0, expected.text.length)).toBe(expected.text);
      if (family === "smollm2") expect(reply.done_reason).toBe("stop");
      const gaps = expected.logProbabilities.map((value: number, at: number) =>
        Math.abs(reply.logprobs[at].logprob - value),
      );
      expect(gaps).not.toEqual([]);
      expect(Math.max(...gaps)).toBeLessThan(0.05);
    }
  });

  test("writes every output at once, and replaces a model only when told to", async () => {
    const folder = scratch();
    const model = "taken";
    await exportModel(requestFor("llama", { ollama: model }, ollama.url));
    const to = {
      adapter: join(folder, "new", "adapter"),
      merged: join(folder, "merged"),
      gguf: join(folder, "model.gguf"),
      ollama: `${model.toUpperCase()}:latest`,
    };
    const request = requestFor("qwen2", to, ollama.url);
    const family = async () => (await post("show", { model })).details.family;
    await expect(exportModel(request)).rejects.toMatchObject({ fix: "overwrite" });
    expect([readdirSync(folder), await family()]).toEqual([[], "llama"]);

    expect(await exportModel({ ...request, overwrite: true })).toEqual(to);
    expect(await family()).toBe("qwen2");
    expect(readdirSync(folder).sort()).toEqual(["merged", "model.gguf", "new"]);
    expect(readdirSync(to.merged)).toContain("tokenizer.json");
    const weights = (adapter: string) => readFileSync(join(adapter, "adapter_model.safetensors"));
    expect(weights(to.adapter).equals(weights(request.adapter))).toBe(true);
  });
});

describe("before the engine starts", () => {
  const refusal = (to: Destinations, changes = {}, url?: string) =>
    expect(exportModel({ ...requestFor("llama", to), access: { url, python: "none" }, ...changes })).rejects;

  test("refuses paths that exist, overlap or cannot be written, and leaves nothing", async () => {
    const folder = scratch();
    const [mine, out] = [join(folder, "mine"), join(folder, "out")];
    writeFileSync(mine, "mine");
    await refusal({ merged: out, gguf: mine }, { overwrite: true }).toThrow("already exists");
    await refusal({ merged: out, gguf: join(out, "a.gguf") }).toThrow("overlap");
    await refusal({ gguf: join(mine, "a.gguf") }).toThrow("Cannot write in");
    await refusal({ adapter: out }, { adapter: folder }).toThrow("has no adapter_model.safetensors");
    await refusal(
      { adapter: out, gguf: `${out}.gguf` },
      { model: `hf:${join(root, "other", "model")}` },
    ).toThrow("gemma2 architecture");
    await refusal({}).toThrow("Say where to export");
    await expect(checkDisks([[join(out, "a"), 1e18]])).rejects.toThrow("is free. Make room");
    expect([readdirSync(folder), readFileSync(mine, "utf8")]).toEqual([["mine"], "mine"]);
  });

  test("refuses a bad name, and an Ollama that is down", async () => {
    const { url, stop, requests } = await startMock({});
    for (const ollama of ["", "my model", "-a", "a:b:c", "a".repeat(81), "a:cloud"]) {
      await refusal({ ollama }, {}, url).toThrow("cannot name a model");
    }
    expect(requests).toEqual([]);
    stop();
    await refusal({ ollama: "fine" }, {}, url).toMatchObject({ fix: "start-ollama" });
  });

  test("an adapter alone is copied, naming its model, with no download", async () => {
    const adapter = join(scratch(), "adapter");
    await exportModel({ ...requestFor("smollm2", { adapter }), access: { python: "none" } });
    expect(readJson(adapter, "adapter_config.json")).toMatchObject({
      r: 4,
      base_model_name_or_path: "HuggingFaceTB/SmolLM2-135M-Instruct",
    });
  });
});

test("cancelling in the middle of the merge leaves nothing", async () => {
  const folder = scratch();
  const cancel = new AbortController();
  const to = { adapter: join(folder, "a"), merged: join(folder, "b", "c"), gguf: join(folder, "d") };
  const exporting = exportModel(requestFor("llama", to), {
    signal: cancel.signal,
    onProgress: ({ fraction }) => fraction && cancel.abort(),
  });
  await expect(exporting).rejects.toMatchObject({ name: "AbortError" });
  expect([readdirSync(folder), existsSync(to.adapter)]).toEqual([[], false]);
});

describe("when Ollama fails", () => {
  // Of an empty file.
  const blob = "/api/blobs/sha256:e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855";
  const status = (text: string) => `${JSON.stringify({ status: text })}\n`;
  const missing = answer({}, 404);

  async function create(routes: Record<string, Handler>, signal?: AbortSignal) {
    const mock = await startMock({
      [blob]: answer({}),
      "/api/create": stream([status("success")]),
      "/api/chat": answer({ done: true, prompt_eval_count: 9 }),
      "/api/tags": answer({ models: [] }),
      "/api/copy": answer({}),
      "/api/delete": answer({}),
      ...routes,
    });
    const file = join(scratch(), "model.gguf");
    writeFileSync(file, "");
    const format = { template: "", stop: [], probes: [{ messages: [user("Hi")], think: false, tokens: 9 }] };
    const target = { name: "tuned", access: { url: mock.url } };
    const error = await createOllamaModel(target, file, format, { signal }).catch((error) => error);
    const paths = mock.requests.map(({ path }) => path);
    expect(paths).not.toContain("/api/copy");
    expect(mock.requests.at(-1)).toMatchObject({
      path: "/api/delete",
      body: { name: expect.stringMatching(/^unlost-export-/) },
    });
    return error;
  }

  test.each<[string, Record<string, Handler>]>([
    ["no space left", { [blob]: inTurn(missing, answer({ error: "no space left" }, 500)) }],
    ["broke off", { [blob]: inTurn(missing, (response) => response.socket?.destroy()) }],
    ["ended before the model was created", { "/api/create": stream([status("parsing GGUF")]) }],
    ["invalid file magic", { "/api/create": stream(['{"error":"invalid file magic"}\n']) }],
    ["cannot run the exported model", { "/api/chat": answer({ error: "unable to load model" }, 500) }],
    ["as 10 tokens", { "/api/chat": answer({ done: true, prompt_eval_count: 10 }) }],
    ["already has a model", { "/api/tags": answer({ models: [{ name: "tuned:latest", digest: "a" }] }) }],
  ])("the name is not given, and the user reads: %s", async (message, routes) => {
    expect((await create(routes)).message).toContain(message);
  });

  test("cancelling removes the trial model", async () => {
    const cancel = new AbortController();
    expect(await create({ "/api/chat": () => cancel.abort() }, cancel.signal)).toBe(cancel.signal.reason);
  });
});
