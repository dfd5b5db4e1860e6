import { describe, expect, test } from "vitest";
import { chatHandlers } from "../../server/lsp/handlers/chats";
import { Random } from "../../server/random";
import { spanIn } from "../../server/runs/lic/reader";
import { openRun } from "../../server/runs/open";
import { regrade } from "../../server/runs/regrade";
import { linesOf, scratch, taskFile } from "../support/scratch";
import { scriptedModel, scriptedRun } from "../support/scripted-model";

const task = {
  id: "sum",
  shards: ["Add my numbers.", "One is 2.", "Another is 5.", "That is all."],
  full: "What is 2 + 5?",
  expect: { number: 7 },
};
const last = ({ messages }) => messages.at(-1).content;
const offered = ({ schema }) => schema.properties.shard_id.enum ?? [schema.properties.shard_id.const];
const replyIn = (request) => JSON.parse(last(request).split("Reply: ")[1]);

/** Tells the last fact on offer, and takes a reply that begins with "Is" for a question. */
const lastFact = (request) => {
  const id = Math.max(...offered(request));
  return { shard_id: id, response: `hm ${task.shards[id - 1]}` };
};
const byFirstNumber = (request) => ({
  kind: replyIn(request).startsWith("Is") ? "clarification" : "answer_attempt",
  answer: /\d+/.exec(replyIn(request))?.[0] ?? "",
});
const helperThat = ({ user = lastFact, reader = byFirstNumber } = {}) =>
  scriptedModel((request) => JSON.stringify((request.schema.properties.shard_id ? user : reader)(request)));

/** In a chat it gives these replies in turn. */
const saying = (replies: string[], toOneMessage = "0") =>
  scriptedModel(({ messages }) => {
    const isChat = messages.length > 1 || last({ messages }) === task.shards[0];
    return isChat ? (replies[(messages.length - 1) / 2] ?? replies.at(-1)) : toOneMessage;
  });

async function play(model, helper = helperThat(), settings = {}, played = task) {
  const scripted = scriptedRun([played], {
    protocol: "lic",
    helperModel: "ollama:big",
    views: ["sharded"],
    ...settings,
  });
  await scripted.run(model, helper);
  return scripted;
}
const scores = ({ turns }) => turns.map(({ grade }) => grade?.score);

describe("a chat with a simulated user", () => {
  test("opens as written, follows the user's choice, and stops at the first right attempt", async () => {
    const helper = helperThat();
    const { result, report } = await play(saying(["3", "Is it 7?", "7 it is, in 2 steps.", "0"]), helper);
    expect(result("sharded").turns).toMatchObject([
      { user: "Add my numbers.", shard: 0, kind: "answer_attempt" },
      { user: "hm That is all.", shard: 3, kind: "clarification" },
      { user: "hm Another is 5.", shard: 2, span: "7" },
    ]);
    expect(scores(result("sharded"))).toEqual([0, undefined, 1]);
    expect((await report()).views.sharded.score).toBe(100);
    // One call reads each reply and one writes each later turn, under rules that never change.
    expect(helper.requests).toHaveLength(3 + 2);
    expect(new Set(helper.requests.map(({ messages }) => messages[0].content)).size).toBe(2);
    expect(helper.requests.map(({ sampling }) => sampling.temperature)).toEqual([0, 1, 0, 1, 0]);
  });

  test("counts the last attempt, and a chat without one as unanswered", async () => {
    const asked = await play(saying(["3", "Is it 7?"]));
    expect((await asked.report()).views.sharded).toMatchObject({ score: 0, n: 1, unanswered: 0 });
    const silent = await play(saying(["Is it 7?"]));
    expect((await silent.report()).views.sharded).toMatchObject({ score: 0, n: 1, unanswered: 1 });
  });

  test("ends with every shard told, even if the user idles whenever it may", async () => {
    const user = (request) =>
      offered(request).includes(-1) ? { shard_id: -1, response: "No idea." } : lastFact(request);
    const { result } = await play(
      saying(["Is it so?"]),
      helperThat({ user }),
      {},
      { ...task, closing: "Go." },
    );
    expect(result("sharded").turns.map(({ shard }) => shard)).toEqual([
      0,
      undefined,
      3,
      undefined,
      2,
      undefined,
      1,
    ]);
    expect(result("sharded").turns.filter(({ user }) => user.endsWith("Go."))).toMatchObject([{ shard: 1 }]);
  });

  test("sends a shard as written when the user loses its number", async () => {
    const user = (request) => ({ ...lastFact(request), response: "some more" });
    const { result } = await play(saying(["0"]), helperThat({ user }));
    expect(
      result("sharded")
        .turns.map(({ user }) => user)
        .slice(1),
    ).toEqual(["some more", "Another is 5.", "One is 2."]);
  });

  test("keeps the model's guesses and untold facts out of the user's turns", async () => {
    const user = (request) =>
      offered(request).includes(-1)
        ? { shard_id: -1, response: "Maybe 2?" }
        : { ...lastFact(request), response: `${lastFact(request).response} So it is 40.` };
    const { result } = await play(saying(["Is it 40?"]), helperThat({ user }));
    expect(
      result("sharded")
        .turns.map(({ user }) => user)
        .slice(1, 5),
    ).toEqual(["I don't know.", "That is all.", "I don't know.", "Another is 5."]);
  });

  test.each([
    ["the reply lacks", "The answer is 77.", "7"],
    ["is no number", "Take 7 days. The answer is 8.", "Take 7 days."],
  ])("never grades a span that %s", async (_, reply, answer) => {
    const reader = () => ({ kind: "answer_attempt", answer });
    const { result } = await play(saying([reply]), helperThat({ reader }));
    expect(scores(result("sharded"))).toEqual([0, 0, 0, 0]);
  });

  test.each([
    ["repeats a shard", { user: () => ({ shard_id: 2, response: "One is 2." }) }, /play the user/],
    ["invents a shard", { user: () => ({ shard_id: 9, response: "One is 9." }) }, /play the user/],
    ["never tells one", { user: () => ({ shard_id: -1, response: "No idea." }) }, /play the user/],
    ["invents a kind", { reader: () => ({ kind: "poem", answer: "" }) }, /read a reply/],
    ["gives no object", { reader: () => "Sure!" }, /read a reply/],
  ])("is an error when the helper %s, and resumes", async (_, fault, message) => {
    const { results, report, run } = await play(saying(["0"]), helperThat(fault), {
      views: ["full", "sharded", "cleaned"],
    });
    const failed = results().filter(({ view }) => view !== "full");
    expect(failed.map(({ error }) => error)).toEqual([
      expect.stringMatching(message),
      expect.stringMatching(message),
    ]);
    expect((await report()).views.sharded).toMatchObject({ n: 0, errors: 1 });
    await run(saying(["0"]), helperThat());
    expect(await report()).toMatchObject({ failed: 0, state: "finished" });
    expect(results()).toHaveLength(3);
  });

  test("is not for text that is scored by degree", async () => {
    const helper = helperThat();
    const { result } = await play(
      saying(["a b c d"]),
      helper,
      {},
      { ...task, expect: { bleu: ["a b c d"] } },
    );
    expect(result("sharded").turns.map(({ user }) => user)).toEqual(task.shards);
    expect(helper.requests).toEqual([]);
  });
});

describe("the views that are built on that chat", () => {
  const views = ["sharded", "cleaned", "recap"];
  const regraded = (folder, expect) =>
    regrade(
      { folder, tasks: taskFile([{ ...task, expect }]), workspace: scratch(), access: {} },
      { signal: new AbortController().signal },
    );

  test("cleaned replies at the same turns, to the same words and with the same seeds", async () => {
    const model = saying(["Is it so?", "3", "Is it so?", "4"]);
    const { result } = await play(model, helperThat(), { views });
    const told = result("sharded").turns.map(({ user }) => user);
    const prompts = result("cleaned").turns.map(({ user }) => user);
    expect(prompts).toEqual(told.map((_, turn) => told.slice(0, turn + 1).join("\n\n")));
    expect(scores(result("cleaned"))).toEqual([undefined, 0, 0, 0]);
    const requestOf = (text) => model.requests.find((request) => last(request) === text);
    expect(prompts.map(requestOf)).toMatchObject(
      told.map((text) => ({ seed: requestOf(text).seed, messages: [{ role: "user" }] })),
    );
    expect(result("recap").turns).toHaveLength(5);
  });

  test("cleaned stops at its own first right try, and a solved chat needs no recap", async () => {
    const { result } = await play(saying(["Is it so?", "3", "4", "7"], "7"), helperThat(), { views });
    expect(scores(result("cleaned"))).toEqual([undefined, 1]);
    expect(result("recap").turns).toEqual(result("sharded").turns);
  });

  test("cleaned hears the shards that a chat which stopped early never told", async () => {
    const { result } = await play(saying(["3", "7"]), helperThat(), {
      views: ["sharded", "cleaned", "consolidated"],
    });
    expect(scores(result("sharded"))).toEqual([0, 1]);
    expect(result("cleaned").turns.at(-1).user).toBe(
      "Add my numbers.\n\nhm That is all.\n\nhm Another is 5.\n\nhm One is 2.",
    );
    expect(result("consolidated").hidden).toHaveLength(4);
  });

  test.each([0, 0.5])(
    "a model that ignores its history, and asks in %d of its replies, shows no contamination",
    async (asking) => {
      // Not from the request's seed, since a real model draws otherwise from another prompt.
      const random = new Random(1);
      const model = scriptedModel(() =>
        random.chance(asking) ? "Is it so?" : random.chance(0.3) ? "7" : "0",
      );
      const { report } = await play(model, helperThat(), { views: ["sharded", "cleaned"], samples: 400 });
      expect(Math.abs((await report()).effects.contamination.difference)).toBeLessThan(8);
    },
  );

  test("a resumed cleaned view replays the stored turns", async () => {
    const failing = scriptedModel((request) =>
      last(request).includes("\n\n") ? Promise.reject(Error("No.")) : "0",
    );
    const { run, result } = await play(failing, helperThat(), { views: ["sharded", "cleaned"] });
    await run(saying(["0"]), helperThat({ user: () => ({}) }));
    expect(result("cleaned").turns.at(-1).user).toBe(
      result("sharded")
        .turns.map(({ user }) => user)
        .join("\n\n"),
    );
  });

  test("graded again, the first right attempt counts, and a chat that stopped too soon is to be replayed", async () => {
    const { folder } = await play(saying(["3", "4", "7"]), helperThat(), { views });
    const by = async (number) => {
      return linesOf((await regraded(folder, { number })).folder, "results.jsonl");
    };
    expect(await by(7)).toEqual(linesOf(folder, "results.jsonl"));
    expect((await by(4)).map(scores)).toEqual([
      [0, 1, undefined],
      [0, 1, undefined],
      [0, 0, 0, 0],
    ]);
    expect((await by(9)).map(({ error }) => /stopped at an answer/.test(error))).toEqual([true, true, true]);
  });

  test("graded again by a check of another kind, the whole reply counts", async () => {
    const { folder } = await play(saying(["7 apples"]));
    const done = await regraded(folder, { number: 7, contains: "apples" });
    expect(linesOf(done.folder, "results.jsonl").map(scores)).toEqual([[1]]);
  });

  test("graded again, a chat that a person has judged is not given up for another", async () => {
    const { folder } = await play(saying(["7"]));
    await chatHandlers(() => {})["annotations/edit"]({
      ref: { folder, task: "sum", view: "sharded", sample: 0 },
      edit: { type: "overrule", message: 1, score: 0.5 },
    });
    const report = await (await openRun((await regraded(folder, { number: 9 })).folder)).report();
    expect(report.views.sharded).toMatchObject({ score: 50, errors: 0 });
  });
});

test.each([
  ["It is $1,250.", "$1,250", "$1,250"],
  ["It is 1,250.", "250", undefined],
  ["It is 3.5", "3", undefined],
  ["It is -4.", "4", undefined],
  ["It is 42, not 4.", "4", "4"],
  [
    "SELECT *\n  FROM t -- all\nWHERE (a)",
    "SELECT * FROM t -- all WHERE (a)",
    "SELECT *\n  FROM t -- all\nWHERE (a)",
  ],
  ["Anything", " ", undefined],
])("in %j the span %j is %j", (reply, copied, span) => {
  expect(spanIn(reply, copied)).toBe(span);
});
