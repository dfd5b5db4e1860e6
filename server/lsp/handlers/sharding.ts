import { basename } from "node:path";
import { currentTaskFile } from "../../language/open-files";
import { asFileName, runsFolder } from "../../paths";
import type { ShardingCalls, ShardingStep } from "../../protocol";
import { loadTasks } from "../../runs/experiment";
import { RunFolder } from "../../runs/folder";
import { checkFor } from "../../sharding/answers";
import { describeSharded, shardFile } from "../../sharding/bulk";
import { curveOf } from "../../sharding/curve";
import { faultsIn } from "../../sharding/faults";
import { readQuestions, surveyQuestions } from "../../sharding/questions";
import { assertShardable, type ShardingHooks, shardPrompt, withSharder } from "../../sharding/shard";
import { Standings } from "../../sharding/standings";
import { TestFollower } from "../../sharding/test-outcomes";
import { verifiable, verifiedRun } from "../../sharding/verify";
import { appendTasks } from "../../tasks/write";
import { throttle } from "../../throttle";
import { type Handlers, type Notify, PROGRESS_MS } from "./handler";

export function shardingHandlers(notify: Notify): Handlers<ShardingCalls> {
  const standings = new Standings();
  const followers = new Map<string, TestFollower>();

  const hooksFor = (request: string, signal: AbortSignal): ShardingHooks => ({
    signal,
    onProgress: throttle(PROGRESS_MS, (step: ShardingStep) => notify("sharding/progress", { request, step }))
      .push,
  });

  return {
    "sharding/draft": ({ prompt, sharder: choice, request }, signal) => {
      assertShardable(prompt);
      const hooks = hooksFor(request, signal);
      return withSharder(choice, hooks, (sharder) => {
        hooks.onProgress?.({ message: "Sharding" });
        return shardPrompt({ prompt: prompt.replace(/\r\n?/g, "\n").trim() }, sharder, signal);
      });
    },
    "sharding/review": ({ prompt, shards, answer }) => {
      const expect = checkFor(answer);
      return { expect, faults: faultsIn(prompt, shards, expect) };
    },
    "sharding/add": ({ path, task }) =>
      appendTasks(path, [{ id: asFileName(task.shards[0] ?? "").toLowerCase() || undefined, ...task }]),
    "sharding/survey": ({ path }) => surveyQuestions(path),
    "sharding/file": async ({ path, out, columns, sharder, request }, signal) => {
      const done = await shardFile(
        await readQuestions(path, columns),
        out,
        sharder,
        hooksFor(request, signal),
      );
      return { ...done, summary: describeSharded(done) };
    },
    "sharding/verifiable": async ({ path, only }) =>
      verifiable(basename(path), await loadTasks(path, only)).map(({ id }) => id),
    "sharding/verified": async ({ folder }) => verifiedRun(await (await standings.open(folder)).paired()),
    "sharding/standings": async ({ path, workspace }) =>
      standings.of(basename(path), (await currentTaskFile(path)).entries, runsFolder(workspace)),
    "sharding/curve": async ({ folder }) => {
      if (!RunFolder.exists(folder)) return null;
      const run = await standings.open(folder);
      const { manifest, state, done, total, failed } = await run.report();
      return { folder, manifest, state, done, total, failed, ...curveOf(await run.paired()) };
    },
    "sharding/tests": async ({ folder, view, last }) => {
      if (!RunFolder.exists(folder)) return [];
      const follower = followers.get(folder) ?? new TestFollower(folder);
      if (last) followers.delete(folder);
      else followers.set(folder, follower);
      return follower.news(view);
    },
  };
}
