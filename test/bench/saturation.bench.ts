// The editor's worker against a mock GPU server in another process. It is given no concurrency, and has to find it.
import { fork } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import pidusage from "pidusage";
import { unlost } from "../support/cli";
import { startLanguageClient } from "../support/language-client";
import { rounded, sized, verdict } from "./timing";

const SLOTS = 256;
const TOKENS_PER_SECOND = 50;
const SECONDS = Number(sized("SECONDS", 30));
const LOOK_SECONDS = 2;

export default async function saturation(folder: string) {
  const tasks = join(folder, "forms.tasks.jsonl");
  await unlost(["generate", "forms", "--count", 200, "--out", tasks]);
  const mock = fork(join(__dirname, "gpu-server.ts"), [SLOTS, TOKENS_PER_SECOND].map(String));
  const [{ port }] = await once(mock, "message");
  const worker = await startLanguageClient(folder);
  const look = async () => {
    mock.send("counts");
    const [[counts], { ctime }] = await Promise.all([once(mock, "message"), pidusage(worker.pid)]);
    return { ...counts, cpu: ctime / 1000, seconds: performance.now() / 1000 };
  };
  const between = (from, to) => ({
    "in flight": Math.round((to.inFlight - from.inFlight) / (to.steps - from.steps)),
    "tokens a second": Math.round((to.tokens - from.tokens) / (to.seconds - from.seconds)),
    "worker's share of a core": rounded((to.cpu - from.cpu) / (to.seconds - from.seconds)),
  });

  console.log(`The mock batches ${SLOTS} requests, each at ${TOKENS_PER_SECOND} tokens a second.`);
  try {
    const run = worker.connection.sendRequest("runs/start", {
      experiment: { tasks, settings: { model: "openai:mock", samples: 1000 } },
      folder: join(folder, "run"),
      execution: { access: { url: `http://127.0.0.1:${port}` } },
    });
    const looks = [await look()];
    for (let seconds = LOOK_SECONDS; seconds <= SECONDS; seconds += LOOK_SECONDS) {
      await Promise.race([run, sleep(1000 * LOOK_SECONDS)]);
      looks.push(await look());
      const figures = Object.entries(between(looks.at(-2), looks.at(-1)));
      console.log(`${seconds} s: ${figures.map(([name, value]) => `${name} ${value}`).join(", ")}`);
    }
    const late = between(looks[Math.floor((2 * looks.length) / 3) - 1], looks.at(-1));
    // A place is empty for a moment between a reply and the next request.
    const met = late["in flight"] >= 0.97 * SLOTS && late["worker's share of a core"] < 1;
    return { "the last third": { ...late, [`${SLOTS} under one core`]: verdict(met) } };
  } finally {
    worker.stop();
    mock.kill();
    pidusage.clear();
  }
}
