import { cpSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { reliability } from "../../server/inspection/reliability";
import { generateTasks } from "../../server/tasks/generate";
import { AblationFolder } from "../../server/training/ablation/folder";
import { JobFolder } from "../../server/training/folder";
import { unlost } from "../support/cli";
import { startOllama } from "../support/ollama";
import { scratch, taskFile } from "../support/scratch";
import { tinyModel } from "../support/tiny-model";

const forms = generateTasks({ family: "forms", count: 20, seed: 1 });
const small = [
  "--batch",
  3,
  "--middle-tokens",
  6,
  "--answer-tokens",
  8,
  "--validation-tasks",
  2,
  "--test-tasks",
  2,
];
const patiently = { timeout: 120_000, interval: 20 };

let tiny: string;
beforeAll(async () => {
  tiny = await tinyModel();
});

const train = (out: string, flags: (string | number)[], tasks: unknown[] = forms) => [
  ...["train", taskFile(tasks), "--model", tiny, "--out", out],
  ...small,
  ...flags,
];
const dashboard = async (out: string) => (await JobFolder.open(out)).dashboard();

test("detached jobs take turns, and tasks without checks get a verdict from δ", async () => {
  const [first, second] = [scratch(), scratch()];
  const unchecked = forms.map(({ shards }) => ({ shards }));
  onTestFinished(async () => void (await unlost(["jobs", "stop", first])));
  expect((await unlost(train(first, ["--steps", 100_000, "--detach"]))).json.state).toBe("running");
  await unlost(train(second, ["--steps", 2, "--detach"], unchecked));
  await vi.waitFor(
    async () => expect((await dashboard(second)).phase?.message).toMatch(/Waiting/),
    patiently,
  );

  expect((await unlost(["jobs", "stop", first])).json.state).toBe("stopped");
  await vi.waitFor(async () => expect((await dashboard(second)).state).toBe("finished"), patiently);
  const { json } = await unlost(["jobs", "show", second]);
  expect(json).toMatchObject({
    before: null,
    after: null,
    verdict: { before: { drift: expect.closeTo(0, 5) } },
  });
  expect(json.verdict.after.drift).toBeGreaterThan(0);
  expect(json.verdict.text).toMatch(/no checks/);
});

test("an ablation stops and resumes, measures the base model once, and outlives a variant that fails", async () => {
  const [out, page] = [scratch(), join(scratch(), "ablation.html")];
  const variants = ["--variant", "no-middle-loss", "learningRate=1e30"];
  const ablate = [
    "ablate",
    ...train(out, ["--steps", 3, "--seeds", 1, "--middle-turns", "all", ...variants]).slice(1),
  ];
  onTestFinished(async () => void (await unlost(["jobs", "stop", out])));
  expect((await unlost([...ablate, "--detach"])).json.state).toBe("running");
  expect((await unlost(["jobs", "stop", out])).json.state).toBe("stopped");

  const { status, json } = await unlost([...ablate, "--html", page]);
  expect([status, json.state]).toEqual([1, "failed"]);
  expect(json.variants.map(({ name, sharded }) => [name, sharded?.change?.real])).toEqual([
    ["base model", undefined],
    ["baseline", undefined],
    ["no-middle-loss", false],
    ["learningRate=1e30", undefined],
  ]);
  expect(readFileSync(page, "utf8")).toMatch(/learningRate=1e30, seed 0: .*not a number/);
  const [baseline, variant] = (await AblationFolder.open(out)).queue.map(({ folder }) => folder);
  // The heat map needs w without the engine, so it has a copy of the formula.
  const middles = (await baseline.dashboard()).lessons.filter(({ branch }) => branch === "middle");
  expect(middles.length).toBeGreaterThan(1);
  expect(middles.at(-1).weight).toBeCloseTo(reliability(middles.map(({ delta }) => delta)), 9);
  const before = (folder) => readFileSync(join(folder.evaluation("before"), "run.json"), "utf8");
  expect(before(variant)).toBe(before(baseline));
  expect((await variant.dashboard()).steps.map(({ loss }) => loss.middle)).toEqual(Array(3).fill(undefined));
  expect((await unlost([...ablate, "--seeds", 2])).json.error).toMatch(/seeds was \[0\] and is now \[0,1\]/);
});

test("a loss that is not a number ends the job with the cause", async () => {
  const { status, json } = await unlost(train(scratch(), ["--steps", 9, "--learning-rate", 1e30]));
  expect([status, json.adapter]).toEqual([2, null]);
  expect(json.error).toMatch(/not a number.*lower learning rate/);
});

test("before it starts, a job warns of what it cannot export and refuses what cannot fit", async () => {
  const [model, out] = [scratch(), join(scratch(), "job")];
  cpSync(tiny.slice("hf:".length), model, { recursive: true });
  const config = JSON.parse(readFileSync(join(model, "config.json"), "utf8"));
  const planFor = (changes: object, ...flags: string[]) => {
    writeFileSync(join(model, "config.json"), JSON.stringify({ ...config, ...changes }));
    return unlost(["train", taskFile(forms), "--model", `hf:${model}`, "--out", out, ...flags]);
  };
  const { json } = await planFor({ model_type: "gemma" }, "--dry-run", "--preset", "paper");
  expect(json.recipe).toMatchObject({ steps: 100, batch: 64, rank: 64, alpha: 128, learningRate: 5e-6 });
  expect(json.warnings[0]).toMatch(/gemma model cannot be exported/);
  expect((await planFor({ hidden_act: "gelu" }, "--dry-run")).json.warnings[0]).toMatch(/GGUF.*gelu/);
  expect((await planFor({ hidden_size: 1e6, num_hidden_layers: 1000 })).json.error).toMatch(
    /GB of memory.*smaller model/,
  );
  expect(existsSync(out)).toBe(false);
});

test("a real model goes from an Ollama name to its source, through training, and back into Ollama", async () => {
  const ollama = await startOllama();
  const name = "unlost-trained-in-a-test";
  onTestFinished(async () => {
    await fetch(`${ollama.url}/api/delete`, { method: "DELETE", body: JSON.stringify({ model: name }) });
    await ollama.stop();
  });
  const [tasks, out, env] = [taskFile(forms), scratch(), { OLLAMA_HOST: ollama.url }];
  const source = "hf:HuggingFaceTB/SmolLM2-135M-Instruct";
  expect((await unlost(["train", tasks, "--model", ollama.model], env)).json.error).toContain(source);

  const { json } = await unlost(["train", tasks, "--model", source, "--steps", 2, "--out", out, ...small]);
  const quick = ["--limit", 1, "--samples", 1, "--max-tokens", 8];
  const adapted = await unlost([
    "run",
    tasks,
    "--model",
    source,
    "--adapter",
    json.adapter,
    "--out",
    scratch(),
    ...quick,
  ]);
  expect(adapted.status).toBe(0);
  expect(await unlost(["export", out, "--ollama", name], env)).toMatchObject({
    status: 0,
    json: { ollama: name },
  });
  expect((await unlost(["export", out, "--ollama", name], env)).status).toBe(2);
  expect(
    (await unlost(["run", tasks, "--model", `ollama:${name}`, "--out", scratch(), ...quick], env)).status,
  ).toBe(0);
});
