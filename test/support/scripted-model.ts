import type { Backend, GenerateRequest } from "../../server/backends/backend";

/** A model that replies with what `say` returns, and keeps its requests. */
export function scriptedModel(say: (request: GenerateRequest) => string | Promise<string>, concurrency = 3) {
  const requests: GenerateRequest[] = [];
  const backend: Backend = {
    info: { digest: "1", server: "scripted", context: null },
    concurrency,
    close() {},
    async generate(request, options) {
      options?.signal?.throwIfAborted();
      requests.push(request);
      const promptTokens = 10 * request.messages.length;
      return { text: await say(request), cut: false, promptTokens, replyTokens: 5 };
    },
  };
  return { ...backend, requests };
}
