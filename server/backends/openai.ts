// Chat completions as vLLM, SGLang, llama-server, LM Studio and hosted APIs speak them.
import type { ChatCompletionCreateParamsStreaming } from "openai/resources/chat/completions";
import { z } from "zod";
import { Failure } from "../failure";
import { fingerprint } from "../random";
import type {
  Access,
  Backend,
  CallOptions,
  ConnectOptions,
  GenerateRequest,
  ModelChoice,
  ModelInfo,
  Reply,
} from "./backend";
import { Draft } from "./draft";
import type { Exchange } from "./endpoint";
import { interrupted, nonsense, overflow, Refusal, unknownModel } from "./faults";
import { listedContext, OpenAiServer, type Traits } from "./openai-server";
import { PromptWatch } from "./prompt-watch";
import { scoreOnVllm } from "./vllm-scores";

const NATURAL_ENDS = ["stop", "tool_calls", "function_call", "eos", "eos_token", "stop_sequence"];
const REFUSED_FIELD =
  /unknown|unrecogni[sz]ed|unsupported|unexpected|not (support|permit|allow)|extra|must be/i;

const text = z.string().nullish();
const count = z.number().nullish();
const chunkSchema = z.object({
  choices: z.array(
    z.object({
      finish_reason: text,
      delta: z
        .object({
          content: text,
          refusal: text,
          reasoning: text,
          reasoning_content: text,
          tool_calls: z
            .array(z.object({ index: count, function: z.object({ name: text, arguments: text }).nullish() }))
            .nullish(),
        })
        .nullish(),
    }),
  ),
  usage: z.object({ prompt_tokens: count, completion_tokens: count }).nullish(),
});

export async function listOpenAiModels(access: Access): Promise<ModelChoice[]> {
  const server = new OpenAiServer(access);
  try {
    return (await server.models()).map((model) => {
      const context = listedContext(model);
      return {
        model: `openai:${model.id}`,
        detail: context ? `${context} tokens of context` : model.owned_by,
      };
    });
  } finally {
    server.endpoint.close();
  }
}

export async function connectOpenAi(name: string, options: ConnectOptions): Promise<Backend> {
  const server = new OpenAiServer(options, options.signal);
  try {
    const models = await server.modelsIfListed();
    const spellings = [name, `models/${name}`, `${name}:latest`];
    const model = models?.find(({ id, aliases }) => spellings.includes(id) || aliases.includes(name));
    // llama-server answers to any name, and the run would record the wrong model.
    if (models && !model) {
      const known = models.map(({ id }) => id);
      throw unknownModel(server.endpoint.place, name, known, "Choose a model that it serves");
    }
    const traits = await server.traits(model);
    const context = Math.min(traits.context ?? Infinity, options.context ?? Infinity);
    const info = {
      digest: null,
      address: fingerprint(server.endpoint.place.name).slice(0, 8),
      server: traits.server,
      context: context === Infinity ? null : context,
    };
    return new OpenAiBackend(server, name, info, traits);
  } catch (error) {
    server.endpoint.close();
    throw error;
  }
}

/** Left unset, these come from the server or the model's files. Hosted APIs refuse some of them. */
const optionalFields = ({ sampling, seed, schema }: GenerateRequest): Record<string, unknown> => ({
  max_tokens: sampling.maxTokens,
  temperature: sampling.temperature,
  top_p: sampling.topP,
  top_k: sampling.topK || -1,
  min_p: 0,
  presence_penalty: 0,
  frequency_penalty: 0,
  repetition_penalty: 1,
  repeat_penalty: 1,
  seed,
  chat_template_kwargs: { enable_thinking: sampling.think },
  stream_options: { include_usage: true },
  ...(schema && { response_format: { type: "json_schema", json_schema: { name: "reply", schema } } }),
});

/** A model may write arguments that are not JSON. That is its answer, so it is kept. */
function parseArguments(written: string): unknown {
  try {
    return JSON.parse(written || "{}");
  } catch {
    return written;
  }
}

class OpenAiBackend implements Backend {
  readonly concurrency: number;
  readonly mostConcurrency: number | undefined;
  readonly score: Backend["score"];
  private readonly refused = new Set<string>();
  private readonly watch = new PromptWatch();

  constructor(
    private readonly server: OpenAiServer,
    private readonly name: string,
    readonly info: ModelInfo,
    private readonly traits: Traits,
  ) {
    this.concurrency = traits.concurrency;
    this.mostConcurrency = traits.mostConcurrency;
    this.score = traits.scores && ((pairs, options) => scoreOnVllm(server, name, pairs, options?.signal));
  }

  async generate(request: GenerateRequest, options?: CallOptions): Promise<Reply> {
    // Each round sends fewer fields than the last, so this ends.
    for (;;) {
      const fields = Object.entries({ ...optionalFields(request), ...this.traits.plainSampling }).filter(
        ([field]) => !this.refused.has(field),
      );
      const body = {
        ...Object.fromEntries(fields),
        ...(this.refused.has("max_tokens") && { max_completion_tokens: request.sampling.maxTokens }),
        ...(request.tools?.length && { tools: request.tools }),
        model: this.name,
        messages: request.messages,
        stream: true,
      } as ChatCompletionCreateParamsStreaming;
      try {
        return await this.server.endpoint.generate((exchange) => this.chat(body, request, exchange), options);
      } catch (error) {
        if (!(error instanceof Refusal && this.dropRefused(fields, error))) throw error;
      }
    }
  }

  close(): void {
    this.server.endpoint.close();
  }

  /** Whether the refusal named fields that a request can do without. */
  private dropRefused(sent: [string, unknown][], { status, detail }: Refusal): boolean {
    if (![400, 422].includes(status) || !REFUSED_FIELD.test(detail)) return false;
    const words = new Set(detail.split(/\W+/));
    const named = sent.filter(
      ([field]) => words.has(field) && (field !== "max_tokens" || words.has("max_completion_tokens")),
    );
    const { name } = this.server.endpoint.place;
    for (const [field, value] of named) {
      if (["temperature", "top_p"].includes(field) && value !== 1) {
        const message = `The ${field} of this run is refused by ${name} (${detail}). Set it to 1.`;
        throw new Failure(message, { fatal: true });
      }
      if (["top_k", "seed"].includes(field) && value !== -1 && !this.refused.has(field)) {
        console.warn(`The setting ${field} is refused by ${name}, so replies are sampled without it.`);
      }
      this.refused.add(field);
    }
    return named.length > 0;
  }

  private async chat(
    body: ChatCompletionCreateParamsStreaming,
    request: GenerateRequest,
    exchange: Exchange,
  ) {
    const { place } = this.server.endpoint;
    const draft = new Draft(request, place, exchange.advance);
    const calls = new Map<number, { name: string; written: string }>();
    const counts: { prompt?: number; reply?: number } = {};
    let chunks = 0;
    let end: string | undefined;

    for await (const event of await this.server.client(exchange.fetch).chat.completions.create(body)) {
      const { choices, usage } = chunkSchema.parse(event);
      const { delta, finish_reason: reason } = choices[0] ?? {};
      chunks++;
      // A server that does not count says 0.
      if (usage?.prompt_tokens) counts.prompt = usage.prompt_tokens;
      if (usage?.completion_tokens) counts.reply = usage.completion_tokens;
      if (reason) end = reason;
      const content = (delta?.content ?? "") + (delta?.refusal ?? "");
      const reasoning = delta?.reasoning ?? delta?.reasoning_content ?? "";
      if (content || reasoning || delta?.tool_calls) draft.add(content, reasoning);
      for (const { index, function: part } of delta?.tool_calls ?? []) {
        const at = index ?? calls.size;
        const call = calls.get(at) ?? { name: "", written: "" };
        calls.set(at, {
          name: call.name || (part?.name ?? ""),
          written: call.written + (part?.arguments ?? ""),
        });
      }
    }

    if (chunks === 0) throw nonsense(place);
    if (!end) throw interrupted(place, "the stream ended before the reply did");
    if (end === "content_filter") {
      throw new Failure(`The reply was withheld by the content filter of ${place.name}. Reword the task.`);
    }
    if (end !== "length" && !NATURAL_ENDS.includes(end)) throw interrupted(place, "the model did not finish");
    if (counts.prompt) this.checkFit(request, counts.prompt, counts.reply ?? 0);
    for (const { name, written } of calls.values())
      draft.calls.push({ name, arguments: parseArguments(written) });
    return draft.finish(end === "length" ? "length" : "stop", counts);
  }

  private checkFit(request: GenerateRequest, promptTokens: number, replyTokens: number): void {
    const { place } = this.server.endpoint;
    if (!this.watch.isWhole(request, promptTokens)) {
      throw overflow(place, `it read only ${promptTokens} tokens of the prompt and dropped the rest`);
    }
    const { context } = this.info;
    if (context !== null && promptTokens + replyTokens > context) {
      throw overflow(place, `it took ${promptTokens + replyTokens} tokens, and the limit is ${context}`);
    }
  }
}
