// Where an OpenAI-compatible server is, and what it tells about itself.
import OpenAI from "openai";
import { z } from "zod";
import { Failure } from "../failure";
import type { Access } from "./backend";
import { Endpoint, type Exchange, parseUrl, plainUrl } from "./endpoint";
import { Refusal } from "./faults";

const tokens = z.number().positive().optional().catch(undefined);

const modelSchema = z.object({
  id: z.string(),
  aliases: z.array(z.string()).catch([]),
  owned_by: z.string().catch(""),
  max_model_len: tokens,
  context_length: tokens,
  context_window: tokens,
});
export type ListedModel = z.infer<typeof modelSchema>;
const listSchema = z.union([
  z.object({ data: z.array(modelSchema) }).transform(({ data }) => data),
  z.array(modelSchema),
]);

const versionSchema = z.object({ version: z.string() });
const llamaSchema = z.object({
  build_info: z.string(),
  total_slots: z.number().positive(),
  default_generation_settings: z.object({ n_ctx: tokens }),
});

/** Twice what vLLM batches by default on most GPUs. */
const mostConcurrency = 512;

export interface Traits {
  server: string;
  context: number | undefined;
  concurrency: number;
  mostConcurrency?: number;
  /** It takes `prompt_logprobs`. */
  scores?: true;
  /** Fields that switch off this server's own samplers, which its flags or the model's file may have switched on. */
  plainSampling?: Record<string, number>;
}

/** Takes the address with or without its scheme, /v1 or the path of a call. */
export function openAiUrl(address: string): URL {
  const text = address.trim();
  // A bare name such as api.example.com is a hosted API, whose key must not travel in the clear.
  const scheme = /^(localhost|[\d.]+|[^/]*:\d+)(\/|$)/.test(text) ? "http" : "https";
  const url = parseUrl(text.includes("://") ? text : `${scheme}://${text}`);
  const path = url.pathname.replace(/\/+$/, "");
  const base = path.replace(/\/(chat\/completions|completions|models)$/, "");
  url.pathname = base !== path || /\/v\d/.test(base) ? base : `${base}/v1`;
  return url;
}

export const listedContext = (model: ListedModel | undefined): number | undefined =>
  model?.max_model_len ?? model?.context_length ?? model?.context_window;

export class OpenAiServer {
  readonly endpoint: Endpoint;
  private readonly baseURL: string;

  constructor(
    access: Access,
    private readonly signal?: AbortSignal,
  ) {
    if (!access.url?.trim()) {
      throw new Failure("An openai: model needs its server's URL. Give one, such as http://127.0.0.1:8000.", {
        fix: "set-url",
        fatal: true,
      });
    }
    const url = openAiUrl(access.url);
    this.baseURL = plainUrl(url);
    this.endpoint = new Endpoint(
      url,
      {
        name: `the server at ${this.baseURL}`,
        whenDown: { remedy: "Start it, or correct the URL", fix: "set-url" },
        whenDenied: { remedy: "Set an API key that it accepts", fix: "set-key" },
        whenFull: "Give the server a larger context",
      },
      access.apiKey?.trim(),
    );
  }

  /** The endpoint owns the key, the retries and the time limits. */
  client(fetch: Exchange["fetch"]): OpenAI {
    const { baseURL } = this;
    return new OpenAI({
      baseURL,
      fetch,
      apiKey: "unused",
      maxRetries: 0,
      timeout: 2 ** 31 - 1,
      logLevel: "off",
    });
  }

  private get<T>(path: string, schema: z.ZodType<T>): Promise<T> {
    return this.endpoint.lookUp(schema, ({ fetch }) => this.client(fetch).get(path), this.signal);
  }

  models(): Promise<ListedModel[]> {
    return this.get("/models", listSchema);
  }

  /** Some hosted APIs keep no list. */
  async modelsIfListed(): Promise<ListedModel[] | undefined> {
    return this.models().catch((error: unknown) => {
      if (error instanceof Refusal && [404, 405].includes(error.status)) return undefined;
      throw error;
    });
  }

  /** The address of a page that is not under /v1. */
  beside(path: string): string {
    return this.baseURL.replace(/\/v1$/, "") + path;
  }

  /** A page that a proxy may well hide. */
  private async extra<T>(path: string, schema: z.ZodType<T>): Promise<T | undefined> {
    const answer = await this.get(this.beside(path), schema).catch(() => undefined);
    this.signal?.throwIfAborted();
    return answer;
  }

  /** Each kind of server gives itself away by the owner that it lists for a model. */
  async traits(model: ListedModel | undefined): Promise<Traits> {
    const context = listedContext(model);
    const versioned = async (name: string, path: string) =>
      `${name} ${(await this.extra(path, versionSchema))?.version ?? ""}`.trim();
    switch (model?.owned_by) {
      case "llamacpp": {
        const props = await this.extra("/props", llamaSchema);
        return {
          server: `llama-server ${props?.build_info ?? ""}`.trim(),
          context: props?.default_generation_settings.n_ctx,
          concurrency: props?.total_slots ?? 1,
          plainSampling: {
            typical_p: 1,
            top_n_sigma: -1,
            xtc_probability: 0,
            dry_multiplier: 0,
            dynatemp_range: 0,
            mirostat: 0,
          },
        };
      }
      case "vllm":
        return {
          server: await versioned("vLLM", "/version"),
          context,
          concurrency: 32,
          mostConcurrency,
          scores: true,
        };
      case "sglang":
        return {
          server: await versioned("SGLang", "/get_server_info"),
          context,
          concurrency: 32,
          mostConcurrency,
        };
      case "library":
        return { server: await versioned("Ollama", "/api/version"), context, concurrency: 1 };
      case "organization_owner": {
        const path = `/api/v0/models/${encodeURIComponent(model.id)}`;
        const loaded = await this.extra(path, z.object({ loaded_context_length: tokens }));
        return { server: "LM Studio", context: loaded?.loaded_context_length, concurrency: 1 };
      }
      default:
        return { server: "OpenAI-compatible", context, concurrency: 4, mostConcurrency };
    }
  }
}
