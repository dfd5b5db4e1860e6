// Plays one conversation and grades it.
import type { Backend, Reply, Sampling } from "../backends/backend";
import { converse } from "../conversation/converse";
import { userTurns } from "../conversation/views";
import { messageOf } from "../failure";
import { grade, type Judge } from "../grading/grade";
import { splitReasoning } from "../grading/reasoning";
import type { LiveText } from "../protocol";
import { deriveSeed } from "../random";
import type { Task } from "../tasks/task";
import type { Result, Settings, Turn } from "./format";
import type { Script } from "./plan";

const JUDGING: Sampling = { temperature: 0, topK: 0, topP: 1, maxTokens: 400, think: false };

export interface Players {
  model: Backend;
  helper: Backend;
}

interface Hooks {
  signal: AbortSignal;
  onReply: (reply: Reply) => void;
  onText?: (text: LiveText) => void;
}

/** A fault becomes the results' `error`, and is also returned so that the caller can decide to stop. */
export async function play(
  script: Script,
  settings: Settings,
  { model, helper }: Players,
  { signal, onReply, onText }: Hooks,
): Promise<{ results: Result[]; fault?: unknown }> {
  const { task, sample, views } = script;
  const { temperature, topK, topP, maxTokens, think } = settings;
  const turns: Turn[] = [];
  const results = (error?: string): Result[] =>
    views.map((view, index) => ({
      task: task.id,
      view,
      sample,
      turns,
      error,
      sameAs: index ? views[0] : undefined,
    }));

  const exchanges = converse(settings.system ?? task.system, script.turns, (messages, turn) => {
    // Counted from the end, so that the graded reply has the same seed in every view.
    const seed = deriveSeed(settings.seed, task.id, sample, script.turns.length - turn);
    const place = { task: task.id, sample, turn, user: script.turns[turn] ?? "" };
    return model.generate(
      { messages, seed, tools: task.tools, sampling: { temperature, topK, topP, maxTokens, think } },
      { signal, onText: onText && ((piece) => views.forEach((view) => onText({ ...place, view, piece }))) },
    );
  });
  const judge: Judge = async (messages, schema) => {
    const reply = await helper.generate({ messages, schema, sampling: JUDGING, seed: 0 }, { signal });
    onReply(reply);
    return splitReasoning(reply.text).text;
  };

  try {
    for await (const { user, reply } of exchanges) {
      const { text, reasoning, cut, promptTokens, replyTokens } = reply;
      turns.push({ user, reply: text, reasoning, cut, promptTokens, replyTokens });
      onReply(reply);
    }
    await gradeTurns(task, turns, judge);
    return { results: results() };
  } catch (fault) {
    signal.throwIfAborted();
    return { results: results(messageOf(fault)), fault };
  }
}

/** Earlier replies are graded only to show the way, so they cost no judge and cannot fail the conversation. */
async function gradeTurns(task: Task, turns: Turn[], judge: Judge): Promise<void> {
  const { expect } = task;
  if (!expect) return;
  // The same in every view, so that a judge cannot favour one.
  const context = { turns: userTurns("cleaned", task, 0), judge };
  for (const turn of turns) {
    if (turn === turns.at(-1)) turn.grade = await grade(expect, turn.reply, context);
    else if (!expect.rubric) turn.grade = await grade(expect, turn.reply, context).catch(() => undefined);
  }
}
