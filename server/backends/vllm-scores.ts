// Scores given replies on vLLM: /tokenize renders the chat, and /v1/completions rates each token of a prompt.
import pMap from "p-map";
import { z } from "zod";
import type { ScoredToken, ScoreRequest } from "./backend";
import { nonsense } from "./faults";
import type { OpenAiServer } from "./openai-server";

/** Scoring skips the prefix cache, and holds logits for the whole prompt in the GPU's spare memory. */
const CONCURRENCY = 2;

const tokenizedSchema = z.object({ tokens: z.array(z.int()) });
const detokenizedSchema = z.object({ prompt: z.string() });
const ratingSchema = z.object({ logprob: z.number(), decoded_token: z.string().nullish() });
/** For each token of the prompt but the first, the ratings of some token ids, its own among them. */
const completionSchema = z.object({
  choices: z.tuple([z.object({ prompt_logprobs: z.array(z.record(z.string(), ratingSchema).nullable()) })]),
});

type Place = Pick<ScoredToken, "start" | "end">;

/** Tokenizers compose accents, and this length is the same before and after. */
const decomposedLength = (text: string): number => text.normalize("NFD").length;

/**
 * Where each token lies in the reply. A token's own text settles that where it fits. It may not: depending on
 * vLLM's version it is empty or garbled inside a character, or spells a space as the vocabulary does.
 */
export async function locate(
  reply: string,
  pieces: string[],
  decodeFirst: (count: number) => Promise<string>,
): Promise<Place[]> {
  const characterAt = (offset: number) => Array.from(reply.slice(offset, offset + 2))[0] ?? "";
  const places: Place[] = [];
  let whole = 0;
  let decomposed = 0;
  const pass = (text: string) => {
    whole += text.length;
    decomposed += decomposedLength(text);
  };
  for (const [index, piece] of pieces.entries()) {
    const start = whole;
    let unfinished = false;
    if (piece && !piece.includes("\ufffd") && reply.startsWith(piece, whole)) pass(piece);
    else {
      const decoded = await decodeFirst(index + 1);
      const finished = reply.startsWith(decoded) ? decoded : decoded.replace(/\ufffd+$/, "");
      const reach = decomposedLength(finished);
      while (decomposed < reach && whole < reply.length) pass(characterAt(whole));
      unfinished = finished !== decoded;
    }
    places.push({ start, end: unfinished ? whole + characterAt(whole).length : whole });
  }
  return places;
}

export function scoreOnVllm(
  server: OpenAiServer,
  model: string,
  pairs: ScoreRequest[],
  signal: AbortSignal | undefined,
): Promise<ScoredToken[][]> {
  const post = <T>(url: string, schema: z.ZodType<T>, body: object) =>
    server.endpoint.generate(
      async ({ fetch }) => schema.parse(await server.client(fetch).post(url, { body: { model, ...body } })),
      { signal },
    );
  // A chat template writes its own start token.
  const tokenize = async (body: object) =>
    (await post(server.beside("/tokenize"), tokenizedSchema, { ...body, add_special_tokens: false })).tokens;
  const located = new Map<string, Promise<Place[]>>();

  const score = async ({ messages, reply }: ScoreRequest): Promise<ScoredToken[]> => {
    if (!reply) return [];
    const own = await tokenize({ prompt: reply });
    const context = await tokenize({
      messages,
      add_generation_prompt: true,
      chat_template_kwargs: { enable_thinking: false },
    });
    const prompt = [...context, ...own];
    const body = { prompt, prompt_logprobs: 1, max_tokens: 1, temperature: 0 };
    const [{ prompt_logprobs: rated }] = (await post("/completions", completionSchema, body)).choices;
    const ratings = own.flatMap((id, index) => rated[context.length + index]?.[id] ?? []);
    if (rated.length !== prompt.length || ratings.length !== own.length)
      throw nonsense(server.endpoint.place);

    const decodeFirst = async (count: number) =>
      (await post(server.beside("/detokenize"), detokenizedSchema, { tokens: own.slice(0, count) })).prompt;
    const pieces = ratings.map(({ decoded_token: piece }) => piece ?? "");
    const places = located.get(reply) ?? locate(reply, pieces, decodeFirst);
    located.set(reply, places);
    return (await places).map((place, index) => ({ ...place, logProbability: ratings[index]?.logprob ?? 0 }));
  };
  return pMap(pairs, score, { concurrency: CONCURRENCY });
}
