import fc from "fast-check";
import { expect, test } from "vitest";
import { suggestSources } from "../../server/training/sources";
import { answer, startMock } from "../support/mock-server";

async function suggest(model: string, general?: Record<string, unknown>) {
  const facts = Object.entries(general ?? {}).map(([key, value]) => [`general.${key}`, value]);
  const mock = await startMock({ "/api/show": answer({ model_info: Object.fromEntries(facts) }) });
  if (!general) mock.stop();
  return suggestSources(model, { url: mock.url });
}
const repos = async (...args: Parameters<typeof suggest>) =>
  (await suggest(...args)).map(({ model }) => model.replace(/^hf:/, ""));

test.each([
  ["ollama:llama3.2", "meta-llama/Llama-3.2-3B-Instruct"],
  ["ollama:llama3.2:1b-instruct-q4_K_M", "meta-llama/Llama-3.2-1B-Instruct"],
  ["ollama:llama3:latest", "meta-llama/Meta-Llama-3-8B-Instruct"],
  ["ollama:qwen2.5:0.5b", "Qwen/Qwen2.5-0.5B-Instruct"],
  ["ollama:qwen2.5-coder:14b", "Qwen/Qwen2.5-Coder-14B-Instruct"],
  ["ollama:qwen3:4b-instruct", "Qwen/Qwen3-4B-Instruct-2507"],
  ["ollama:gemma3:270m", "google/gemma-3-270m-it"],
  ["ollama:mistral:7b-instruct-v0.2-q8_0", "mistralai/Mistral-7B-Instruct-v0.2"],
  ["ollama:phi3:medium-4k", "microsoft/Phi-3-medium-4k-instruct"],
  ["ollama:phi4-mini", "microsoft/Phi-4-mini-instruct"],
  ["ollama:smollm2-135m", "HuggingFaceTB/SmolLM2-135M-Instruct"],
  ["ollama:hf.co/bartowski/Meta-Llama-3.1-8B-Instruct-GGUF:Q4_K_M", "meta-llama/Llama-3.1-8B-Instruct"],
  ["ollama:hf.co/bartowski/acme_Helper-7B-GGUF", "acme/Helper-7B"],
  ["ollama:hf.co/unsloth/Qwen3-8B-GGUF:Q8_0", "Qwen/Qwen3-8B"],
  ["ollama:hf.co/acme/Qwen2.5-7B-Legal-GGUF", "acme/Qwen2.5-7B-Legal"],
  ["openai:Qwen/Qwen2.5-7B-Instruct-GPTQ-Int4", "Qwen/Qwen2.5-7B-Instruct"],
  ["openai:acme/helper", "acme/helper"],
  ["openai:/models/gemma-2-9b-it-Q4_K_M.gguf", "google/gemma-2-9b-it"],
])("with Ollama down, %s is first taken for %s", async (model, repo) => {
  expect((await repos(model))[0]).toBe(repo);
});

test.each([
  "ollama:dolphin-llama3:8b",
  "ollama:llama3.2-vision:11b",
  "ollama:llama3.2:9b",
  "ollama:acme/helper",
  "ollama:hf.co/TheBloke/Helper-7B-GGUF",
  "openai:gpt-4o",
  "hf:Qwen/Qwen3-8B",
])("%s has no suggestion", async (model) => {
  expect(await repos(model)).toEqual([]);
});

test("metadata finds a renamed model, ahead of the pretrained parent that it names", async () => {
  const general = {
    basename: "Qwen2.5",
    size_label: "3B",
    finetune: "Instruct",
    "base_model.0.repo_url": "https://huggingface.co/Qwen/Qwen2.5-3B",
    "base_model.1.repo_url": "https://example.com/acme/other",
  };
  expect(await repos("ollama:support-bot", general)).toEqual(["Qwen/Qwen2.5-3B-Instruct", "Qwen/Qwen2.5-3B"]);
});

test("metadata outranks the size that a bare name stands for, and repeats nothing", async () => {
  const general = { basename: "Llama-3.2", size_label: "1B", finetune: "Instruct" };
  expect((await repos("ollama:llama3.2", general))[0]).toBe("meta-llama/Llama-3.2-1B-Instruct");
  expect(await repos("ollama:llama3.2:1b", general)).toEqual(["meta-llama/Llama-3.2-1B-Instruct"]);
});

test("says which are gated", async () => {
  expect((await suggest("ollama:gemma2"))[0].detail).toContain("gated");
  expect((await suggest("ollama:qwen3"))[0].detail).toBe("from its name");
});

test("any name gives well-formed repositories, and an openai: model's server is not asked", async () => {
  const mock = await startMock({});
  const part = fc.constantFrom("hf.co/", "bartowski/", "qwen3", "8b", ":", "-", "_", "/", "-GGUF", " ", "é");
  const wellFormed = fc.asyncProperty(fc.array(part, { minLength: 1 }), async (parts) => {
    for (const { model } of await suggestSources(`openai:${parts.join("")}`, { url: mock.url })) {
      expect(model).toMatch(/^hf:[\w.-]+\/[\w.-]+$/);
    }
  });
  await fc.assert(wellFormed, { seed: 1, numRuns: 500 });
  expect(mock.requests).toEqual([]);
});
