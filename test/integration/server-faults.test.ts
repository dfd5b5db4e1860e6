import { getEventListeners, once } from "node:events";
import { afterEach, describe, expect, test, vi } from "vitest";
import { Failure } from "../../server/failure";
import { ask, forThisTest, mockOllama, mockOpenAi } from "../support/mock-models";
import {
  answer,
  type Handler,
  inTurn,
  passMinutes,
  startMock,
  stream,
  webPage,
} from "../support/mock-server";

afterEach(() => void vi.useRealTimers());

async function failureOf(work: Promise<unknown>): Promise<Failure> {
  const error = await work.catch((error) => error);
  expect(error).toBeInstanceOf(Failure);
  return error;
}

describe.each([mockOllama, mockOpenAi])("$name", ({ connect, start, open, piece, end, frame }) => {
  const hello = stream([piece("Hel"), piece("lo"), end()]);
  const busy = (status: number, wait: string) => answer({ error: "busy" }, status, { "retry-after": wait });
  const outcome = async (chat: Handler) => {
    const { backend, mock } = await open(chat);
    const failure = await failureOf(backend.generate(ask("Hi")));
    expect(failure.message).toContain(mock.url);
    return { failure, tries: mock.chats().length };
  };

  test("a server that is down stops the run, before it and during it", async () => {
    const { backend, mock } = await open(hello);
    mock.stop();
    for (const call of [() => backend.generate(ask("Hi")), () => connect("tiny", { url: mock.url })]) {
      const failure = await failureOf(call());
      expect(failure.message).toContain("Cannot reach");
      expect(failure).toMatchObject({
        fatal: true,
        fix: connect === mockOllama.connect ? "start-ollama" : "set-url",
      });
    }
  });

  test.each([
    ["a web page", webPage()],
    ["other JSON", answer({ hello: 1 })],
  ])("%s in place of the server is refused at once", async (_, page) => {
    const { url } = await startMock({ "/api/version": page, "/api/tags": page, "/v1/models": page });
    expect(await failureOf(connect("tiny", { url }))).toMatchObject({ fatal: true, fix: "set-url" });
  });

  test.each([
    ["a web page", webPage()],
    ["nothing", stream([""])],
    ["other JSON", stream([frame({ hello: 1 })])],
    ["null", stream([frame(null)])],
    ["a number for text", stream([piece(7 as never), end()])],
    ["a damaged piece", stream([piece("a"), piece("b").replace("}", ""), piece("c"), end()])],
  ])("%s is never a reply", async (_, chat) => {
    expect((await outcome(chat)).failure.message).toContain("its API never gives");
  });

  test.each([
    ["a stream that ends early", stream([piece("Hel")]), "ended before the reply"],
    ["a dropped connection", stream([piece("Hel")], "drop"), "connection was lost"],
    ["an error in the stream", stream([piece("Hel"), frame({ error: "runner died" })]), "runner died"],
    ["a reply that the server gave up", stream([piece("Hel"), end("abort")]), "did not finish"],
    ["a gateway's error page", webPage(502), "502 (a web page)"],
  ])("%s is tried three times, then fails this request only", async (_, chat, words) => {
    const { failure, tries } = await outcome(chat);
    expect(failure.message).toContain(words);
    expect([failure.fatal, tries]).toEqual([false, 3]);
  });

  test("a retry starts the reply afresh", async () => {
    const { backend } = await open(inTurn(stream([piece("Wrong")], "drop"), hello));
    expect(await backend.generate(ask("Hi"))).toEqual({
      text: "Hello",
      cut: false,
      promptTokens: 9,
      replyTokens: 2,
    });
  });

  test("text that was shown is not shown again", async () => {
    const { backend } = await open(inTurn(stream([piece("Hel")]), hello));
    const onText = vi.fn();
    await failureOf(backend.generate(ask("Hi"), { onText }));
    expect(onText.mock.calls).toEqual([["Hel"]]);
  });

  test("waits as long as Retry-After asks", async () => {
    const { backend } = await open(inTurn(busy(503, new Date(0).toUTCString()), busy(429, "2"), hello));
    const started = performance.now();
    expect((await backend.generate(ask("Hi"))).text).toBe("Hello");
    expect(performance.now() - started).toBeGreaterThan(1900);
  });

  test("gives up on a server that stays busy, or asks for a long wait", async () => {
    expect(await outcome(busy(429, "0"))).toMatchObject({ tries: 9, failure: { fatal: false } });
    const { failure, tries } = await outcome(busy(429, "3600"));
    expect([failure.fatal, tries]).toEqual([true, 1]);
    expect(failure.message).toContain("60 minutes");
  });

  test("a model that disappears stops the run", async () => {
    const { failure } = await outcome(answer({ error: "model 'tiny' not found" }, 404));
    expect(failure).toMatchObject({ fatal: true, fix: "choose-model" });
  });

  test.each([
    [400, "registry.ollama.ai/library/tiny:latest does not support tools"],
    [400, '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set'],
    [500, "tools param requires --jinja flag"],
  ])("tools that are refused with %i (%s) fail that task at once", async (status, error) => {
    const { failure, tries } = await outcome(answer({ error }, status));
    expect([failure.message, failure.fatal, tries]).toEqual([
      expect.stringContaining("take tools"),
      false,
      1,
    ]);
  });

  test("an error inside another is told in words", async () => {
    const inner = { error: { code: 400, message: "the request exceeds the available context size" } };
    const { failure } = await outcome(answer({ error: JSON.stringify(inner) }, 400));
    expect(failure.message).toContain(": the request exceeds the available context size. ");
  });

  test("a redirect takes no chat elsewhere", async () => {
    const other = await startMock({});
    const { failure } = await outcome(answer({}, 307, { location: other.url }));
    expect(failure.fix).toBe("set-url");
    expect(other.requests).toEqual([]);
  });

  test("credentials in the URL are sent and never shown", async () => {
    const mock = await start(answer({ error: "wrong password s3cret!" }, 401));
    const url = `${mock.url.replace("//", "//me:s3cret%21@")}?token=t0ken`;
    const backend = await forThisTest(connect("tiny", { url }));
    const failure = await failureOf(backend.generate(ask("Hi")));
    expect(failure.message).not.toMatch(/s3cret|t0ken/);
    expect(mock.chats()).toMatchObject([
      { query: "?token=t0ken", headers: { authorization: `Basic ${btoa("me:s3cret!")}` } },
    ]);
  });

  test.each([
    ["in the queue", () => undefined],
    ["in the reply", stream([piece("Hel")], "hang")],
    ["between retries", busy(503, "100")],
  ])("cancelling %s ends that request and no other", async (_, chat: Handler) => {
    let closed: Promise<unknown> | undefined;
    const watched: Handler = (response, request) => {
      closed = once(response, "close");
      chat(response, request);
    };
    const { backend, mock } = await open(inTurn(watched, hello));
    const controller = new AbortController();
    const cancelled = backend.generate(ask("Hi"), { signal: controller.signal }).catch((reason) => reason);
    await vi.waitUntil(() => mock.chats().length, 30_000);
    const other = backend.generate(ask("Hi"));
    controller.abort("enough");
    expect(await cancelled).toBe("enough");
    expect((await other).text).toBe("Hello");
    await closed;
    expect(getEventListeners(controller.signal, "abort")).toEqual([]);
  });

  test("waits long for a first token, and less once a stream stalls", async () => {
    let begin: (() => unknown) | undefined;
    const { backend } = await open((...call) => (begin = () => stream([piece("Hel")], "hang")(...call)));
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"], shouldAdvanceTime: true });
    const onText = vi.fn();
    const failure = failureOf(backend.generate(ask("Hi"), { onText }));
    await vi.waitUntil(() => begin, 30_000);
    await passMinutes(20);
    begin?.();
    await vi.waitUntil(() => onText.mock.calls.length, 30_000);
    await passMinutes(5);
    expect((await failure).message).toContain("sent nothing for 5 minutes");
  });

  test("closing ends the requests that are open", async () => {
    const { backend, mock } = await open(() => undefined);
    const failure = failureOf(backend.generate(ask("Hi")));
    await vi.waitUntil(() => mock.chats().length, 30_000);
    backend.close();
    expect((await failure).message).toContain("was closed");
  });
});
