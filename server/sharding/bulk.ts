// Shards the questions that a task file lacks, and adds them to it as they are done.
import { setMaxListeners } from "node:events";
import { existsSync } from "node:fs";
import { setImmediate, setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { Failure, messageOf } from "../failure";
import type { ShardedFile, ShardedPrompt, SharderChoice } from "../protocol";
import { readTaskFile } from "../tasks/read";
import { appendTasks } from "../tasks/write";
import { plural } from "../units";
import type { Question, Questions } from "./questions";
import { type Sharder, type ShardingHooks, shardPrompt, withSharder } from "./shard";

const SAVE_MS = 500;

/** A task is known by its one-message form, which outlasts a review of its id and its shards. */
async function promptsIn(out: string): Promise<Set<string | undefined>> {
  if (!existsSync(out)) return new Set();
  const { entries, problems } = await readTaskFile(out);
  const broken = problems.find(({ severity }) => severity === "error");
  if (broken) throw new Failure(`${out}:${broken.line}: ${broken.message} Mend it, or choose another file.`);
  return new Set(entries.map(({ task }) => task.full));
}

function withoutRepeats(questions: Question[], skipped: ShardedFile["skipped"]): Question[] {
  const firsts = new Map<string, Question>();
  for (const question of questions) {
    const first = firsts.get(question.prompt);
    const how = isDeepStrictEqual(first?.expect, question.expect) ? "" : ", with another answer";
    if (first) skipped.push({ where: question.where, reason: `It repeats ${first.where}${how}.` });
    else firsts.set(question.prompt, question);
  }
  return [...firsts.values()];
}

/** Tasks that are done, on their way to the file in the questions' order. */
class Outbox {
  /** Null for a question that failed. */
  private readonly held = new Map<number, (ShardedPrompt & { id: string }) | null>();
  private next = 0;

  constructor(private readonly tally: ShardedFile) {}

  put(index: number, task: (ShardedPrompt & { id: string }) | null): void {
    this.held.set(index, task);
  }

  /** Saves until told to stop, and then whatever is left, in order or not. */
  async keepSaving(stop: AbortSignal): Promise<void> {
    for (let pause = SAVE_MS; !stop.aborted;) {
      await sleep(pause, null, { signal: stop }).catch(() => undefined);
      const started = performance.now();
      const ready = [];
      while (this.held.has(this.next)) ready.push(this.next++);
      await this.save(ready);
      // Each save reads the file, so a large one is saved less often.
      pause = Math.max(SAVE_MS, 10 * (performance.now() - started));
    }
    await this.save([...this.held.keys()].sort((a, b) => a - b));
  }

  private async save(indices: number[]): Promise<void> {
    const { tally, held } = this;
    const tasks = indices.flatMap((index) => held.get(index) ?? []);
    await appendTasks(tally.out, tasks);
    for (const index of indices) held.delete(index);
    tally.tasks += tasks.length;
    tally.left -= tasks.length;
    tally.byModel += tasks.filter(({ made }) => made.by === "model").length;
    tally.unchecked += tasks.filter(({ expect }) => !expect).length;
  }
}

async function shardEach(
  questions: Question[],
  tally: ShardedFile,
  { sharder, concurrency }: { sharder?: Sharder; concurrency: number },
  hooks: ShardingHooks,
): Promise<void> {
  const [halt, ended] = [new AbortController(), new AbortController()];
  const signal = AbortSignal.any([hooks.signal, halt.signal]);
  setMaxListeners(0, signal);
  const outbox = new Outbox(tally);
  const saving = outbox.keepSaving(ended.signal).catch((error: unknown) => halt.abort(error));
  let done = 0;
  const report = () =>
    hooks.onProgress?.({
      message: "Sharding",
      fraction: done / questions.length,
      detail: `${done} of ${questions.length}`,
    });

  const queue = questions.entries();
  const work = async () => {
    for (const [index, question] of queue) {
      try {
        // With no model to wait for, nothing else would let a stop be heard.
        await setImmediate(null, { signal });
        outbox.put(index, { id: question.id, ...(await shardPrompt(question, sharder, signal)) });
      } catch (error) {
        if (signal.aborted) return;
        if (!(error instanceof Failure) || error.fatal) return halt.abort(error);
        tally.skipped.push({ where: question.where, reason: messageOf(error) });
        outbox.put(index, null);
      }
      done++;
      report();
    }
  };
  report();
  await Promise.all(Array.from({ length: Math.min(concurrency, questions.length) }, work));
  ended.abort();
  await saving;
  halt.signal.throwIfAborted();
}

export async function shardFile(
  { questions, skipped }: Questions,
  out: string,
  choice: SharderChoice | undefined,
  hooks: ShardingHooks,
): Promise<ShardedFile> {
  const tally = { out, tasks: 0, byModel: 0, unchecked: 0, present: 0, left: 0, skipped: [...skipped] };
  const present = await promptsIn(out);
  const distinct = withoutRepeats(questions, tally.skipped);
  const wanted = distinct.filter(({ prompt }) => !present.has(prompt));
  [tally.present, tally.left] = [distinct.length - wanted.length, wanted.length];
  if (wanted.length === 0) return tally;
  try {
    await withSharder(choice, hooks, (sharder) => {
      const concurrency = choice?.concurrency ?? sharder?.backend.concurrency ?? 1;
      return shardEach(wanted, tally, { sharder, concurrency }, hooks);
    });
  } catch (error) {
    if (error !== hooks.signal.reason) throw error;
  }
  return tally;
}

export function describeSharded({ tasks, byModel, unchecked, present, left, skipped }: ShardedFile): string {
  const split = `: ${byModel} by the model, ${tasks - byModel} split by sentence`;
  return [
    `Added ${plural(tasks, "task")}${tasks > 0 ? split : ""}.`,
    unchecked > 0 && `With no answer, and so no check: ${unchecked}.`,
    present > 0 && `There already: ${present}.`,
    skipped.length > 0 && `Skipped ${plural(skipped.length, "row")}.`,
    left > 0 && `Still to do: ${left}. The same command goes on.`,
  ]
    .filter(Boolean)
    .join(" ");
}
