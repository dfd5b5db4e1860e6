// How long a keystroke waits for its diagnostics, from didChange to publishDiagnostics, and how long `check` takes.
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { quantile } from "simple-statistics";
import { asLines } from "../../server/jsonl";
import { generateTasks } from "../../server/tasks/generate";
import { readTaskFile } from "../../server/tasks/read";
import { unlost } from "../support/cli";
import { startLanguageClient } from "../support/language-client";
import { hasSharedData, sharedData } from "../support/shared-data";
import { timed } from "./timing";

/** It passes through broken JSON and back. */
const TYPED = '"I need 3 more.",';
const KEYSTROKE_MS = 50;

async function files(count: number): Promise<Record<string, () => string>> {
  const tasks = generateTasks({ family: "mixed", count, seed: 0 });
  const reworded = hasSharedData && (await readTaskFile(sharedData("lic", "math.json"))).entries;
  return {
    clean: () => asLines(tasks),
    "3 warnings a task": () =>
      asLines(tasks.map((task) => ({ ...task, id: "same", full: `${task.full} Add 977.`, tag: "x" }))),
    "every line broken": () => asLines(tasks).replaceAll("]}\n", "],}\n"),
    ...(reworded && {
      "the benchmark's math, repeated": () =>
        asLines(tasks.map(({ id }, index) => ({ ...reworded[index % reworded.length].task, id }))),
    }),
  };
}

async function keystrokes(folder: string, text: string): Promise<{ open: number; times: number[] }> {
  const client = await startLanguageClient(folder);
  try {
    const [open, file] = await timed(() => client.open("typed.tasks.jsonl", text));
    const lines = text.split("\n");
    const times = [];
    for (const line of [0, 2500, 5000, 7500, 9999]) {
      const start = lines[line].indexOf('"shards":[') + '"shards":['.length;
      for (const [index, key] of [...TYPED].entries()) {
        await sleep(KEYSTROKE_MS);
        const at = { line, character: start + index };
        times.push((await timed(() => file.change({ start: at, end: at }, key)))[0]);
      }
    }
    return { open, times };
  } finally {
    client.stop();
  }
}

export default async function language(folder: string) {
  const [small, large] = [await files(10_000), await files(100_000)];
  const rows = [];
  for (const file of Object.keys(small)) {
    const { open, times } = await keystrokes(folder, small[file]());
    const path = join(folder, "large.tasks.jsonl");
    await writeFile(path, large[file]());
    const [check] = await timed(() => unlost(["check", path]));
    rows.push({
      file,
      "open 10,000": open,
      "keystroke, median": quantile(times, 0.5),
      "95th percentile": Number(quantile(times, 0.95).toFixed(3)),
      slowest: Math.max(...times),
      "check 100,000": check,
    });
  }
  return rows;
}
