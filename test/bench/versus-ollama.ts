// The engine's whole process against the same conversations on a warm Ollama, at its best number of slots.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { loadTasks } from "../../server/runs/experiment";
import { settingsSchema } from "../../server/runs/format";
import { scripts } from "../../server/runs/plan";
import type { ModelServer } from "../support/ollama";
import { directClient, flagsOf, inWords, runCommand, SIZE, startWithSlots, type Work } from "./direct";
import { rounded, sized, verdict } from "./timing";

/** The variables UNLOST_BENCH_TASKS, _VIEWS, _TOKENS and _SLOTS change these. */
export interface Race {
  tasks: number;
  views: string;
  samples: number;
  tokens: number;
  /** The numbers of slots to try, each on the first `probe` conversations. */
  slots: string;
  probe: number;
  target: number;
}

const speed = ({ tokens, seconds }: Work) => tokens / seconds;

export async function versusOllama(folder: string, file: string, race: Race) {
  if (!existsSync(file)) return console.log(`Skipped: ${file} is absent.`);
  const maxTokens = Number(sized("TOKENS", race.tokens));
  const settings = settingsSchema.parse({
    views: sized("VIEWS", race.views).split(","),
    samples: race.samples,
    maxTokens,
    context: maxTokens > 256 ? 8192 : 4096,
  });
  const tasks = (await loadTasks(file)).slice(0, Number(sized("TASKS", race.tasks)));
  const conversations = [...scripts(tasks, settings)];
  console.log(
    `SmolLM2-${SIZE}: ${tasks.length} tasks × ${settings.views.join(", ")} × ${race.samples}, up to ${maxTokens} tokens a reply`,
  );

  const model = ["--model", `hf:HuggingFaceTB/SmolLM2-${SIZE}-Instruct`];
  // Any download or install is not timed, and both sides find their files in the system's cache.
  const least = ["--limit", 1, "--views", "full", "--samples", 1, "--max-tokens", 1];
  await runCommand(file, join(folder, "ready"), [...model, ...least]);
  const ours = await runCommand(file, join(folder, "run"), [
    ...model,
    ...flagsOf(settings),
    "--limit",
    tasks.length,
  ]);
  console.log(`The engine, whole process: ${inWords(ours)}`);

  const servers: ModelServer[] = [];
  try {
    const probes = [];
    for (const slots of sized("SLOTS", race.slots).split(",").map(Number)) {
      servers.push(await startWithSlots(slots));
      const client = directClient(servers.at(-1), settings);
      await client.warmUp();
      const work = await client.play(conversations.slice(0, race.probe), slots);
      console.log(
        `Probe of Ollama with ${slots} at once, first ${race.probe} conversations: ${inWords(work)}`,
      );
      probes.push({ slots, client, ...work });
    }
    // The best probe counts as the first part of Ollama's work.
    const [{ slots, client, ...first }] = probes.sort((a, b) => speed(b) - speed(a));
    const rest = await client.play(conversations.slice(race.probe), slots);
    const theirs = { seconds: first.seconds + rest.seconds, tokens: first.tokens + rest.tokens };
    console.log(`Ollama (q8_0), warm, ${slots} at once: ${inWords(theirs)}`);
    const ratio = theirs.seconds / ours.seconds;
    console.log(
      `${rounded(ratio)}x in time, ${rounded(speed(ours) / speed(theirs))}x in tokens a second. Target ${race.target}x: ${verdict(ratio >= race.target)}`,
    );
  } finally {
    await Promise.all(servers.map((server) => server.stop()));
  }
}
