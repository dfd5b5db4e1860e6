// The engine against Ollama, on the same tasks, model and sampling.
import { join } from "node:path";
import { readLines } from "../../server/jsonl";
import { resultSchema } from "../../server/runs/format";
import { unlost } from "../support/cli";
import { startOllama } from "../support/ollama";
import { timed } from "./timing";

export default async function experiment(folder: string) {
  const tasks = join(folder, "forms.tasks.jsonl");
  await unlost(["generate", "forms", "--count", 48, "--seed", 7, "--out", tasks]);

  async function run(name: string, flags: (string | number)[]) {
    const out = join(folder, name);
    const [seconds, { status, stderr }] = await timed(() =>
      unlost(["run", tasks, "--samples", 1, "--out", out, ...flags]),
    );
    if (status !== 0) throw new Error(stderr);
    const turns = (await readLines(join(out, "results.jsonl"), resultSchema)).flatMap(({ turns }) => turns);
    return { name, seconds, tokens: turns.reduce((sum, { replyTokens }) => sum + replyTokens, 0) };
  }

  await run("downloads", ["--limit", 1, "--max-tokens", 1]);
  const rows = [await run("engine, with its start", [])];
  for (const slots of [1, 4]) {
    const ollama = await startOllama("360M", { OLLAMA_NUM_PARALLEL: String(slots) });
    const flags = ["--model", ollama.model, "--url", ollama.url, "--context", 4096, "--concurrency", slots];
    try {
      await run(`warm-up ${slots}`, [...flags, "--limit", 1, "--max-tokens", 1]);
      rows.push(await run(`warm Ollama, ${slots} at once`, flags));
    } finally {
      await ollama.stop();
    }
  }
  return rows.map((row) => ({
    ...row,
    "times the engine's": Number((row.seconds / rows[0].seconds).toFixed(2)),
  }));
}
