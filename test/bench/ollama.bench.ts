// Ollama as the backend, against the same requests sent directly. Ollama's log tells what its cache saved.
import { join } from "node:path";
import { sum } from "simple-statistics";
import { loadTasks } from "../../server/runs/experiment";
import { settingsSchema } from "../../server/runs/format";
import { scripts } from "../../server/runs/plan";
import { unlost } from "../support/cli";
import { directClient, flagsOf, inWords, runCommand, SIZE, startWithSlots } from "./direct";
import { rounded, sized, verdict } from "./timing";

const TASKS = Number(sized("TASKS", 24));
const TOKENS = Number(sized("TOKENS", 1000));
const TARGET = 0.98;
const CACHE_LINE = /loading cache slot.* prompt=(\d+) used=(\d+)/g;

export default async function ollama(folder: string) {
  const file = join(folder, "forms.tasks.jsonl");
  await unlost(["generate", "forms", "--count", TASKS, "--seed", 7, "--out", file]);
  const settings = settingsSchema.parse({ samples: 1, maxTokens: TOKENS, context: 4096 });
  const conversations = [...scripts(await loadTasks(file), settings)];
  const isLaterTurn = conversations.flatMap(({ turns }) => turns.map((_, turn) => turn > 0));
  console.log(
    `SmolLM2-${SIZE}: ${TASKS} tasks × ${settings.views.join(", ")} × 1, up to ${TOKENS} tokens a reply`,
  );

  let log = "";
  const server = await startWithSlots(1, (text) => (log += text));
  const client = directClient(server, settings, true);
  async function measure(name: string, play: () => ReturnType<typeof client.play>) {
    await client.warmUp();
    log = "";
    const work = await play();
    const prompts = [...log.matchAll(CACHE_LINE)].map(([, length, cached]) => ({
      length: +length,
      cached: +cached,
    }));
    if (prompts.length !== isLaterTurn.length)
      throw new Error(
        `Ollama's log tells of ${prompts.length} prompts, and ${isLaterTurn.length} were sent.`,
      );
    const hits = prompts.filter(
      ({ cached }, at) => isLaterTurn[at] && cached >= prompts[at - 1].length,
    ).length;
    const later = isLaterTurn.filter(Boolean).length;
    const read = sum(prompts.map(({ length, cached }) => length - cached));
    console.log(`${name}: ${inWords(work)}`);
    console.log(
      `  ${hits} of ${later} later turns found the turn before in the cache; ${read} of ${sum(prompts.map(({ length }) => length))} prompt tokens were read`,
    );
    return { ...work, allCached: hits === later };
  }

  try {
    const direct = await measure("Directly", () => client.play(conversations, 1));
    const flags = ["--model", server.model, "--url", server.url, ...flagsOf(settings)];
    const ours = await measure("Unlost, whole process", () => runCommand(file, join(folder, "run"), flags));
    const ratio = direct.seconds / ours.seconds;
    console.log(
      `${rounded(ratio, 3)}x. Target ${TARGET}x with every prefix cached: ${verdict(ratio >= TARGET && ours.allCached)}`,
    );
  } finally {
    await server.stop();
  }
}
