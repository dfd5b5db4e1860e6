// How long a busy run takes to end after Ctrl+C.
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { RunFolder } from "../../server/runs/folder";
import { startUnlost } from "../support/cli";
import { startOllama } from "../support/ollama";
import { timed } from "./timing";

export default async function stopping(folder: string) {
  async function stop(backend: string, flags: string[]) {
    const out = join(folder, backend);
    const { child, ended } = startUnlost(["run", "media/starter.tasks.jsonl", "--out", out, ...flags]);
    while (!RunFolder.exists(out) && child.exitCode === null) await sleep(100);
    await sleep(3000);
    child.kill("SIGINT");
    const [seconds, { status }] = await timed(() => ended);
    return { backend, seconds, status };
  }

  const ollama = await startOllama("360M");
  const served = await stop("Ollama", ["--model", ollama.model, "--url", ollama.url]).finally(ollama.stop);
  return [served, await stop("engine", [])];
}
