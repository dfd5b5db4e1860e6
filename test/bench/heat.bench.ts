// The heat map on the 360M model: whether it finds the wrong values of real failures, and how long it takes.
import { join } from "node:path";
import { findNodeAtLocation, parseTree } from "jsonc-parser";
import { connect } from "../../server/backends/connect";
import { freeIdleEngine } from "../../server/backends/embedded/backend";
import { assistant, opening, user } from "../../server/conversation/messages";
import { checkJson } from "../../server/grading/json";
import { readLines } from "../../server/jsonl";
import type { Chat, Heat, TextSpan } from "../../server/protocol";
import { DEFAULT_MODEL, resultSchema, settingsSchema } from "../../server/runs/format";
import { startRun } from "../../server/runs/run";
import { generateTasks } from "../../server/tasks/generate";
import { inspecting } from "../support/inspection";
import { timed } from "./timing";

const SEED = 2027;
const FAILURES = 30;
const signal = new AbortController().signal;

/** The first failures in the tasks' order, whatever their kind. */
async function sampleFailures(folder: string, seed: number): Promise<Chat[]> {
  const tasks = generateTasks({ family: "forms", count: 2 * FAILURES, seed });
  const settings = settingsSchema.parse({ views: ["sharded"], samples: 1, seed, maxTokens: 200 });
  const run = join(folder, "run");
  await startRun({ source: "forms", tasks, settings }, run, { access: {} }, { signal });
  const results = await readLines(join(run, "results.jsonl"), resultSchema);
  const failures = tasks.flatMap(({ id, system, expect }) => {
    const { turns = [] } = results.find(({ task }) => task === id) ?? {};
    const messages = [
      ...opening(system),
      ...turns.flatMap((turn) => [user(turn.user), assistant(turn.reply)]),
    ];
    return turns.at(-1)?.grade?.score === 0 ? [{ id, expect, messages }] : [];
  });
  return failures.slice(0, FAILURES);
}

/** Without their quotes. */
function wrongValues({ messages, expect }: Chat): TextSpan[] {
  const reply = messages.at(-1)?.content ?? "";
  const brace = reply.indexOf("{");
  const tree = parseTree(reply.slice(brace));
  return Object.entries(expect?.json ?? {}).flatMap(([key, value]) => {
    const node = tree && findNodeAtLocation(tree, [key]);
    if (!node || checkJson({ [key]: value }, reply).score === 1) return [];
    const quotes = Number(node.type === "string");
    return { start: brace + node.offset + quotes, end: brace + node.offset + node.length - quotes };
  });
}

export async function accuracy(folder: string, seed: number) {
  const failures = await sampleFailures(folder, seed);
  const { ask, refs } = inspecting(folder, failures);
  const ranks: number[] = [];
  for (const [index, chat] of failures.entries()) {
    const { replies } = (await ask("inspect/heat", { chat: refs[index] })) as Heat;
    const hottest = replies.at(-1)?.tokens.toSorted((a, b) => b.heat - a.heat) ?? [];
    const wrong = wrongValues(chat);
    ranks.push(
      hottest.findIndex((token) => wrong.some(({ start, end }) => token.start < end && token.end > start)),
    );
  }
  return {
    failures: failures.length,
    "of them, with a wrong value": failures.filter((chat) => wrongValues(chat).length > 0).length,
    "a token of it among the three hottest": ranks.filter((rank) => rank >= 0 && rank < 3).length,
    "a token of it the hottest": ranks.filter((rank) => rank === 0).length,
  };
}

/** Eight turns, in which the replies have most of the words, as in real chats. */
export async function speed(folder: string) {
  const tasks = generateTasks({ family: "arithmetic", count: 400, seed: SEED });
  const words = tasks.flatMap(({ shards }) => shards.join(" ").split(" "));
  const text = (length: number) => words.splice(0, length).join(" ");
  const messages = Array.from({ length: 8 }, () => [user(text(35)), assistant(text(140))]).flat();
  const { ask } = inspecting(folder, [{ id: "long", messages }]);

  freeIdleEngine();
  const [cold] = await timed(() => ask("inspect/heat"));
  const [warm] = await timed(() => ask("inspect/heat"));
  const engine = await connect(DEFAULT_MODEL, {});
  const sampling = { temperature: 0, topK: 0, topP: 1, maxTokens: 1, think: false };
  const { promptTokens } = await engine.generate({ messages, sampling, seed: 0 });
  engine.close();
  return {
    "tokens in a long chat": promptTokens,
    "seconds for its heat map": warm,
    "seconds with the engine's start": cold,
  };
}

export default async function heatBench(folder: string) {
  const figures = { ...(await accuracy(folder, SEED)), ...(await speed(folder)) };
  freeIdleEngine();
  return figures;
}
