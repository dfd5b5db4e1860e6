// A stand-in for vLLM, as a process of its own: it batches some requests, queues the rest, and writes each token apart.
import { createServer, type ServerResponse } from "node:http";
import { json } from "node:stream/consumers";

const [slots, tokensPerSecond] = process.argv.slice(2).map(Number);
const requests: { response: ServerResponse; length: number; written: number }[] = [];
const counts = { tokens: 0, steps: 0, inFlight: 0 };

const event = (fields: object) =>
  `data: ${JSON.stringify({ id: `chatcmpl-${"0".repeat(32)}`, object: "chat.completion.chunk", created: 1, model: "mock", ...fields })}\n\n`;
const choice = (content: string, end: string | null) =>
  event({ choices: [{ index: 0, delta: { content }, logprobs: null, finish_reason: end, token_ids: null }] });
const token = choice(" word", null);

setInterval(() => {
  counts.steps++;
  counts.inFlight += requests.length;
  for (const request of requests.slice(0, slots)) {
    const { response, length } = request;
    counts.tokens++;
    response.write(token);
    if (++request.written < length) continue;
    const usage = event({ choices: [], usage: { completion_tokens: length } });
    response.end(`${choice("", "stop")}${usage}data: [DONE]\n\n`);
    requests.splice(requests.indexOf(request), 1);
  }
}, 1000 / tokensPerSecond);

const server = createServer(async (incoming, response) => {
  if (incoming.method === "GET") {
    const models = { data: [{ id: "mock", owned_by: "vllm" }], version: "mock" };
    return void response.setHeader("content-type", "application/json").end(JSON.stringify(models));
  }
  const { seed, max_tokens: most } = (await json(incoming)) as Record<string, number>;
  response.writeHead(200, { "content-type": "text/event-stream" });
  requests.push({ response, length: Math.min(most, 20 + (seed % 80)), written: 0 });
});
server.listen({ port: 0, host: "127.0.0.1", backlog: 1024 }, () => process.send?.(server.address()));
process.on("message", () => process.send?.(counts));
process.on("disconnect", () => process.exit());
