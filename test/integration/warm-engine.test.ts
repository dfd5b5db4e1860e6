import { afterAll, expect, test, vi } from "vitest";
import { connect } from "../../server/backends/connect";
import { freeIdleEngine } from "../../server/backends/embedded/backend";
import { user } from "../../server/conversation/messages";
import { descendantsOf, ENGINE_COMMAND, hasPs, until } from "../support/faults";
import { tinyModel } from "../support/tiny-model";

const greeting = {
  messages: [user("Hello")],
  seed: 0,
  sampling: { temperature: 0, topK: 0, topP: 1, maxTokens: 2, think: false },
};
const engines = () => descendantsOf(process.pid).filter(({ command }) => ENGINE_COMMAND.test(command));
afterAll(freeIdleEngine);

test.skipIf(!hasPs)("commands share one engine, which ends two minutes after the last", async () => {
  const model = await tinyModel();
  const cancel = new AbortController();
  const loading = new Set<string>();
  const start = (name: string, signal?: AbortSignal) =>
    connect(model, {
      signal,
      onProgress: () => loading.add(name).size === 3 && setImmediate(() => cancel.abort()),
    });
  const [cancelled, ...others] = [start("cancelled", cancel.signal), start("first"), start("second")];
  await expect(cancelled).rejects.toMatchObject({ name: "AbortError" });
  const [first, second] = await Promise.all(others);
  const running = engines();
  expect(running).toHaveLength(1);

  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  first.close();
  first.close();
  freeIdleEngine();
  vi.advanceTimersByTime(600_000);
  expect((await second.generate(greeting)).replyTokens).toBe(2);

  second.close();
  vi.advanceTimersByTime(119_000);
  const third = await connect(model, {});
  vi.advanceTimersByTime(600_000);
  expect((await third.generate(greeting)).replyTokens).toBe(2);
  expect(engines().map(({ pid }) => pid)).toEqual([running[0].pid]);

  third.close();
  vi.advanceTimersByTime(120_000);
  vi.useRealTimers();
  await until(() => engines().length === 0);
});
