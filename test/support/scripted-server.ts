// An Ollama whose models are functions: "steady" is always right, and "lost" only in one message or when told not to guess.
import { mockOllama } from "./mock-models";
import { answer, type Handler, stream } from "./mock-server";
import { hasReplied, RIGHT, WRONG } from "./scripted-runs";

export function startScriptedOllama(before: () => Promise<unknown> | void = () => {}) {
  const chat: Handler = async (response, request) => {
    await before();
    const { model, messages } = request.body as never as { model: string; messages: [] };
    const right =
      model.startsWith("steady") ||
      !hasReplied({ messages }) ||
      JSON.stringify(messages).includes("Never invent");
    const promptTokens = Math.ceil(JSON.stringify(messages).length / 4);
    stream([mockOllama.piece(right ? RIGHT : WRONG), mockOllama.end("stop", promptTokens)])(
      response,
      request,
    );
  };
  const models = ["steady", "lost"].map((name) => ({
    name: `${name}:latest`,
    digest: name,
    size: 1e9,
    details: {},
  }));
  const show: Handler = (response, request) =>
    /^(steady|lost)/.test(String(request.body.model))
      ? answer({ capabilities: ["completion"] })(response, request)
      : answer({ error: "model not found" }, 404)(response, request);
  return mockOllama.start(chat, { "/api/tags": answer({ models }), "/api/show": show });
}
