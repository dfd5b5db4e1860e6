// Runs and annotations on a bad day. docs/faults.md has the counts.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Ollama } from "ollama";
import { describe, expect, onTestFinished, test } from "vitest";
import { asLines } from "../../server/jsonl";
import { startUnlost, unlost } from "../support/cli";
import {
  aimAt,
  canMount,
  descendantsOf,
  ENGINE_COMMAND,
  hasPs,
  lapseLocks,
  ledgerOf,
  randomFor,
  smallDisk,
  startedBy,
  until,
} from "../support/faults";
import { startLanguageClient } from "../support/language-client";
import { mockOllama } from "../support/mock-models";
import { stream } from "../support/mock-server";
import { nameOf, startOllama } from "../support/ollama";
import { linesOf, scratch, taskFile } from "../support/scratch";
import { startScriptedOllama } from "../support/scripted-server";
import { sums } from "../support/sums";
import { tinyModel } from "../support/tiny-model";

const VIEWS = 3;
const never = new Promise(() => {});

async function startWindow(workspace: string, launcher?: string[]) {
  const { connection, stop, pid } = await startLanguageClient(workspace, [workspace], launcher);
  onTestFinished(stop);
  const ref = { file: join(workspace, "día 1.chats.jsonl"), id: "a" };
  const call = (method: string, params: object) => connection.sendRequest<never>(method, params);
  return {
    pid,
    stop,
    call,
    /** Gives the run's ending, or the message of its failure. */
    run: (folder: string, tasks: string, settings: object, url?: string): Promise<string> =>
      call("runs/start", {
        folder,
        experiment: { tasks, settings: { samples: 1, ...settings } },
        execution: { access: { url }, concurrency: 2 },
      }).catch(({ message }) => message),
    annotate: (note: string) => call("annotations/edit", { ref, edit: { type: "add", note } }),
    notes: async (): Promise<string[]> =>
      (await call("chats/read", { ref })).annotations.map(({ note }) => note),
  };
}

function withChat(folder = scratch()): string {
  const messages = [
    { role: "user", content: "Hi" },
    { role: "assistant", content: "Hello" },
  ];
  writeFileSync(join(folder, "día 1.chats.jsonl"), asLines([{ id: "a", messages }]));
  return folder;
}

const lost = (tasks: string, url: string, out: string) => [
  ...["run", tasks, "--model", "ollama:lost", "--url", url, "--samples", 1, "--out", out],
];

describe.skipIf(!hasPs)("kill -9", () => {
  test("of the worker, 27 times, while it plays a run and writes annotations", async () => {
    const random = randomFor("worker");
    const workspace = withChat();
    const [tasks, folder] = [
      taskFile(sums(200), workspace),
      join(workspace, ".unlost", "runs", "première fois"),
    ];
    // The server answers only so many calls in each life, so the run outlasts the kills on any machine.
    let callsLeft = 0;
    const { url } = await startScriptedOllama(() => (callsLeft-- > 0 ? sleep(2) : never));
    const ledger = ledgerOf(folder);
    const confirmed: string[] = [];

    for (let life = 0; life < 27; life++) {
      const window = await startWindow(workspace);
      const kill = aimAt(window.pid);
      callsLeft = 28;
      const running = window.run(folder, tasks, { model: "ollama:lost" }, url);
      const annotating = (async () => {
        for (let count = 0; count < 30; count++) {
          await window.annotate(`${life}.${count}`);
          confirmed.push(`${life}.${count}`);
        }
      })().catch(({ message }) => expect(message).toMatch(/connection/i));
      const moment = random.integer(8, 27);
      // Some die before their first call, while the folder is made or tidied.
      await (life % 4 === 0 ? sleep(random.integer(0, 150)) : until(() => callsLeft <= moment, 1));
      await kill();
      window.stop();
      expect(await running).toMatch(/connection/i);
      await annotating;
      ledger.audit();
      lapseLocks(workspace);
    }

    const window = await startWindow(workspace);
    expect(await window.call("runs/list", { workspace })).toMatchObject([
      { state: "stopped", done: ledger.audit() },
    ]);
    callsLeft = Infinity;
    expect(await window.call("runs/resume", { folder, execution: { access: { url } } })).toBe("finished");
    expect([ledger.audit(), linesOf(folder, "results.jsonl").length]).toEqual([200 * VIEWS, 200 * VIEWS]);
    const notes = await window.notes();
    expect(confirmed.length).toBeGreaterThan(0);
    expect(notes).toEqual([...new Set(notes)]);
    expect(notes.filter((note) => confirmed.includes(note)).sort()).toEqual(confirmed.sort());
  });

  test("of the engine, twice, and of the worker that has one, during a run", async () => {
    const random = randomFor("engine");
    const [workspace, settings] = [scratch(), { model: await tinyModel(), maxTokens: 12 }];
    const [tasks, folder] = [taskFile(sums(40), workspace), join(workspace, "run")];
    const ledger = ledgerOf(folder);
    const window = await startWindow(workspace);

    for (const victim of ["engine", "engine", "worker"]) {
      const goal = ledger.audit() + random.integer(1, 6);
      const running = window.run(folder, tasks, settings);
      const engine = await startedBy(window.pid, ENGINE_COMMAND);
      const kill = aimAt(victim === "engine" ? engine : window.pid);
      await until(() => ledger.count() >= goal);
      await sleep(random.integer(0, 30));
      await kill();
      if (victim === "engine") expect(await running).toMatch(/The engine stopped \(SIGKILL.*then resume/);
    }
    expect(ledger.audit()).toBeLessThan(40 * VIEWS);
    lapseLocks(workspace);
    const next = await startWindow(workspace);
    expect(await next.call("runs/resume", { folder, execution: { access: {} } })).toBe("finished");
    expect([ledger.audit(), linesOf(folder, "results.jsonl").length]).toEqual([40 * VIEWS, 40 * VIEWS]);
  });

  test("of the worker ends a model's program that never would", async () => {
    const reply = "```python\ndef f():\n    while True: pass\n```";
    const { url } = await mockOllama.start(stream([mockOllama.piece(reply), mockOllama.end()]));
    const workspace = scratch();
    const python = { function: "f", tests: [{ args: [], returns: 1 }], seconds: 60 };
    const tasks = taskFile([{ shards: ["Write f.", "It returns 1."], expect: { python } }], workspace);
    const window = await startWindow(workspace);
    const running = window.run(join(workspace, "run"), tasks, { model: "ollama:tiny", views: ["full"] }, url);
    const sandbox = startedBy(window.pid, /deno.*snapshot\.bin$/);
    expect(await Promise.race([running, sandbox])).toBeTypeOf("number");
    await sleep(randomFor("sandbox").integer(800, 1200));
    await aimAt(window.pid)();
  });

  test("of Ollama, 3 times", async () => {
    const random = randomFor("ollama");
    const [tasks, out, model] = [taskFile(sums(14)), scratch(), "unlost-killed-in-a-test"];
    const flags = ["--model", `ollama:${model}`, "--samples", 1, "--max-tokens", 3, "--concurrency", 2];
    const ledger = ledgerOf(out);
    const start = async () => {
      const { url, stop } = await startOllama();
      onTestFinished(stop);
      const client = new Ollama({ host: url });
      await client.create({ model, from: nameOf("135M"), parameters: { num_thread: 1 } });
      return { client, command: startUnlost(["run", tasks, "--url", url, "--out", out, ...flags]) };
    };

    for (let life = 0; life < 3; life++) {
      const goal = ledger.audit() + random.integer(1, 3);
      const { command } = await start();
      const ollama = await startedBy(process.pid, /ollama serve/);
      await until(() => ledger.count() >= goal);
      await sleep(random.integer(0, 40));
      const runners = descendantsOf(ollama);
      process.kill(ollama, "SIGKILL");
      // Ollama leaves these behind, and they are not Unlost's to end.
      for (const { pid } of runners) process.kill(pid, "SIGKILL");
      expect(await command.ended).toMatchObject({
        status: 2,
        json: { error: expect.stringMatching(/Cannot reach Ollama.*Start/) },
      });
    }
    ledger.audit();
    const { client, command } = await start();
    const { status } = await command.ended;
    await client.delete({ model });
    expect([status, ledger.audit(), linesOf(out, "results.jsonl").length]).toEqual([
      0,
      14 * VIEWS,
      14 * VIEWS,
    ]);
  });
});

describe("two windows or commands", () => {
  test("a run's second writer is refused while the first lives, and gets its turn once that is dead", async () => {
    let answer = () => {};
    const gate = new Promise<void>((resolve) => (answer = resolve));
    const [held, free] = [await startScriptedOllama(() => gate), await startScriptedOllama()];
    const workspace = scratch();
    const [tasks, busy, abandoned] = [taskFile(sums(5), workspace), scratch(), scratch()];
    const running = (await startWindow(workspace)).run(busy, tasks, { model: "ollama:lost" }, held.url);
    await until(() => held.chats().length === 2);
    const doomed = startUnlost(lost(tasks, held.url, abandoned));
    await until(() => held.chats().length > 2);
    doomed.child.kill("SIGKILL");

    // Here alone, a lock lapses in its own time.
    const [refused, resumed] = await Promise.all(
      [busy, abandoned].map((out) => unlost(lost(tasks, free.url, out))),
    );
    expect(refused).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/Waiting for another window[^]*is working in/),
    });
    expect(resumed.status).toBe(0);
    answer();
    expect(await running).toBe("finished");
    expect([busy, abandoned].map((folder) => ledgerOf(folder).audit())).toEqual([5 * VIEWS, 5 * VIEWS]);
  });

  test("two workers annotate one chat at once", async () => {
    const workspace = withChat();
    const windows = await Promise.all([startWindow(workspace), startWindow(workspace)]);
    const notes = Array.from({ length: 40 }, (_, index) => `note ${index}`);
    await Promise.all(notes.map((note, index) => windows[index % 2].annotate(note)));
    for (const window of windows) expect((await window.notes()).sort()).toEqual(notes.sort());
  });
});

describe.skipIf(!canMount())("a full disk", () => {
  const FULL = /Cannot write .*The disk is full\. Make room/;

  test("stops a run at its start and three times on its way", async () => {
    const random = randomFor("disk");
    const { folder, launcher, seen, leave } = await smallDisk();
    const [{ url }, out] = [await startScriptedOllama(), join(folder, "run")];
    const run = (tasks = taskFile(sums(100))) => unlost(lost(tasks, url, out), {}, launcher);
    const ledger = ledgerOf(seen(out));
    for (const kilobytes of [4, 28, random.integer(4, 12), random.integer(4, 12)]) {
      leave(kilobytes);
      expect(await run()).toMatchObject({ status: 2, json: { error: expect.stringMatching(FULL) } });
      if (ledger.audit() > 0) expect(readFileSync(seen(join(out, "results.jsonl")), "utf8")).toMatch(/\}\n$/);
    }
    expect(ledger.audit()).toBeGreaterThan(0);
    leave(10_000);
    expect([(await run()).status, ledger.audit()]).toEqual([0, 100 * VIEWS]);
  });

  test("refuses an annotation, an undo and an import, and keeps what was there", async () => {
    const { folder, launcher, seen, leave } = await smallDisk();
    withChat(seen(folder));
    const path = join(folder, "día 1.chats.jsonl");
    const window = await startWindow(folder, launcher);
    const [first, second] = ["a", "b"].map((letter) => letter.repeat(3000));
    await window.annotate(first);
    const files = () =>
      ["chats", "annotations"].map((kind) => readFileSync(seen(join(folder, `día 1.${kind}.jsonl`)), "utf8"));
    const before = files();
    const attempts = [
      () => window.call("annotations/undo", { path }),
      () => window.annotate(second),
      () =>
        window.call("chats/import", {
          from: { text: "User: A\nAssistant: B" },
          workspace: folder,
          out: path,
        }),
    ];
    leave(0);
    for (const attempt of attempts) await expect(attempt()).rejects.toThrow(FULL);
    expect(files()).toEqual(before);
    leave(100);
    for (const attempt of attempts) await attempt();
    expect(await window.notes()).toEqual([second]);
  });
});
