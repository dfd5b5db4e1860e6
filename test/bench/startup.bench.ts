// What a user waits for before any model works: the command's start, and opening and resuming a large run.
import { once } from "node:events";
import { readFile, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { median } from "simple-statistics";
import { connect } from "../../server/backends/connect";
import { asLines } from "../../server/jsonl";
import { loadTasks } from "../../server/runs/experiment";
import { settingsSchema } from "../../server/runs/format";
import { runWith } from "../../server/runs/run";
import { startUnlost, unlost } from "../support/cli";
import { startLanguageClient } from "../support/language-client";
import { execute } from "../support/programs";
import { instant, peakOf, TELL_PEAK } from "./instant";
import { sized, timed, verdict } from "./timing";

const CONVERSATIONS = Number(sized("CONVERSATIONS", 100_000));
const SAMPLES = 4;
const STARTS = 9;

function show(what: string, value: number, target: number, unit = "s") {
  console.log(`${what}: ${value} ${unit}, target ${target} ${unit}: ${verdict(value <= target)}`);
}

/** Answers every chat at once, and says when it is asked. */
async function startServer() {
  const reply = { choices: [{ delta: { content: "Noted." }, finish_reason: "stop" }] };
  const server = createServer(({ method }, response) => {
    if (method === "GET") return void response.writeHead(404).end();
    server.emit("chat");
    response.end(`data: ${JSON.stringify(reply)}\n\n`);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { server, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}` };
}

/** A run that lacks its last task. One sample is played and copied, since playing takes longer than all that is timed. */
async function nearlyFinished(tasks: string, out: string, url: string) {
  const backend = await connect("openai:mock", { url });
  backend.close();
  const model = { ...instant, info: backend.info };
  const settings = settingsSchema.parse({ model: "openai:mock", samples: 1 });
  const setup = { source: "forms.tasks.jsonl", tasks: await loadTasks(tasks), settings };
  await runWith({ model, helper: model }, setup, out, {}, { signal: new AbortController().signal });

  const [manifestPath, resultsPath] = [join(out, "run.json"), join(out, "results.jsonl")];
  const manifest = JSON.parse(await readFile(manifestPath, "utf8"));
  await writeFile(manifestPath, JSON.stringify({ ...manifest, settings: { ...settings, samples: SAMPLES } }));
  const results = (await readFile(resultsPath, "utf8"))
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line))
    .filter(({ task }) => task !== setup.tasks.at(-1).id)
    .flatMap((result) => Array.from({ length: SAMPLES }, (_, sample) => ({ ...result, sample })));
  const text = Buffer.from(asLines(results));
  console.log(`A run of ${results.length} conversations, ${Math.round(text.length / 1e6)} MB.`);
  return () => writeFile(resultsPath, text);
}

export default async function startup(folder: string) {
  const starts = [];
  for (let turn = 0; turn < STARTS; turn++)
    starts.push(
      (await timed(() => execute(process.execPath, [join(__dirname, "../../dist/cli.js"), "--help"])))[0],
    );
  show(`The command's start, median of ${STARTS}`, median(starts), 0.2);

  const [tasks, out] = [join(folder, "forms.tasks.jsonl"), join(folder, "run")];
  await unlost([
    "generate",
    "forms",
    "--count",
    Math.ceil(CONVERSATIONS / (3 * SAMPLES)) + 1,
    "--out",
    tasks,
  ]);
  const { server, url } = await startServer();
  const inNewWorker = async (
    work: (ask: (method: string, params: object) => Promise<unknown>) => Promise<void>,
  ) => {
    const { connection, stop } = await startLanguageClient(folder);
    await work((method, params) => connection.sendRequest(method, params)).finally(stop);
  };
  const untilAsked = async (work: Promise<unknown>) =>
    (await timed(() => Promise.race([once(server, "chat"), work])))[0];
  try {
    const restore = await nearlyFinished(tasks, out, url);
    await restore();
    await inNewWorker(async (ask) => {
      show(
        "Opening its report in the editor",
        (await timed(() => ask("runs/report", { folder: out })))[0],
        2,
      );
    });
    await inNewWorker(async (ask) => {
      const resumed = ask("runs/resume", { folder: out, execution: { access: { url } } });
      show("Resuming it in the editor, to the first request", await untilAsked(resumed), 2);
      await resumed;
    });

    await restore();
    const flags = ["--model", "openai:mock", "--url", url, "--out", out];
    const { ended } = startUnlost(["run", tasks, ...flags], { NODE_OPTIONS: TELL_PEAK });
    show("Resuming it by the command, to the first request", await untilAsked(ended), 2);
    const { status, stderr } = await ended;
    if (status !== 0) throw new Error(stderr);
    show("That command's peak memory, with its closing report", peakOf(stderr), 500, "MB");
  } finally {
    server.close().closeAllConnections();
  }
}
