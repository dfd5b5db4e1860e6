// A mock that answers as vLLM's /tokenize, /detokenize and /v1/completions do. Its tokens are two bytes each.
import fc from "fast-check";
import { expect, test } from "vitest";
import { locate } from "../../server/backends/vllm-scores";
import { assistant, type Message, user } from "../../server/conversation/messages";
import type { Heat } from "../../server/protocol";
import { inspecting } from "../support/inspection";
import { answer, type Handler, startMock } from "../support/mock-server";
import { scratch } from "../support/scratch";

const START = 1;
const encode = (text: string) =>
  (
    Buffer.from(text)
      .toString("hex")
      .match(/.{1,4}/g) ?? []
  ).map((hex) => parseInt(`1${hex}`, 16));
const decode = (ids: number[]) =>
  Buffer.from(ids.map((id) => id.toString(16).slice(1)).join(""), "hex").toString();

/** How versions of vLLM fill `decoded_token`. */
const spellings: Record<string, (ids: number[], at: number) => string> = {
  alone: (ids, at) => decode([ids[at]]),
  "as in the vocabulary": (ids, at) =>
    Buffer.from(ids[at].toString(16).slice(1), "hex").toString("latin1").replaceAll(" ", "Ġ"),
  "empty inside a character": (ids, at) => (decode([ids[at]]).endsWith("\ufffd") ? "" : decode([ids[at]])),
};

test.each(Object.keys(spellings))(
  "a token covers each character of which it has a byte, spelled %s",
  async (name) => {
    const texts = fc.string({ unit: fc.constantFrom("a", " ", "\n", "é", "日", "😀") });
    const holds = async (text: string) => {
      const ids = encode(text);
      const owners = [...text.matchAll(/./gsu)].flatMap(({ 0: character, index: start }) =>
        Array.from(Buffer.from(character), () => ({ start, end: start + character.length })),
      );
      const pieces = ids.map((_, at) => spellings[name](ids, at));
      expect(await locate(text, pieces, async (count) => decode(ids.slice(0, count)))).toEqual(
        ids.map((_, at) => ({
          start: owners[2 * at].start,
          end: (owners[2 * at + 1] ?? owners[2 * at]).end,
        })),
      );
    };
    await fc.assert(fc.asyncProperty(texts, holds), { seed: 1 });
  },
);

test("a tokenizer that composes accents, or adds a leading space, shifts nothing", async () => {
  const pieces = [" Caf", "é", " noir"];
  const decodeFirst = async (count: number) => pieces.slice(0, count).join("").trimStart();
  expect((await locate("Cafe\u0301 noir", pieces, decodeFirst)).map(({ end }) => end)).toEqual([3, 5, 10]);
});

const answering =
  (
    reply: (body: {
      messages?: Message[];
      prompt: never;
      tokens: number[];
      [key: string]: unknown;
    }) => unknown,
  ): Handler =>
  (response, request) =>
    answer(reply(request.body as never))(response, request);

/** A token is likely once it has occurred. */
const completions = answering(({ prompt }: { prompt: number[] }) => ({
  choices: [
    {
      text: "x",
      prompt_logprobs: prompt.map((id, at) => {
        const own = { logprob: prompt.indexOf(id) < at ? -1 : -9, rank: 2, decoded_token: decode([id]) };
        return at === 0 ? null : { 2: { logprob: -0.1, rank: 1, decoded_token: "?" }, [id]: own };
      }),
    },
  ],
}));

async function onVllm(messages: Message[], complete = completions) {
  const mock = await startMock({
    "/v1/models": answer({ data: [{ id: "tiny", owned_by: "vllm", max_model_len: 4096 }] }),
    "/tokenize": answering(({ messages: chat, prompt, add_special_tokens: special = !chat }) => {
      const ids = chat ? chat.flatMap(({ content }) => [START, ...encode(content)]) : encode(prompt);
      return { tokens: special ? [START, ...ids] : ids, count: ids.length, max_model_len: 4096 };
    }),
    "/detokenize": answering(({ tokens }) => ({ prompt: decode(tokens) })),
    "/v1/completions": complete,
  });
  return inspecting(scratch(), [{ id: "a", model: "tiny", messages }], { model: "openai:tiny" }, mock.url);
}

const replies = ["ok", "😀sofa", "sofa", "mine😀sofa"];
const chat = replies.flatMap((reply) => [user("??"), assistant(reply)]);

test("the heat map and a span's origin", async () => {
  const { ask } = await onVllm(chat);
  const heat = (await ask("inspect/heat")) as Heat;
  expect(
    heat.replies[3].tokens.map(({ start, end, heat }) => `${replies[3].slice(start, end)} ${heat}`),
  ).toEqual(["mi 0", "ne 0", "😀 16", "so 8", "fa 8"]);
  expect(heat.replies.map(({ delta }) => delta)).toEqual([0, 0, 8, 32 / 6]);
  expect(heat.replies.map(({ weight }) => weight)).toEqual([0.5, 0.5, expect.closeTo(0), null]);
  expect((await ask("inspect/saved")).heat).toEqual(heat);

  expect(await ask("inspect/origin", { turn: 4, span: { start: 6, end: 10 } })).toMatchObject({
    source: 2,
    replies: [{ push: 0 }, { push: 16 }, { push: 0 }],
  });
  expect(await ask("inspect/origin", { turn: 4, span: { start: 0, end: 4 } })).toMatchObject({
    source: null,
  });
});

test("a chat that outgrows the context keeps the replies that fit", async () => {
  const tooLong = answer({ error: { message: "This model's maximum context length is 20 tokens." } }, 400);
  const { ask } = await onVllm(chat, (response, request) =>
    ((request.body.prompt as number[]).length > 20 ? tooLong : completions)(response, request),
  );
  const { replies: scored, notes } = (await ask("inspect/heat")) as Heat;
  expect(scored).toHaveLength(3);
  expect(notes).toEqual([
    expect.stringMatching(/^From reply 4 on there is no heat. The conversation does not fit/),
  ]);
});

test.each([null, [null]])("a server that rates %j is not believed", async (rated) => {
  const { ask } = await onVllm(chat, answer({ choices: [{ text: "x", prompt_logprobs: rated }] }));
  await expect(ask("inspect/heat")).rejects.toThrow("an answer that its API never gives");
});
