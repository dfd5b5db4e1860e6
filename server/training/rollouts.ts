import { setMaxListeners } from "node:events";
import type { Trainer } from "../backends/embedded/trainer";
import { converse } from "../conversation/converse";
import { userTurns } from "../conversation/views";
import { Failure } from "../failure";
import { deriveSeed } from "../random";
import { settingsSchema } from "../runs/format";
import type { Task } from "../tasks/task";
import type { Job } from "./format";
import type { Rollout } from "./lessons";

/** A job, with the engine that trains it. */
export interface Session {
  job: Job;
  trainer: Trainer;
  signal: AbortSignal;
}

const { temperature, topK, topP, think } = settingsSchema.parse({});

/** The student plays every task at once. A task that does not fit its context is left out. */
export async function rollOut(
  { job: { recipe, choices }, trainer, signal }: Session,
  tasks: Task[],
  view: "full" | "sharded",
  occasion: string | number,
): Promise<Rollout[]> {
  setMaxListeners(0, signal);
  const playing = tasks.map(async (task, index): Promise<Rollout[]> => {
    const turns = userTurns(view, task, 0);
    const exchanges = [];
    for await (const exchange of converse(task.system, turns, (messages, turn) => {
      const maxTokens = turn === turns.length - 1 ? recipe.answerTokens : recipe.middleTokens;
      const seed = deriveSeed(choices.seed, "rollout", occasion, index, turn);
      const sampling = { temperature, topK, topP, think, maxTokens };
      return trainer.rollOut(
        { messages, seed, sampling, tools: task.tools, conversation: index },
        { signal },
      );
    })) {
      exchanges.push(exchange);
    }
    const last = exchanges.pop();
    return last ? [{ task, earlier: exchanges, last }] : [];
  });

  const settled = await Promise.allSettled(playing);
  const rollouts = settled.flatMap((each) => (each.status === "fulfilled" ? each.value : []));
  for (const each of settled) {
    if (each.status === "fulfilled") continue;
    if (rollouts.length === 0 || !(each.reason instanceof Failure) || each.reason.fatal) throw each.reason;
  }
  return rollouts;
}
