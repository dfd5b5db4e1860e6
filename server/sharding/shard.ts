// Turns one prompt into a task: by a model where its work holds up, and otherwise by sentence.
import { z } from "zod";
import type { Backend } from "../backends/backend";
import { connect } from "../backends/connect";
import { Failure } from "../failure";
import type { Expect } from "../grading/expect";
import { lastObject } from "../grading/last-object";
import { splitReasoning } from "../grading/reasoning";
import type { ShardedPrompt, SharderChoice, ShardingStep } from "../protocol";
import { missingFacts } from "../tasks/facts";
import { faultsIn, lost, lostNumbers, TOO_FEW } from "./faults";
import { shardingMessages, shardingSchema } from "./prompt";
import { isQuestion, passagesOf, splitBySentence } from "./sentences";

const MOST_CHARACTERS = 20_000;

export interface Sharder {
  model: string;
  backend: Backend;
}

export interface ShardingHooks {
  signal: AbortSignal;
  onProgress?: (step: ShardingStep) => void;
}

export function assertShardable(prompt: string): void {
  if (!prompt.trim()) throw new Failure("The prompt is empty. Select or type some text.");
  if (prompt.length > MOST_CHARACTERS)
    throw new Failure(
      `The prompt has more than ${MOST_CHARACTERS.toLocaleString("en")} characters. Shorten it.`,
    );
}

export async function withSharder<T>(
  choice: SharderChoice | undefined,
  hooks: ShardingHooks,
  work: (sharder?: Sharder) => Promise<T>,
): Promise<T> {
  if (!choice) return work();
  const { model, access, context } = choice;
  const backend = await connect(model, { ...access, context, ...hooks });
  return work({ model, backend }).finally(() => backend.close());
}

/** A server that cannot enforce the schema may choose other keys. */
const replySchema = z.object({ intent: z.string().trim().min(1) }).catchall(z.array(z.string().trim()));

/** Small models say a fact again, alone, after a sentence that ends with it. */
function withoutEchoes(facts: string[]): string[] {
  const distinct = [...new Set(facts)];
  const isEchoOf = (fact: string, other: string) =>
    other.toLowerCase().endsWith(` and ${fact.toLowerCase()}`);
  return distinct.filter((fact) => !distinct.some((other) => isEchoOf(fact, other)));
}

/** The shards, or else why they will not do. */
function readReply(text: string, prompt: string, expect?: Expect): string[] | string {
  const parsed = replySchema.safeParse(lastObject(splitReasoning(text).text));
  if (!parsed.success) return "The model's reply is not the JSON that was asked for.";
  const { intent, ...lists } = parsed.data;
  const byPassage = new Map<string, string[]>(Object.entries(lists));
  const asksAgain = (fact: string) => isQuestion(fact) && missingFacts(fact, [intent]).length === 0;
  const facts = [...byPassage.values()].flat().filter((fact) => fact && fact !== intent && !asksAgain(fact));
  const shards = [intent, ...withoutEchoes(facts)];

  // Passage by passage, since a number that the prompt has twice could be lost once.
  const numbers = passagesOf(prompt).flatMap((passage) =>
    lostNumbers(passage, [intent, ...(byPassage.get(passage) ?? facts)]),
  );
  const sentencesDoBetter = splitBySentence(prompt).length > shards.length;
  const faults = faultsIn(prompt, shards, expect).filter((fault) => fault !== TOO_FEW || sentencesDoBetter);
  if (faults.length === 0) faults.push(...lost(numbers));
  return faults.length === 0 ? shards : `The model's shards ${faults.join(", and ")}.`;
}

async function askModel(
  prompt: string,
  expect: Expect | undefined,
  { backend }: Sharder,
  signal: AbortSignal,
) {
  const reply = await backend.generate(
    {
      messages: shardingMessages(prompt),
      schema: shardingSchema(passagesOf(prompt)),
      // The reply says everything twice, and a token is about four characters.
      sampling: { temperature: 0, topK: 0, topP: 1, maxTokens: 100 + prompt.length, think: false },
      seed: 0,
    },
    { signal },
  );
  return reply.cut ? "The model's reply did not end." : readReply(reply.text, prompt, expect);
}

/** A failed request is thrown, and not passed off as a reason to split by sentence. */
export async function shardPrompt(
  { prompt, expect }: { prompt: string; expect?: Expect },
  sharder: Sharder | undefined,
  signal: AbortSignal,
): Promise<ShardedPrompt> {
  const task = (shards: string[], made: ShardedPrompt["made"]) => ({ shards, full: prompt, expect, made });
  const bySentence = (because: string) => task(splitBySentence(prompt), { by: "sentences", because });
  if (!sharder) return bySentence("No model was asked.");
  const answer = await askModel(prompt, expect, sharder, signal);
  return typeof answer === "string"
    ? bySentence(answer)
    : task(answer, { by: "model", model: sharder.model });
}
