// Ollama's own API. Unlike its /v1, it can be told never to shorten a prompt.
import { isIPv6 } from "node:net";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { type ChatRequest, Ollama, type Options } from "ollama/browser";
import { z } from "zod";
import { Failure } from "../failure";
import type { Access, Backend, ConnectOptions, GenerateRequest, ModelChoice, Reply } from "./backend";
import { Draft } from "./draft";
import { Endpoint, type Exchange, parseUrl, plainUrl } from "./endpoint";
import { interrupted, nonsense, Refusal, unknownModel } from "./faults";

const DEFAULT_PORT = "11434";
/** Ollama reserves memory for the whole context, and a model's own limit can be far more than a laptop has. */
const DEFAULT_CONTEXT = 16_384;
/** After this many equal pieces Ollama ends the stream without a word. */
const REPEAT_GUARD = 30;

const tagsSchema = z.object({
  models: z.array(
    z.object({
      name: z.string(),
      digest: z.string(),
      remote_host: z.string().optional(),
      details: z.object({ parameter_size: z.string(), quantization_level: z.string() }).partial().optional(),
    }),
  ),
});

const showSchema = z.object({
  capabilities: z.array(z.string()).nullish(),
  model_info: z.record(z.string(), z.unknown()).nullish(),
  remote_host: z.string().optional(),
});
type Show = z.infer<typeof showSchema>;

const frameSchema = z.object({
  message: z
    .object({
      content: z.string(),
      thinking: z.string().optional(),
      tool_calls: z
        .array(z.object({ function: z.object({ name: z.string(), arguments: z.unknown() }) }))
        .nullish(),
    })
    .optional(),
  done: z.boolean(),
  done_reason: z.string().optional(),
  prompt_eval_count: z.number().optional(),
  eval_count: z.number().optional(),
});
const faultSchema = z.object({ error: z.string().optional() });

/** Nothing if the line is not JSON. */
function frameOf(line: string): z.infer<typeof frameSchema> | undefined {
  let json: unknown;
  try {
    json = JSON.parse(line);
  } catch {
    return undefined;
  }
  const { error } = faultSchema.parse(json);
  if (error !== undefined) throw new Error(error);
  return frameSchema.parse(json);
}

/** Reads an address as Ollama reads OLLAMA_HOST, which often says where to listen rather than where to call. */
export function ollamaUrl(address: string | undefined): URL {
  const text = (address ?? "").trim().replace(/^["']|["']$/g, "");
  const host = isIPv6(text) ? `[${text}]` : text.replace(/^(?=:|$)/, "127.0.0.1");
  const hasScheme = host.includes("://");
  const url = parseUrl(hasScheme ? host : `http://${host}`);
  if (!hasScheme && !/:\d+(\/|$)/.test(host)) url.port = DEFAULT_PORT;
  if (url.hostname === "0.0.0.0") url.hostname = "127.0.0.1";
  if (url.hostname === "[::]") url.hostname = "[::1]";
  url.pathname = url.pathname.replace(/\/(v1|api)\/?$/, "");
  return url;
}

export class Server {
  readonly url: URL;
  readonly endpoint: Endpoint;
  readonly host: string;

  constructor(
    access: Access,
    private readonly signal?: AbortSignal,
  ) {
    this.url = ollamaUrl(access.url?.trim() ? access.url : process.env.OLLAMA_HOST);
    this.host = plainUrl(this.url);
    this.endpoint = new Endpoint(this.url, {
      name: `Ollama at ${this.host}`,
      whenDown: {
        remedy: "Start it with `ollama serve`, install it from https://ollama.com, or correct the URL",
        fix: "start-ollama",
      },
      whenDenied: {
        remedy: "For a cloud model run `ollama signin`; otherwise check the URL",
        fix: "set-url",
      },
      whenFull: "Raise the context",
    });
  }

  /** A client for each request, since the package can only abort all of a client's requests together. */
  client = (fetch: Exchange["fetch"]) => new Ollama({ host: this.host, fetch });

  private ask<T>(schema: z.ZodType<T>, question: (client: Ollama) => Promise<unknown>): Promise<T> {
    return this.endpoint.lookUp(schema, ({ fetch }) => question(this.client(fetch)), this.signal);
  }

  version = async () =>
    (await this.ask(z.object({ version: z.string() }), (client) => client.version())).version;
  models = async () => (await this.ask(tagsSchema, (client) => client.list())).models;
  show = (model: string) => this.ask(showSchema, (client) => client.show({ model }));
}

const canChat = ({ capabilities }: Show) => capabilities?.includes("completion") ?? true;
export const shortName = (name: string) => name.replace(/:latest$/, "");

function contextOf({ model_info: facts }: Show, wanted = DEFAULT_CONTEXT): number {
  const limit = facts?.[`${String(facts["general.architecture"])}.context_length`];
  return typeof limit === "number" ? Math.min(limit, wanted) : wanted;
}

export async function listOllamaModels(access: Access): Promise<ModelChoice[]> {
  const server = new Server(access);
  try {
    const choices = (await server.models()).map(async ({ name, details, remote_host: remoteHost }) => {
      // One damaged model should not hide the others.
      if (!(await server.show(name).then(canChat, () => true))) return [];
      const facts = [
        details?.parameter_size,
        details?.quantization_level,
        remoteHost && `cloud: prompts go to ${remoteHost}`,
      ];
      return [{ model: `ollama:${shortName(name)}`, detail: facts.filter(Boolean).join(", ") }];
    });
    return (await Promise.all(choices)).flat();
  } finally {
    server.endpoint.close();
  }
}

export async function connectOllama(name: string, options: ConnectOptions): Promise<Backend> {
  const server = new Server(options, options.signal);
  const { endpoint } = server;
  try {
    const [version, models] = await Promise.all([server.version(), server.models()]);
    const show = await server.show(name).catch((error: unknown) => {
      if (!(error instanceof Refusal && [400, 404].includes(error.status))) throw error;
      const known = models.map((model) => shortName(model.name));
      throw unknownModel(endpoint.place, name, known, `Run \`ollama pull ${name}\`, or choose another model`);
    });
    if (!canChat(show)) {
      throw new Failure(`"${name}" in ${endpoint.place.name} cannot chat. Choose a chat model.`, {
        fix: "choose-model",
        fatal: true,
      });
    }
    const listed = models.find(
      (model) => shortName(model.name).toLowerCase() === shortName(name).toLowerCase(),
    );
    const remoteHost = show.remote_host ?? listed?.remote_host;
    const context = contextOf(show, options.context);
    return {
      info: {
        digest: listed?.digest ?? null,
        server: `Ollama ${version}`,
        context,
        ...(remoteHost && { remoteHost }),
      },
      // Ollama has one cache slot by default, and conversations that take turns would evict each other.
      concurrency: 1,
      generate: (request, callOptions) =>
        endpoint.generate(
          (exchange) => chat(server, chatBody(name, context, request), request, exchange),
          callOptions,
        ),
      close: () => endpoint.close(),
    };
  } catch (error) {
    endpoint.close();
    throw error;
  }
}

type ChatBody = ChatRequest & {
  stream: true;
  truncate: false;
  shift: false;
  options: Partial<Options> & { min_p: number };
};

/** Whatever is left out here comes from the Modelfile. typical_p is left out because Ollama 0.34 refuses it. */
const chatBody = (model: string, context: number, { sampling, ...request }: GenerateRequest): ChatBody => ({
  model,
  messages: request.messages,
  tools: request.tools,
  format: request.schema,
  think: sampling.think,
  stream: true,
  truncate: false,
  shift: false,
  options: {
    num_ctx: context,
    num_predict: sampling.maxTokens,
    seed: request.seed,
    temperature: sampling.temperature,
    top_k: sampling.topK,
    top_p: sampling.topP,
    min_p: 0,
    repeat_penalty: 1,
    presence_penalty: 0,
    frequency_penalty: 0,
  },
});

async function chat(
  server: Server,
  body: ChatBody,
  request: GenerateRequest,
  exchange: Exchange,
): Promise<Reply> {
  const { place } = server.endpoint;
  const draft = new Draft(request, place, exchange.advance);
  const response = await exchange.fetch(`${server.host}/api/chat`, {
    method: "POST",
    body: JSON.stringify(body),
  });
  // Not through the package, which skips a line that is not JSON and so would leave a hole in the reply.
  const input = Readable.from(response.body ?? []);
  const lines = createInterface({ input });
  // The loop gets any error while it lasts, and a request that is aborted after it must not end the process.
  for (const source of [input, lines]) source.on("error", () => undefined);

  let last = "";
  let repeats = 0;
  let torn = false;
  for await (const line of lines) {
    if (torn) throw nonsense(place);
    const frame = frameOf(line);
    torn = !frame;
    if (!frame) continue;
    const { content = "", thinking = "", tool_calls: calls } = frame.message ?? {};
    draft.add(content, thinking);
    draft.calls.push(...(calls ?? []).map((call) => call.function));
    if (frame.done) {
      const end = frame.done_reason ?? "stop";
      if (end !== "stop" && end !== "length") throw interrupted(place, "the model did not finish");
      return draft.finish(end, { prompt: frame.prompt_eval_count, reply: frame.eval_count });
    }
    const piece = (thinking + content).trim();
    repeats = piece === last ? repeats + 1 : 1;
    last = piece;
  }
  if (draft.pieces === 0) throw nonsense(place);
  if (torn || repeats < REPEAT_GUARD) throw interrupted(place, "the stream ended before the reply did");
  return draft.finish("loop", {});
}
