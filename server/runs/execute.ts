// Plays the conversations that a run's folder lacks, and appends each as it ends.
import { EventEmitter, once, setMaxListeners } from "node:events";
import { Failure } from "../failure";
import { appendLines } from "../jsonl";
import type { Execution, LiveText, RunEnding, RunProgress } from "../protocol";
import type { RunFolder } from "./folder";
import { Meter } from "./meter";
import { callsOf, type IsDone, plan, type Script, scripts } from "./plan";
import { play, type Players } from "./play";

export interface RunHooks {
  signal: AbortSignal;
  onProgress?: (progress: RunProgress) => void;
  onText?: (text: LiveText) => void;
}

export async function execute(
  folder: RunFolder,
  players: Players,
  {
    concurrency = players.model.concurrency,
    tokenBudget = Infinity,
  }: Pick<Execution, "concurrency" | "tokenBudget">,
  hooks: RunHooks,
): Promise<RunEnding> {
  await folder.prepareToAppend();
  const { settings } = folder.manifest;
  const isDone: IsDone = (result) => folder.has(result);
  const totalCalls = plan(folder.tasks, settings).calls;
  const meter = new Meter(
    totalCalls - plan(folder.tasks, settings, isDone).calls,
    totalCalls,
    hooks.onProgress,
  );
  const halt = new AbortController();
  const signal = AbortSignal.any([hooks.signal, halt.signal]);
  setMaxListeners(0, signal);
  const onText = folder.tasks.length === 1 ? hooks.onText : undefined;

  const record = async (script: Script): Promise<void> => {
    let callsLeft = callsOf(script);
    const { results, fault } = await play(script, settings, players, {
      signal,
      onText,
      onReply: ({ replyTokens }) => {
        callsLeft--;
        meter.count(1, replyTokens);
      },
    });
    appendLines(folder.resultsPath, results);
    meter.count(callsLeft, 0);
    if (fault instanceof Failure && fault.fatal) throw fault;
  };

  // Conversations under way are counted at their worst, so the budget is passed by at most one of them.
  const underWay = { conversations: 0, tokens: 0 };
  const endings = new EventEmitter();
  const isFull = () => underWay.conversations >= concurrency || meter.tokens + underWay.tokens >= tokenBudget;
  let ending: RunEnding = "finished";
  for (const script of scripts(folder.tasks, settings, isDone)) {
    while (underWay.conversations > 0 && isFull()) await once(endings, "end");
    if (meter.tokens >= tokenBudget) ending = "budget";
    if (signal.aborted || ending === "budget") break;
    const worst = callsOf(script) * settings.maxTokens;
    underWay.conversations++;
    underWay.tokens += worst;
    void record(script)
      .catch((error: unknown) => signal.aborted || halt.abort(error))
      .finally(() => {
        underWay.conversations--;
        underWay.tokens -= worst;
        endings.emit("end");
      });
  }
  while (underWay.conversations > 0) await once(endings, "end");
  halt.signal.throwIfAborted();
  return hooks.signal.aborted ? "cancelled" : ending;
}
