// Plays the conversations that a run's folder lacks, and appends each as it ends.
import { EventEmitter, once, setMaxListeners } from "node:events";
import { appendLines } from "../jsonl";
import type { Execution, LiveText, RunEnding, RunProgress } from "../protocol";
import type { RunFolder } from "./folder";
import { Lane } from "./lane";
import { Meter } from "./meter";
import { callsOf, type IsDone, plan, type Script, scripts } from "./plan";
import { play } from "./play";
import { judgeWith, type Players } from "./players";
import type { Call, Stage } from "./take";

/** A grade this quick keeps its conversation's place, so that the server's cache of that chat stays warm. */
const QUICK_GRADE_MS = 2;
/** Replies that wait for a grade are not on disk yet, so their number has a limit. */
const MOST_UNGRADED = 1000;

export interface RunHooks {
  signal: AbortSignal;
  onProgress?: (progress: RunProgress) => void;
  onText?: (text: LiveText) => void;
}

export async function execute(
  folder: RunFolder,
  players: Players,
  pace: Pick<Execution, "concurrency" | "tokenBudget">,
  hooks: RunHooks,
): Promise<RunEnding> {
  const { concurrency, tokenBudget = Infinity } = pace;
  await folder.prepareToAppend();
  const { settings } = folder.manifest;
  const isDone: IsDone = (result) => folder.has(result);
  const totalCalls = plan(folder.tasks, settings).calls;
  const callsDone = folder.isEmpty ? 0 : totalCalls - plan(folder.tasks, settings, isDone).calls;
  const meter = new Meter(callsDone, totalCalls, hooks.onProgress);
  const halt = new AbortController();
  const signal = AbortSignal.any([hooks.signal, halt.signal]);
  setMaxListeners(0, signal);
  const onText = folder.tasks.length === 1 ? hooks.onText : undefined;

  const changes = new EventEmitter();
  const model = new Lane(players.model, concurrency, signal, () => changes.emit("room"));
  const helper = players.helper === players.model ? model : new Lane(players.helper, concurrency, signal);

  // Conversations under way are counted at their worst, so the budget is passed by at most one of them.
  const underWay = { conversations: 0, grading: 0, tokens: 0 };

  const aside: Stage["aside"] = async (grading) => {
    let steppedAside = 0;
    const timer = setTimeout(() => {
      underWay.grading += steppedAside = 1;
      changes.emit("room");
    }, QUICK_GRADE_MS);
    await grading().finally(() => {
      clearTimeout(timer);
      underWay.grading -= steppedAside;
    });
  };

  const record = async (script: Script): Promise<void> => {
    let callsLeft = callsOf(script, settings);
    const counted =
      (call: Call): Call =>
      async (request, onPiece) => {
        const reply = await call(request, onPiece);
        // The number is a guess under the lic protocol, so the last call counts only at the end.
        const calls = Number(callsLeft > 1);
        callsLeft -= calls;
        meter.count(calls, reply.replyTokens);
        return reply;
      };
    const calls = { model: counted(model.call), helper: counted(helper.call) };
    const judge = judgeWith({ generate: (request) => calls.helper(request) }, signal);
    const earlier = script.done ? await folder.result({ ...script, task: script.task.id }) : undefined;
    for await (const results of play(script, { settings, ...calls, judge, aside, signal, onText }, earlier))
      appendLines(folder.resultsPath, results);
    meter.count(callsLeft, 0);
  };

  const isFull = () =>
    underWay.conversations - Math.min(underWay.grading, MOST_UNGRADED) >= model.width ||
    meter.tokens + underWay.tokens >= tokenBudget;
  let ending: RunEnding = "finished";
  for (const script of scripts(folder.tasks, settings, isDone)) {
    while (underWay.conversations > 0 && isFull()) await once(changes, "room");
    if (meter.tokens >= tokenBudget) ending = "budget";
    if (signal.aborted || ending === "budget") break;
    const worst = callsOf(script, settings) * settings.maxTokens;
    underWay.conversations++;
    underWay.tokens += worst;
    void record(script)
      .catch((error: unknown) => signal.aborted || halt.abort(error))
      .finally(() => {
        underWay.conversations--;
        underWay.tokens -= worst;
        changes.emit("room");
      });
  }
  while (underWay.conversations > 0) await once(changes, "room");
  halt.signal.throwIfAborted();
  return hooks.signal.aborted ? "cancelled" : ending;
}
