// Fine-tunes on a bad day. docs/faults.md has the counts.
import { existsSync, readdirSync, statSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { preparePython } from "../../server/backends/embedded/environment";
import { generateTasks } from "../../server/tasks/generate";
import { JobFolder } from "../../server/training/folder";
import { startUnlost } from "../support/cli";
import {
  aimAt,
  canMount,
  ENGINE_COMMAND,
  hasPs,
  lapseLocks,
  randomFor,
  smallDisk,
  startedBy,
  until,
} from "../support/faults";
import { linesOf, scratch, taskFile } from "../support/scratch";
import { tinyModel } from "../support/tiny-model";
import { distance, weightsOf } from "../support/weights";

const small = "--batch 3 --middle-tokens 6 --answer-tokens 8 --validation-tasks 2 --test-tasks 2".split(" ");

/** With a cache of its own, so that a killed job holds no lock on the user's device. */
async function trainer(flags: (string | number)[], launcher?: string[]) {
  const tasks = taskFile(generateTasks({ family: "forms", count: 20, seed: 1 }));
  const [model, cache] = [await tinyModel(), scratch()];
  const env = { UNLOST_PYTHON: await preparePython(), UNLOST_CACHE: cache, OMP_NUM_THREADS: "1" };
  const train = (out: string, ...more: (string | number)[]) => {
    const command = startUnlost(
      ["train", tasks, "--model", model, "--out", out, ...small, ...flags, ...more],
      env,
      launcher,
    );
    onTestFinished(() => void command.child.kill("SIGKILL"));
    return command;
  };
  return { train, cache };
}

test.skipIf(!hasPs)(
  "a job ends with the adapter of an unbroken one after 4 kills, 2 of its engine, a torn line, a stop and a rival",
  async () => {
    const random = randomFor("job");
    const flags = ["--steps", 30, "--validate-every", 3, "--learning-rate", 0.003, "--ema", 0.8];
    const { train, cache } = await trainer(flags);
    const [unbroken, broken] = [scratch(), scratch()];
    const reference = (await trainer(flags)).train(unbroken).ended;

    const events = join(broken, "events.jsonl");
    const starts = () => (existsSync(events) ? linesOf(events).filter(({ type }) => type === "started") : []);
    const dashboard = async () => (await JobFolder.open(broken)).dashboard();
    const faults = [
      "kill",
      ...random.shuffled(["kill", "kill", "kill and tear", "engine", "engine"]),
      "stop",
    ];
    let stoppedAt;
    for (const [life, fault] of faults.entries()) {
      const startsBefore = starts().length;
      const job = train(broken);
      await until(() => starts().length > startsBefore);
      const engine = await startedBy(job.child.pid, ENGINE_COMMAND);
      // The first dies while its engine loads, and each of the others a step or more further on.
      const goal = life && Math.max(2 * life + random.integer(0, 2), starts().at(-1).step + 1);
      const kill = aimAt(fault === "engine" ? engine : job.child.pid);
      const folder = await JobFolder.open(broken);
      await until(async () => (await folder.status()).step >= goal);
      const stepSeconds = (await folder.dashboard()).steps.at(-1)?.seconds ?? 1;
      await sleep(stepSeconds * random.integer(0, 1000));
      await kill(fault === "stop" ? "SIGINT" : "SIGKILL");
      const outcome = (await job.ended).json;
      lapseLocks(broken, cache);
      if (fault === "kill and tear") truncateSync(events, statSync(events).size - random.integer(1, 20));
      if (fault === "engine") expect(outcome.error).toMatch(/The engine stopped \(SIGKILL.*then resume/);
      if (fault === "stop") stoppedAt = outcome.steps;
      expect((await dashboard()).state).toBe({ engine: "failed", stop: "stopped" }[fault] ?? "interrupted");
    }

    const { status, json } = await reference;
    expect(status).toBe(0);
    expect(json).toMatchObject({
      steps: 30,
      before: { views: { sharded: { n: 2 } } },
      after: { views: { full: { n: 2 } } },
    });

    // The slower of two commands is refused, or finds the job finished.
    for (const { json: each } of await Promise.all([train(broken).ended, train(broken).ended])) {
      if (each.error) expect(each.error).toMatch(/Another window or command is working in/);
      else expect(each.verdict).toEqual(json.verdict);
    }
    expect([starts().length, starts().at(-1).step]).toEqual([faults.length + 1, stoppedAt]);
    const { steps, validations, verdict } = await dashboard();
    expect(verdict).toEqual(json.verdict);
    expect(steps.map(({ step }) => step)).toEqual(Array.from({ length: 30 }, (_, i) => i + 1));
    expect(validations.map(({ step }) => step)).toEqual(Array.from({ length: 11 }, (_, i) => 3 * i));
    for (const folder of ["adapter", "checkpoints/step-30"])
      expect(distance(weightsOf(join(unbroken, folder)), weightsOf(join(broken, folder)))).toBeLessThan(1e-5);
    expect(
      distance(weightsOf(join(unbroken, "adapter")), weightsOf(join(unbroken, "checkpoints/step-0"))),
    ).toBeGreaterThan(1e-3);
    expect(readdirSync(broken, { recursive: true }).filter((name) => /\.(partial|lock)$/.test(name))).toEqual(
      [],
    );

    const changed = await train(broken, "--seed", 1).ended;
    expect([changed.status, changed.json.error]).toEqual([
      2,
      expect.stringContaining("seed was 0 and is now 1"),
    ]);
  },
);

test.skipIf(!canMount())(
  "a checkpoint that does not fit on the disk fails the job, which then resumes",
  async () => {
    const { folder, launcher, seen, leave } = await smallDisk();
    const { train } = await trainer(["--steps", 2], launcher);
    const out = join(folder, "job");
    const job = train(out);
    // The engine is still loading then.
    await until(() => statSync(seen(join(out, "events.jsonl")), { throwIfNoEntry: false })?.size);
    leave(12);
    expect(await job.ended).toMatchObject({
      status: 2,
      json: { state: "failed", error: expect.stringMatching(/Cannot write .*step-0\. The disk is full/) },
    });
    expect(readdirSync(seen(join(out, "checkpoints")))).toEqual([]);
    leave(1e6);
    expect(await train(out).ended).toMatchObject({ status: 0, json: { state: "finished", steps: 2 } });
  },
);
