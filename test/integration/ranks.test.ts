// Two CPU processes on loopback stand in for two GPUs, and for two machines.
import { once } from "node:events";
import { cpSync, renameSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { preparePython } from "../../server/backends/embedded/environment";
import { generateTasks } from "../../server/tasks/generate";
import { JobFolder } from "../../server/training/folder";
import { startUnlost, unlost } from "../support/cli";
import { aimAt, descendantsOf, hasPs, until } from "../support/faults";
import { linesOf, scratch, taskFile } from "../support/scratch";
import { tinyModel } from "../support/tiny-model";
import { distance, weightsOf } from "../support/weights";

const STEPS = 8;
// Updates of one and of two conversations, so that a rank sometimes has nothing to learn from.
const RECIPE = `--steps ${STEPS} --batch 5 --updates 3 --learning-rate 0.003 --ema 0.8 --validate-every 2
  --middle-tokens 5 --answer-tokens 6 --validation-tasks 2 --test-tasks 2 --preset paper-objective`.split(
  /\s+/,
);

let tiny: string;
let python: string;
beforeAll(async () => {
  [tiny, python] = [await tinyModel(), await preparePython()];
});

/** Each command has a machine of its own, as far as turns at a device go. */
function onMachine(...args: (string | number)[]) {
  const env = {
    UNLOST_CACHE: scratch(),
    UNLOST_PYTHON: python,
    CUDA_VISIBLE_DEVICES: "",
    OMP_NUM_THREADS: "1",
  };
  const started = startUnlost(args, env);
  onTestFinished(() => void started.child.kill("SIGKILL"));
  return started;
}

async function prepared(model = tiny): Promise<string> {
  const [out, tasks] = [scratch(), taskFile(generateTasks({ family: "forms", count: 20, seed: 1 }))];
  const flags = ["--model", model, "--out", out, "--prepare", ...RECIPE];
  expect((await unlost(["train", tasks, ...flags], { UNLOST_PYTHON: "none" })).status).toBe(0);
  return out;
}

function copyOf(folder: string): string {
  const copy = scratch();
  cpSync(folder, copy, { recursive: true });
  return copy;
}

async function freeAddress(): Promise<string> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as { port: number };
  await once(server.close(), "close");
  return `127.0.0.1:${port}`;
}

const testReplies = (job: string) =>
  linesOf(job, "evaluations", "after", "results.jsonl")
    .map((result) => JSON.stringify(result, (key, value) => (key === "seconds" ? undefined : value)))
    .sort();

const tensorsOf = (job: string, step: number, file: string) =>
  weightsOf(join(job, "checkpoints", `step-${step}`), file);

test.skipIf(!hasPs)(
  "two ranks that lose one, and resume as two machines, learn what one does in a copied folder",
  async () => {
    const model = copyOf(tiny.slice("hf:".length));
    const job = await prepared(`hf:${model}`);
    const moved = join(scratch(), "model");
    renameSync(model, moved);
    const resume = (folder: string, ...flags: (string | number)[]) =>
      onMachine("jobs", "resume", folder, "--model-folder", moved, ...flags);

    const onServer = copyOf(job);
    expect((await onMachine("jobs", "resume", onServer).ended).json.error).toMatch(
      /no model.*--model-folder/,
    );
    const alone = resume(onServer).ended;

    const first = resume(job, "--gpus", 2);
    const folder = await JobFolder.open(job);
    await until(async () => first.child.exitCode !== null || (await folder.status()).step >= 3);
    const signalAndOutwait = aimAt(first.child.pid);
    const ranks = descendantsOf(first.child.pid).filter(({ command }) =>
      / -u -m engine\.ranks/.test(command),
    );
    expect(ranks).toHaveLength(2);
    process.kill(ranks[1].pid, "SIGKILL");
    // This signal does nothing to a running process: the command and all its ranks end by themselves.
    await signalAndOutwait("SIGCONT");
    expect(await first.ended).toMatchObject({
      status: 2,
      json: { state: "failed", error: expect.stringMatching(/several devices stopped.*then resume/) },
    });

    const machines = ["--machines", 2, "--leader", await freeAddress()];
    const [leader, other] = await Promise.all([
      resume(job, ...machines).ended,
      onMachine("jobs", "join", "--model", tiny, "--machine", 1, ...machines).ended,
    ]);
    expect([leader.status, other.status, (await alone).status], leader.stderr + other.stderr).toEqual([
      0, 0, 0,
    ]);
    expect(leader.stderr).toMatch(/unlost jobs join .* --machine 1/);
    const starts = linesOf(job, "events.jsonl").filter(({ type }) => type === "started");
    expect(starts[1].step).toBeGreaterThanOrEqual(2);

    const copiedBack = copyOf(onServer);
    const [one, two] = await Promise.all([
      (await JobFolder.open(copiedBack)).dashboard(),
      folder.dashboard(),
    ]);
    expect(one).toMatchObject({ state: "finished", runs: { after: expect.stringContaining(copiedBack) } });
    expect(two.lessons.map(({ reply }) => reply)).toEqual(one.lessons.map(({ reply }) => reply));
    expect(two.steps.map(({ entropy }) => entropy)).toEqual(
      one.steps.map(({ entropy }) => expect.closeTo(entropy, 4)),
    );
    expect(testReplies(job)).toEqual(testReplies(copiedBack));
    // The second file has the teacher and the optimiser's moments.
    for (const file of ["adapter_model", "state"])
      expect(distance(tensorsOf(job, STEPS, file), tensorsOf(copiedBack, STEPS, file))).toBeLessThan(1e-5);
    expect(
      distance(tensorsOf(job, STEPS, "adapter_model"), tensorsOf(job, 0, "adapter_model")),
    ).toBeGreaterThan(0.01);
  },
);

test("flags and launchers that cannot work are refused with the cause", async () => {
  const job = await prepared();
  const errorOf = async (...flags: (string | number)[]) =>
    (await onMachine("jobs", "resume", job, ...flags).ended).json.error;
  expect(await errorOf("--machines", 2)).toMatch(/need both/);
  expect(await errorOf("--launcher", "no-such-launcher --flag")).toMatch(/no program named no-such-launcher/);
  expect(await errorOf("--launcher", `"${python}"`)).toMatch(/set up no ranks/);
});
