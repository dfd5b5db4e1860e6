// The inspection calls on a mock Ollama whose replies follow from what it is sent.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { assistant, type Message, user } from "../../server/conversation/messages";
import { chatHandlers } from "../../server/lsp/handlers/chats";
import { inspectionsFolder } from "../../server/paths";
import type { Blame, Chat, ChatRef } from "../../server/protocol";
import { writeDatabase } from "../support/grading";
import { inspecting } from "../support/inspection";
import { mockOllama } from "../support/mock-models";
import { answer, type Handler, stream } from "../support/mock-server";
import { linesOf, scratch } from "../support/scratch";

interface Sent {
  messages: Message[];
  options: { seed: number };
  format?: unknown;
  tools?: unknown;
}

const chat: Chat = {
  id: "order",
  model: "tiny",
  expect: { contains: "chair" },
  messages: [
    ...[user("I want some furniture."), assistant("Noted.")],
    ...[user("It should be white."), assistant('{"item": "sofa"}')],
    ...[user("Actually, the item is a chair."), assistant('{"item": "sofa", "color": "white"}')],
    ...[user("I need 3 of them in all."), assistant("3 white sofas.")],
  ],
};

/** It sticks to a sofa once it has said so. */
const stubborn = ({ messages }: Sent) =>
  messages.some(({ role, content }) => role === "assistant" && content.includes("sofa"))
    ? "A sofa."
    : "A chair.";

async function withModel(say: (sent: Sent) => string | Handler, chats = [chat]) {
  const mock = await mockOllama.start((response, request) => {
    const said = say(request.body as unknown as Sent);
    if (typeof said !== "string") return said(response, request);
    stream([...said.split(/(?= )/).map((piece) => mockOllama.piece(piece)), mockOllama.end()])(
      response,
      request,
    );
  });
  const sent = () => mock.chats().map(({ body }) => body as unknown as Sent);
  return { ...inspecting(scratch(), chats, { model: "ollama:tiny" }, mock.url), sent, mock };
}

const annotationsOf = async (ref: ChatRef) =>
  (await chatHandlers(() => undefined)["chats/read"]({ ref }, new AbortController().signal)).annotations;

describe("replays", () => {
  test("a regenerated reply sees no reply, streams, and is graded and compared", async () => {
    const { ask, sent, events, file } = await withModel(stubborn);
    const before = readFileSync(file);
    const reply = await ask("inspect/regenerate", { turn: 3 });
    expect(sent()[0].messages).toEqual([
      user("I want some furniture.\n\nIt should be white.\n\nActually, the item is a chair."),
    ]);
    expect(reply).toMatchObject({ turn: 3, text: "A chair.", grade: { score: 1 }, notes: [] });
    expect(reply.changes).toContainEqual({ kind: "added", text: "A" });
    expect(events.flatMap(({ piece }) => piece ?? [])).toEqual(["A", " chair."]);
    expect(readFileSync(file)).toEqual(before);
  });

  test("an edit is replayed with the new replies as history, and a deletion joins the turns around it", async () => {
    const { ask, sent } = await withModel(stubborn);
    const edited = await ask("inspect/replay", { turn: 2, text: "White it is." });
    expect(edited.map(({ turn, text }) => `${turn} ${text}`)).toEqual(["3 A chair.", "4 A chair."]);
    expect(sent()[1].messages.filter(({ role }) => role === "assistant")).toEqual(
      ["Noted.", "White it is.", "A chair."].map(assistant),
    );
    await ask("inspect/replay", { turn: 2, text: null });
    expect(sent()[2].messages.at(-1)).toEqual(user("It should be white.\n\nActually, the item is a chair."));
    await expect(ask("inspect/replay", { turn: 4, text: null })).rejects.toThrow("Nothing follows reply 4");
    await expect(ask("inspect/regenerate", { turn: 9 })).rejects.toThrow("Its replies are 1 to 4");
  });

  test("tools are withdrawn, and that is said, where the model takes none", async () => {
    const tools = [{ type: "function", function: { name: "stock" } }];
    const refusal = answer({ error: "tiny does not support tools" }, 400);
    const { ask, sent } = await withModel(
      (asked) => (asked.tools ? refusal : "A chair."),
      [{ ...chat, tools }],
    );
    expect((await ask("inspect/regenerate", { turn: 2 })).notes).toEqual([
      expect.stringContaining("no tools"),
    ]);
    expect(sent().map((asked) => asked.tools)).toEqual([tools, undefined]);
  });

  test("replies are graded only by a check that is given", async () => {
    const { ask } = await withModel(stubborn);
    const scores = async (params = {}) =>
      (await ask("inspect/replies", params)).map(({ grade }) => grade?.score);
    expect(await scores({ expect: { contains: "sofa" } })).toEqual([0, 1, 1, 1]);
    expect(await scores()).toEqual([undefined, undefined, undefined, undefined]);
    expect(await ask("inspect/changes", { turn: 3 })).toContainEqual({
      kind: "added",
      text: ', "color": "white"',
    });
  });
});

describe("blame", () => {
  test("names the reply that started it and not its echo, keeps the result, and suggests labels", async () => {
    const { ask, sent, events, refs, workspace } = await withModel(stubborn);
    const blame = await ask("inspect/blame");
    expect(blame.verdict).toBe("Reply 2 is where it went wrong: 100% succeed without it, 0% with it.");
    expect(blame).toMatchObject({ culprit: 2, done: 32, notes: [] });
    expect(blame.turns.map(({ message, effect }) => `${message}: ${effect}`)).toEqual([
      "1: 0",
      "3: 100",
      "5: 0",
    ]);
    expect(events.at(-1)).toMatchObject({
      event: "inspect/blaming",
      blame: { state: "running", culprit: null },
    });

    const cuts = sent().map(({ messages }) => messages.length);
    expect(cuts).toEqual(cuts.toSorted());
    expect(new Set(sent().map(({ options }) => options.seed)).size).toBe(8);
    expect(await annotationsOf(refs[0])).toEqual(
      expect.arrayContaining([
        expect.objectContaining({
          label: "premature answer",
          message: 3,
          suggested: true,
          reason: blame.verdict,
        }),
        expect.objectContaining({ label: "ignored correction", message: 7, suggested: true }),
      ]),
    );

    const renamed = inspecting(workspace, [{ ...chat, id: "imported again" }]);
    expect((await renamed.ask("inspect/saved")).blame).toEqual(blame);
    const [saved] = readdirSync(inspectionsFolder(workspace));
    writeFileSync(join(inspectionsFolder(workspace), saved), "{");
    expect(await renamed.ask("inspect/saved")).toEqual({ blame: null, heat: null });
  });

  test("does not blame a reply whose harm a later one undoes", async () => {
    const echoing = ({ messages }: Sent) =>
      messages.findLast(({ role }) => role === "assistant")?.content ?? "A chair.";
    const blameOf = async (...replies: string[]) => {
      const messages = replies.flatMap((reply) => [user("I want some good furniture."), assistant(reply)]);
      return (await withModel(echoing, [{ ...chat, messages }])).ask("inspect/blame");
    };
    expect(await blameOf("A sofa.", "A chair.", "A bed.", "A bed.")).toMatchObject({ culprit: 3 });
    expect(await blameOf("A sofa.", "A chair.", "A bed.")).toMatchObject({
      culprit: null,
      verdict: "Reply 1 hurts, but reply 2 makes up for that: 0% succeed without it, 100% with it.",
    });
  });

  test("says that a few samples cannot show that a model never succeeds", async () => {
    const { ask } = await withModel(() => "A sofa.");
    expect((await ask("inspect/blame", { samples: 2 })).notes).toContain(
      "That rests on only 2 samples without the replies. Draw more to be sure.",
    );
  });

  test("finds the database of an SQL check, and samples nothing without it", async () => {
    const sql = { database: "shop.sqlite", query: "SELECT 1" };
    const { ask, workspace, sent } = await withModel(
      (asked) => (stubborn(asked) === "A chair." ? "SELECT 1" : "SELECT 2"),
      [{ ...chat, expect: { sql } }],
    );
    await expect(ask("inspect/blame")).rejects.toThrow("shop.sqlite is missing");
    expect(sent()).toEqual([]);
    await writeDatabase(join(workspace, "shop.sqlite"), "CREATE TABLE items (name TEXT)");
    expect(await ask("inspect/blame")).toMatchObject({ culprit: 2, errors: 0 });
    expect((await ask("inspect/replies", { expect: { sql } }))[0].grade).toMatchObject({ score: 0 });
  });

  test("halves a chat of 200 replies", async () => {
    const turns = Array.from({ length: 200 }, (_, at) => [
      user(`Fact ${at}.`),
      assistant(at < 136 ? "ok" : "sofa"),
    ]);
    const { ask } = await withModel(stubborn, [{ ...chat, messages: turns.flat() }]);
    const { culprit, turns: effects, done } = await ask("inspect/blame");
    expect([culprit, effects.length]).toEqual([137, 199]);
    expect(effects[3]).toMatchObject({ effect: 0, low: -100, stretch: { first: 1, last: 50, effect: 0 } });
    expect(done).toBeLessThan(200);
  });

  test("says when the model never or always succeeds, is not the author, or the user leans on a reply", async () => {
    const messages = chat.messages.with(4, user("No, the second one."));
    const { ask } = await withModel(() => "A sofa.", [{ ...chat, model: "gpt-4o", messages }]);
    const never = await ask("inspect/blame");
    expect(never.verdict).toContain("never succeeds");
    expect(never.notes.join()).toMatch(/gpt-4o wrote this chat.*leans on reply 2/);
    expect(never.turns[1].leanedOn).toBe("the second one");
    const always = await ask("inspect/blame", { expect: { contains: "sofa" } });
    expect([always.verdict, ...always.notes].join()).toMatch(/always succeeds.*own last reply passes/);
  });

  test("an overflow is not a wrong answer", async () => {
    const overflow = answer({ error: "the input length exceeds the context length" }, 400);
    const { ask } = await withModel(({ messages }) => (messages.length > 5 ? overflow : "A chair."));
    const blame = await ask("inspect/blame", { samples: 12 });
    expect(blame).toMatchObject({ culprit: null, errors: 12, turns: [{ effect: 0 }, {}, { effect: null }] });
    expect(blame.finding).toBe("unmeasured");
    expect(blame.notes.join()).toContain("12 samples left out for an error: The conversation does not fit");
  });

  test("with no check a judge decides, once for each distinct ending", async () => {
    const judge = ({ messages }: Sent) => `{"pass": ${messages[1].content.includes("A chair.")}}`;
    const unchecked = { ...chat, expect: undefined };
    const { ask, sent } = await withModel(
      (asked) => (asked.format ? judge(asked) : stubborn(asked)),
      [unchecked],
    );
    const blame = await ask("inspect/blame");
    expect(blame).toMatchObject({ culprit: 2, notes: [expect.stringContaining("No check was given")] });
    expect(sent().filter(({ format }) => format)).toHaveLength(3);
    expect((await ask("inspect/draftTasks"))[0].expect).toBeUndefined();
  });

  test("cancelling gives what it has and saves nothing, and a dead server is a failure", async () => {
    const cancel = new AbortController();
    const { ask, mock } = await withModel((asked) => {
      if (asked.messages.length > 3) cancel.abort();
      return stubborn(asked);
    });
    const blame: Blame = await ask("inspect/blame", {}, cancel.signal);
    expect(blame).toMatchObject({
      state: "cancelled",
      finding: null,
      turns: [{ effect: 0 }, { effect: null }, {}],
    });
    expect((await ask("inspect/saved")).blame).toBeNull();
    mock.stop();
    await expect(ask("inspect/blame")).rejects.toMatchObject({ fix: "start-ollama" });
  });
});

test("a server that cannot score offers the engine", async () => {
  const { ask, model } = await withModel(stubborn);
  const listed = await ask("inspect/heat", { ...model, settings: { model: "ollama:smollm2:360m" } });
  expect(listed).toMatchObject({
    state: "cannot-score",
    engineModels: [{ model: "hf:HuggingFaceTB/SmolLM2-360M-Instruct" }],
  });
});

test("growth and an early answer are suggested without a model, and only once", async () => {
  const code = (lines: number) => assistant(`\`\`\`\n${"print(1)\n".repeat(lines)}\`\`\``);
  const grown = { id: "grown", messages: [user("a"), code(5), user("b"), code(20), user("c"), code(60)] };
  const plain = { id: "plain", messages: [user("Hi"), assistant("Hello"), user("Bye"), assistant("Bye")] };
  const { ask, refs } = inspecting(scratch(), [grown, plain]);
  await ask("inspect/suggest");
  expect(await ask("inspect/suggest")).toEqual({ suggested: 2 });
  expect((await annotationsOf(refs[0])).map(({ label, message }) => `${message} ${label}`).sort()).toEqual([
    "1 premature answer",
    "5 bloat",
  ]);
});

describe("tasks from chats", () => {
  const leaning: Chat = {
    id: "seat",
    expect: { contains: "stool" },
    messages: [
      ...[user("I want a seat."), assistant("A sofa or a stool?")],
      ...[user("No, the second one, 3 of them."), assistant("Noted.")],
      ...[user("They should be white."), assistant("3 white sofas.")],
    ],
  };

  test("only a leaning turn is rewritten, and the task is appended once, with its check", async () => {
    const { ask, sent, model, workspace } = await withModel(
      () => '{"message": "I want 3 stools."}',
      [leaning],
    );
    const drafts = await ask("inspect/draftTasks", { rewriter: model });
    expect(sent().map(({ format }) => format)).toMatchObject([{ required: ["meant", "message"] }]);
    expect(drafts[0].turns.map(({ state }) => state)).toEqual(["kept", "rewritten", "kept"]);

    const path = join(workspace, "my.tasks.jsonl");
    writeFileSync(path, '{"id":"seat","shards":["Mine."]}');
    expect(await ask("inspect/addTasks", { path, drafts })).toEqual({ added: 1, repeated: 0, line: 2 });
    expect(await ask("inspect/addTasks", { path, drafts })).toEqual({ added: 0, repeated: 1, line: 2 });
    expect(linesOf(path)).toEqual([
      { id: "seat", shards: ["Mine."] },
      {
        id: "seat-2",
        shards: ["I want a seat.", "I want 3 stools.", "They should be white."],
        expect: leaning.expect,
      },
    ]);
  });

  test.each([
    ["Sure!", "gave no rewrite"],
    ['{"message": "I want 3 of the second one."}', "still leans"],
    ['{"message": "I want stools."}', 'loses "3"'],
    ['{"message": "I want 3 stools for 80 euros."}', 'makes up "80"'],
  ])("the rewrite %s is flagged", async (said, problem) => {
    const { ask, model } = await withModel(() => said, [leaning]);
    const [{ turns }] = await ask("inspect/draftTasks", { rewriter: model });
    expect(turns[1]).toMatchObject({ state: "leaning", text: turns[1].original });
    expect(turns[1].problem).toContain(problem);
  });

  test("a model that is down is reported, and the drafts come without it", async () => {
    const { ask, model, mock } = await withModel(stubborn, [leaning]);
    mock.stop();
    await expect(ask("inspect/draftTasks", { rewriter: model })).rejects.toThrow(/Cannot reach Ollama/);
    const [{ turns }] = await ask("inspect/draftTasks");
    expect(turns[1].problem).toContain("No model was at hand");
  });
});
