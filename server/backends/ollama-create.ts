// Turns a GGUF file into a model in Ollama. The name is given only to a model that has proved to work.
import { createHash, randomUUID } from "node:crypto";
import { once } from "node:events";
import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import http, { type IncomingMessage } from "node:http";
import https from "node:https";
import { text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { z } from "zod";
import type { Message } from "../conversation/messages";
import { Failure, messageOf } from "../failure";
import type { Access, ConnectOptions } from "./backend";
import { plainUrl } from "./endpoint";
import { detailOf, interrupted, Refusal } from "./faults";
import { Server, shortName } from "./ollama";

/** What Ollama needs beside the weights. */
export interface ChatFormat {
  /** In Go's template language. */
  template: string;
  stop: string[];
  /** Chats, with their length in tokens under the model's own template and tokenizer. */
  probes: { messages: Message[]; think: boolean; tokens: number }[];
}

export interface Target {
  name: string;
  overwrite?: boolean;
  access: Access;
}

type Options = Pick<ConnectOptions, "signal" | "onProgress">;

const NAME = /^(\w[\w-]{0,79}\/)?\w[\w.-]{0,79}(:\w[\w.-]{0,79})?$/;
/** Ollama would send a request for such a name to its cloud. */
const CLOUD_TAG = /:(.*-)?cloud$/i;
const UPLOAD_SILENCE_MS = 300_000;
const PROBE_CONTEXT = 1024;

const canonical = (name: string) => shortName(name.toLowerCase()).replace(/^library\//, "");

/** Fails unless Ollama is running and would take the name. */
export async function checkOllamaTarget(target: Target, signal?: AbortSignal): Promise<void> {
  const { name, overwrite, access } = target;
  if (!NAME.test(name) || CLOUD_TAG.test(name)) {
    throw new Failure(
      `"${name}" cannot name a model in Ollama. Write it like my-model or my-model:v2, with up to 80 letters, digits, dots, dashes and underscores in each part, and no "cloud" tag.`,
    );
  }
  const server = new Server(access, signal);
  try {
    const taken = (await server.models()).some((model) => canonical(model.name) === canonical(name));
    if (taken && !overwrite) {
      throw new Failure(
        `${server.endpoint.place.name} already has a model "${name}". Choose another name, or overwrite it.`,
        { fix: "overwrite" },
      );
    }
  } finally {
    server.endpoint.close();
  }
}

export async function createOllamaModel(
  target: Target,
  file: string,
  format: ChatFormat,
  options: Options = {},
): Promise<void> {
  const { signal, onProgress } = options;
  const server = new Server(target.access, signal);
  const { endpoint } = server;
  const trial = `unlost-export-${randomUUID().slice(0, 8)}`;
  try {
    const digest = await sendBlob(server, file, options);
    onProgress?.({ message: "Creating the model in Ollama" });
    await create(server, trial, digest, format, signal);
    onProgress?.({ message: "Trying the model in Ollama" });
    for (const probe of format.probes) await verify(server, trial, probe, signal);
    // Someone may have taken the name in the minutes since the export began.
    await checkOllamaTarget(target, signal);
    await endpoint.lookUp(z.unknown(), ({ fetch }) =>
      server.client(fetch).copy({ source: trial, destination: target.name }),
    );
  } finally {
    // Without the signal, so that a cancelled export cleans up too. The trial may never have come to exist.
    await endpoint
      .lookUp(z.unknown(), ({ fetch }) => server.client(fetch).delete({ model: trial }))
      .catch(() => undefined);
    endpoint.close();
  }
}

async function* readWithProgress(file: string, message: string, { signal, onProgress }: Options) {
  const { size } = await stat(file);
  const input = createReadStream(file, { highWaterMark: 2 ** 22 });
  for await (const chunk of input as AsyncIterable<Buffer>) {
    signal?.throwIfAborted();
    onProgress?.({ message, fraction: input.bytesRead / size });
    yield chunk;
  }
}

async function sendBlob(server: Server, file: string, options: Options): Promise<string> {
  const { endpoint } = server;
  const hash = createHash("sha256");
  for await (const chunk of readWithProgress(file, "Fingerprinting the GGUF", options)) hash.update(chunk);
  const digest = `sha256:${hash.digest("hex")}`;
  const url = new URL(server.url);
  url.pathname = `${url.pathname.replace(/\/+$/, "")}/api/blobs/${digest}`;
  try {
    await endpoint.lookUp(
      z.unknown(),
      ({ fetch }) => fetch(plainUrl(url), { method: "HEAD" }),
      options.signal,
    );
    return digest;
  } catch (error) {
    if (!(error instanceof Refusal && error.status === 404)) throw error;
  }
  await endpoint.generate(
    ({ advance }) =>
      upload(url, file, {
        signal: options.signal,
        onProgress: (step) => {
          advance("");
          options.onProgress?.(step);
        },
      }),
    { signal: options.signal },
  );
  return digest;
}

/** Not through fetch, which keeps all of a streamed body in memory in case of a redirect. */
async function upload(url: URL, file: string, options: Options): Promise<void> {
  const request = (url.protocol === "https:" ? https : http).request(url, {
    method: "POST",
    headers: { "content-length": (await stat(file)).size },
    agent: false,
    timeout: UPLOAD_SILENCE_MS,
    signal: options.signal,
  });
  request.on("timeout", () => request.destroy(new Error("the upload stalled")));
  pipeline(readWithProgress(file, "Sending the model to Ollama", options), request).catch((error: unknown) =>
    request.destroy(new Error(messageOf(error))),
  );
  try {
    const [response] = (await once(request, "response")) as [IncomingMessage];
    const detail = detailOf(await text(response));
    if (response.statusCode !== 200 && response.statusCode !== 201) {
      throw new Error(`the upload got status ${String(response.statusCode)}${detail && ` (${detail})`}`);
    }
  } finally {
    request.destroy();
  }
}

function create(server: Server, model: string, digest: string, format: ChatFormat, signal?: AbortSignal) {
  const request = {
    model,
    files: { "model.gguf": digest },
    template: format.template,
    // The model was trained and measured without the penalty that Ollama has by default.
    parameters: { stop: format.stop, repeat_penalty: 1 },
    stream: true as const,
  };
  return server.endpoint.generate(
    async ({ fetch, advance }) => {
      try {
        for await (const { status } of await server.client(fetch).create(request)) {
          if (status === "success") return;
          advance("");
        }
      } catch (error) {
        if (!messageOf(error).startsWith("Did not receive done")) throw error;
      }
      throw interrupted(server.endpoint.place, "the stream ended before the model was created");
    },
    { signal },
  );
}

async function verify(server: Server, model: string, probe: ChatFormat["probes"][0], signal?: AbortSignal) {
  const { endpoint } = server;
  const { messages, think, tokens } = probe;
  const options = { num_ctx: PROBE_CONTEXT, num_predict: 1, temperature: 0 };
  const reply = await endpoint
    .generate(
      // Seconds: loaded for the next probe, but not for long after.
      ({ fetch }) => server.client(fetch).chat({ model, messages, think, options, keep_alive: 2 }),
      { signal },
    )
    .catch((error: unknown) => {
      if (!(error instanceof Refusal)) throw error;
      throw new Failure(
        `${endpoint.place.name} cannot run the exported model (${error.detail}). Check its log and its free memory, or export a GGUF file instead.`,
      );
    });
  if (reply.prompt_eval_count !== tokens) {
    throw new Failure(
      `${endpoint.place.name} reads a test chat as ${reply.prompt_eval_count} tokens where the model's own template gives ${tokens}, so the model would not behave as it was trained. Export the merged safetensors or a GGUF file instead.`,
    );
  }
}
