// Whole runs on a server that misbehaves. server-faults.test.ts has single requests.
import { afterEach, describe, expect, test, vi } from "vitest";
import { settingsSchema } from "../../server/runs/format";
import { startRun } from "../../server/runs/run";
import { mockOllama, mockOpenAi } from "../support/mock-models";
import { answer, type Handler, passMinutes, type Received, stream } from "../support/mock-server";
import { linesOf, scratch } from "../support/scratch";
import { RIGHT, sums } from "../support/sums";

afterEach(() => void vi.useRealTimers());

const messagesOf = ({ body }: Received) => body.messages as { content: string }[];
const taskOf = (request: Received) => Number(/\d+/.exec(messagesOf(request)[1].content));
const isSecondTurn = (request: Received) => messagesOf(request).length === 4;
const refuse = (status: number, error = "busy", wait = "0") =>
  answer({ error }, status, { "retry-after": wait });
const VIEWS = ["sharded", "cleaned"];

describe.each([
  { ...mockOllama, model: "ollama:tiny" },
  { ...mockOpenAi, model: "openai:tiny" },
])("a run on $name", ({ start, piece, end, frame, model }) => {
  const right = stream([piece(RIGHT), end()]);
  const half = piece("The answer is 2");

  async function experiment(count: number, faulty: Handler) {
    let chat = faulty;
    const mock = await start((...call) => chat(...call));
    const folder = scratch();
    const setup = {
      source: "sums",
      tasks: sums(count),
      settings: settingsSchema.parse({ model, views: VIEWS, samples: 1 }),
    };
    const run = (concurrency = 64) =>
      startRun(
        setup,
        folder,
        { access: { url: mock.url }, concurrency },
        { signal: new AbortController().signal },
      );
    const results = () => linesOf(folder, "results.jsonl");
    const errors = () =>
      Object.fromEntries(results().flatMap(({ task, error }) => (error ? [[task, error]] : [])));

    /** On a mended server, which is asked for nothing that was finished. */
    async function expectToResume() {
      const finished = results().filter(({ error }) => !error);
      const asked = mock.chats().length;
      chat = right;
      expect(await run()).toBe("finished");
      const all = results();
      const added = all.slice(finished.length);
      expect(all.slice(0, finished.length)).toEqual(finished);
      expect(mock.chats().length - asked).toBe(added.flatMap(({ turns }) => turns).length);
      expect(all.map(({ task, view }) => `${task} ${view}`).sort()).toEqual(
        setup.tasks.flatMap(({ id }) => VIEWS.map((view) => `${id} ${view}`)).sort(),
      );
      expect(new Set(all.flatMap(({ turns, error }) => error ?? turns.map(({ reply }) => reply)))).toEqual(
        new Set([RIGHT]),
      );
    }
    return { mock, run, results, errors, expectToResume };
  }

  const faults: [Handler, string][] = [
    [stream([half]), "ended before the reply did"],
    [stream([half], "drop"), "connection was lost"],
    [stream([half, half.slice(0, 20)], "drop"), "connection was lost"],
    [(response) => response.destroy(), "connection was lost"],
    [stream([half, frame({ error: "runner died" })]), "runner died"],
    [stream([half, frame({ error: "Context size has been exceeded." })]), "does not fit the context"],
    [refuse(500, "out of order"), "answered 500 (out of order)"],
    [refuse(429), "answered 429 (busy). It stayed busy"],
    [refuse(503), "answered 503 (busy). It stayed busy"],
  ];

  test(`records each of ${faults.length} lasting faults as the error of one conversation, and outlives each when it passes`, async () => {
    const passed = new Set<number>();
    const { run, results, errors, expectToResume } = await experiment(
      2 * faults.length,
      (response, request) => {
        const task = taskOf(request);
        if (!isSecondTurn(request) || passed.has(task)) return right(response, request);
        if (task >= faults.length) passed.add(task);
        faults[task % faults.length][0](response, request);
      },
    );
    expect(await run()).toBe("finished");
    expect(errors()).toEqual(
      Object.fromEntries(faults.map(([, words], task) => [`t${task}`, expect.stringContaining(words)])),
    );
    expect([results().length, passed.size]).toEqual([4 * faults.length, faults.length]);
    await expectToResume();
  });

  test("waits over 300 s for headers and for a first token, and gives up on silence", async () => {
    const held: (() => unknown)[] = [];
    const silences: Handler[] = [
      (...call) => held.push(() => right(...call)),
      (response, request) => {
        response.flushHeaders();
        held.push(() => right(response, request));
      },
      stream([half], "hang"),
      () => undefined,
    ];
    const { mock, run, results, errors, expectToResume } = await experiment(
      silences.length,
      (response, request) => (isSecondTurn(request) ? silences[taskOf(request)] : right)(response, request),
    );
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"], shouldAdvanceTime: true });
    const running = run();
    const silenced = () => mock.chats().filter(isSecondTurn).length;
    await vi.waitUntil(() => silenced() === silences.length && results().length === 4, 30_000);
    // Six minutes at a time, since nothing tells when the stalled stream's first piece has arrived.
    await vi.waitUntil(async () => (await passMinutes(6), "t2" in errors()), 30_000);
    held.forEach((release) => release());
    await vi.waitUntil(() => results().length === 7, 30_000);
    await passMinutes(30);
    expect(await running).toBe("finished");
    expect(errors()).toEqual({
      t2: expect.stringContaining("sent nothing for 5 minutes"),
      t3: expect.stringContaining("sent nothing for 30 minutes"),
    });
    await expectToResume();
  });

  test.each([
    ["asks for an hour's wait", refuse(429, "busy", "3600"), "Run again in 60 minutes"],
    ["cannot load the model", refuse(500, "llama-server process has terminated"), "The model does not load"],
  ])("stops when the server %s", async (_, fault, words) => {
    const { run, results, expectToResume } = await experiment(4, (response, request) =>
      (taskOf(request) < 2 ? right : fault)(response, request),
    );
    await expect(run(1)).rejects.toThrow(words);
    expect(results().filter(({ error }) => !error)).toHaveLength(4);
    await expectToResume();
  });

  test.each([429, 503])("finds the room of a server that answers %i beyond it", async (status) => {
    let [open, refusals] = [0, 0];
    const { run, errors, expectToResume } = await experiment(20, (response, request) => {
      if (open >= 3) return (refusals++, refuse(status)(response, request));
      open++;
      setTimeout(() => (open--, right(response, request)), 5);
    });
    expect([await run(), errors()]).toEqual(["finished", {}]);
    expect(refusals).toBeGreaterThan(0);
    await expectToResume();
  });
});

test("a run holds 256 requests in flight", async () => {
  const { start, piece, end } = mockOpenAi;
  const held: (() => unknown)[] = [];
  const mock = await start((...call) => {
    held.push(() => stream([piece(RIGHT), end()])(...call));
    if (held.length === 256) held.forEach((release) => release());
  });
  const settings = settingsSchema.parse({ model: "openai:tiny", views: ["cleaned"], samples: 256 });
  const [folder, signal] = [scratch(), new AbortController().signal];
  const execution = { access: { url: mock.url }, concurrency: 256 };
  await startRun({ source: "sums", tasks: sums(1), settings }, folder, execution, { signal });
  expect(linesOf(folder, "results.jsonl").filter(({ error }) => !error)).toHaveLength(256);
});
