// Mock model servers that differ from the real ones only in how they answer a chat.
import { onTestFinished } from "vitest";
import type { Backend, ConnectOptions, GenerateRequest, Sampling } from "../../server/backends/backend";
import { connectOllama } from "../../server/backends/ollama";
import { connectOpenAi } from "../../server/backends/openai";
import { type Message, user } from "../../server/conversation/messages";
import { answer, type Handler, startMock } from "./mock-server";

export const ask = (
  prompt: string | Message[],
  sampling: Partial<Sampling> = {},
  seed = 0,
): GenerateRequest => ({
  messages: typeof prompt === "string" ? [user(prompt)] : prompt,
  sampling: { temperature: 0, topK: 20, topP: 0.95, maxTokens: 24, think: false, ...sampling },
  seed,
});

export async function forThisTest(connecting: Promise<Backend>): Promise<Backend> {
  const backend = await connecting;
  onTestFinished(() => backend.close());
  return backend;
}

function dialect(connect: typeof connectOllama, chatPath: string, routes: Record<string, Handler>) {
  const start = (chat: Handler, more: Record<string, Handler> = {}) =>
    startMock({ ...routes, [chatPath]: chat, ...more });
  const open = async (chat: Handler, options: ConnectOptions = {}, more?: Record<string, Handler>) => {
    const mock = await start(chat, more);
    return { mock, backend: await forThisTest(connect("tiny", { url: mock.url, ...options })) };
  };
  return { connect, start, open };
}

const line = (value: unknown) => `${JSON.stringify(value)}\n`;
export const mockOllama = {
  name: "Ollama",
  ...dialect(connectOllama, "/api/chat", {
    "/api/version": answer({ version: "0.40.0" }),
    "/api/tags": answer({ models: [{ name: "tiny:latest", digest: "abc" }] }),
    "/api/show": answer({
      capabilities: ["completion"],
      model_info: { "general.architecture": "qwen3", "qwen3.context_length": 262144 },
    }),
  }),
  frame: line,
  piece: (content: string, more = {}) => line({ message: { content, ...more }, done: false }),
  end: (reason = "stop", prompt = 9, reply = 2) =>
    line({ done: true, done_reason: reason, prompt_eval_count: prompt, eval_count: reply }),
};

const event = (value: unknown) => `data: ${JSON.stringify(value)}\n\n`;
export const mockOpenAi = {
  name: "OpenAI-compatible",
  ...dialect(connectOpenAi, "/v1/chat/completions", { "/v1/models": answer({ data: [{ id: "tiny" }] }) }),
  frame: event,
  piece: (content: string, more = {}) => event({ choices: [{ delta: { content, ...more } }] }),
  end: (reason = "stop", prompt = 9, reply = 2) =>
    event({ choices: [{ delta: {}, finish_reason: reason }] }) +
    event({ choices: [], usage: { prompt_tokens: prompt, completion_tokens: reply } }) +
    "data: [DONE]\n\n",
};
