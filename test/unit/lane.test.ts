import { setImmediate as settle } from "node:timers/promises";
import { afterEach, describe, expect, test, vi } from "vitest";
import { Random } from "../../server/random";
import { Lane } from "../../server/runs/lane";

afterEach(() => void vi.unstubAllGlobals());

const STEPS_OF_PAUSE = 5;

/** A batching server in simulated time. Each step writes one token for every request in a slot. */
function simulate({ seed = 0, start = 32, most = 512, cap = undefined as number | undefined }) {
  const random = new Random(seed);
  const server = { slots: 0, room: Infinity };
  const seen = { refusals: 0, mostRefusalsOfOne: 0, mostInFlight: 0 };
  let now = 0;
  vi.stubGlobal("performance", { now: () => now });

  type Waiting = { steps: number; done: () => void };
  let [requests, pauses]: Waiting[][] = [[], []];
  const wait = (list: Waiting[], steps: number) => new Promise<void>((done) => list.push({ steps, done }));
  const advance = (list: Waiting[], count: number) =>
    list.filter((one, index) => index >= count || --one.steps > 0 || one.done());

  const backend = {
    concurrency: start,
    mostConcurrency: most,
    async generate(_, { onBusy }) {
      for (let refusals = 1; requests.length >= server.room; refusals++) {
        seen.refusals++;
        seen.mostRefusalsOfOne = Math.max(seen.mostRefusalsOfOne, refusals);
        await onBusy(wait(pauses, STEPS_OF_PAUSE));
      }
      const replyTokens = random.integer(5, 40);
      await wait(requests, replyTokens);
      return { replyTokens };
    },
  };
  const lane = new Lane(backend as never, cap, new AbortController().signal);
  let underWay = 0;

  /** The share of the server's slots that worked, and the mean of the requests that it held. */
  async function run(steps: number, change: Partial<typeof server> = {}) {
    Object.assign(server, change);
    let [tokens, held] = [0, 0];
    for (let step = 0; step < steps; step++) {
      for (; underWay < lane.width; underWay++) void lane.call({} as never).then(() => underWay--);
      await settle();
      seen.mostInFlight = Math.max(seen.mostInFlight, requests.length);
      held += requests.length;
      tokens += Math.min(requests.length, server.slots);
      now += 20;
      [requests, pauses] = [advance(requests, server.slots), advance(pauses, Infinity)];
      await settle();
    }
    return { busy: tokens / steps / Math.min(server.slots, server.room), held: held / steps };
  }
  return { run, seen };
}

describe.each([1, 2, 3])("with seed %i, a run", (seed) => {
  test.each([48, 256])("fills a server of %i slots, and keeps its queue short", async (slots) => {
    const { run } = simulate({ seed });
    await run(300, { slots });
    const { busy, held } = await run(700);
    expect(busy).toBeGreaterThan(0.95);
    expect(held).toBeLessThan(2 * slots);
  });

  test("piles no requests on a server that takes one at a time", async () => {
    const { held } = await simulate({ seed, start: 4 }).run(6000, { slots: 1 });
    expect(held).toBeLessThan(7);
  });

  test("sends fewer requests once the server slows down", async () => {
    const { run } = simulate({ seed });
    await run(400, { slots: 256 });
    await run(2500, { slots: 32 });
    const { busy, held } = await run(500);
    expect(busy).toBe(1);
    expect(held).toBeLessThan(100);
  });

  test("settles at the limit that refusals reveal, and grows when that is lifted", async () => {
    const { run, seen } = simulate({ seed, cap: 200 });
    await run(100, { slots: 256, room: 10 });
    const early = seen.refusals;
    expect((await run(2000)).busy).toBeGreaterThan(0.95);
    expect(seen.refusals - early).toBeLessThan(30);
    expect(seen.mostRefusalsOfOne).toBeLessThanOrEqual(2);
    await run(1000, { room: Infinity });
    expect([(await run(100)).held, seen.mostInFlight]).toEqual([200, 200]);
  });
});

test.each([
  ["the user's cap", { cap: 5 }, 5],
  ["a cap above the backend's own number", { start: 1, most: 1, cap: 8 }, 8],
  ["the number of a backend that knows its capacity", { start: 4, most: 4 }, 4],
])("%s is kept", async (_, options, inFlight) => {
  const { run, seen } = simulate(options);
  expect([(await run(1000, { slots: 256 })).held, seen.mostInFlight]).toEqual([inFlight, inFlight]);
});
