// The peer of several benchmarks: a run's conversations, sent straight to Ollama by the least client that can.
import { join } from "node:path";
import pMap from "p-map";
import { assistant, opening, user } from "../../server/conversation/messages";
import { readLines } from "../../server/jsonl";
import { deriveSeed } from "../../server/random";
import { resultSchema, type Settings, systemOf } from "../../server/runs/format";
import type { Script } from "../../server/runs/plan";
import { unlost } from "../support/cli";
import { type ModelServer, type Size, startOllama } from "../support/ollama";
import { rounded, sized, timed } from "./timing";

export const SIZE = sized("MODEL", "360M") as Size;

export interface Work {
  seconds: number;
  tokens: number;
}

export const inWords = ({ seconds, tokens }: Work): string =>
  `${rounded(seconds, 1)} s, ${tokens} tokens generated, ${rounded(tokens / seconds, 1)} a second`;

export const flagsOf = ({ views, samples, maxTokens, context }: Settings) => [
  ...["--views", views.join(), "--samples", samples],
  ...["--max-tokens", maxTokens, "--context", context],
];

/** The whole process of `unlost run`. */
export async function runCommand(tasks: string, out: string, flags: (string | number)[]) {
  const [seconds, { status, stderr }] = await timed(() => unlost(["run", tasks, "--out", out, ...flags]));
  if (status !== 0) throw new Error(stderr);
  const results = await readLines(join(out, "results.jsonl"), resultSchema);
  const turns = results.flatMap(({ turns, sameAs }) => (sameAs ? [] : turns));
  return { seconds, tokens: turns.reduce((sum, { replyTokens }) => sum + replyTokens, 0) };
}

/** `stream` is what Unlost asks for; Ollama has less to do without it. */
export function directClient({ url, model }: ModelServer, settings: Settings, stream = false) {
  const options = {
    num_ctx: settings.context,
    temperature: settings.temperature,
    top_k: settings.topK,
    top_p: settings.topP,
    repeat_penalty: 1,
  };
  async function chat(messages: object[], seed: number, limit: number) {
    const response = await fetch(`${url}/api/chat`, {
      method: "POST",
      body: JSON.stringify({
        model: model.replace("ollama:", ""),
        messages,
        stream,
        options: { ...options, seed, num_predict: limit },
      }),
    });
    const lines = await response.text();
    if (!response.ok) throw new Error(lines);
    const frames = lines
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    const text = frames.map(({ message }) => message.content).join("");
    // A reply that Ollama stopped for repeating itself has no count.
    return {
      text,
      tokens: frames.at(-1).eval_count ?? (stream ? frames.length : Math.ceil(text.length / 4)),
    };
  }

  /** Each conversation's turns go back to back, with the seeds that a run gives them. */
  async function play(conversations: Script[], concurrency: number): Promise<Work> {
    let tokens = 0;
    const converse = async ({ task, sample, turns }: Script) => {
      const messages = opening(systemOf(task, settings));
      for (const [turn, text] of turns.entries()) {
        messages.push(user(text));
        const seed = deriveSeed(settings.seed, task.id, sample, turns.length - turn);
        const reply = await chat(messages, seed, settings.maxTokens);
        messages.push(assistant(reply.text));
        tokens += reply.tokens;
      }
    };
    const [seconds] = await timed(() => pMap(conversations, converse, { concurrency }));
    return { seconds, tokens };
  }
  return { play, warmUp: () => chat([user("Hello")], 0, 4) };
}

export const startWithSlots = (slots: number, onLog?: (text: string) => void) =>
  startOllama(
    SIZE,
    { OLLAMA_NUM_PARALLEL: String(slots), OLLAMA_KEEP_ALIVE: "1h", ...(onLog && { OLLAMA_DEBUG: "1" }) },
    onLog,
  );
