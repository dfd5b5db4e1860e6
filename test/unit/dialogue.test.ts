import { readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { assistant, clean, opening, user } from "../../server/conversation/messages";
import { authorshipNotes } from "../../server/inspection/authorship";
import { changesBetween } from "../../server/inspection/changes";
import { parseCheck } from "../../server/inspection/check";
import { contextOf, dialogueOf, repliesOf } from "../../server/inspection/dialogue";
import { leaningWords } from "../../server/inspection/leaning";
import type { ChatMessage } from "../../server/protocol";
import { settingsSchema } from "../../server/runs/format";
import { generateTasks } from "../../server/tasks/generate";
import { hasSharedData, sharedData } from "../support/shared-data";

const calling = (content: string): ChatMessage => ({
  ...assistant(content),
  tool_calls: [{ type: "function", function: { name: "stock", arguments: '{"item":"sofa"}' } }],
});

test("no reply kept is the cleaned view, and all kept is the chat as it was", () => {
  const before = [...opening("s"), user("a"), assistant("1"), user("b"), assistant("2"), user("c")];
  const dialogue = dialogueOf({ messages: [...before, assistant("3")] });
  expect(contextOf(dialogue, 3, 0)).toEqual(clean(before));
  expect(contextOf(dialogue, 3, 1)).toEqual([...before.slice(0, 3), user("b\n\nc")]);
  expect(contextOf(dialogue, 3, 2)).toEqual(before);
  expect(contextOf(dialogueOf({ messages: before }), 3, 2)).toEqual(before);
});

test("a tool call and its result outlive the reply, and a closing call is the last reply", () => {
  const result: ChatMessage = { role: "tool", name: "stock", content: "4 left" };
  const dialogue = dialogueOf({
    messages: [user("a"), calling("A sofa, then."), result, user("b"), calling("")],
  });
  const call = '{"name":"stock","arguments":{"item":"sofa"}}';
  expect(repliesOf(dialogue)).toEqual([
    { turn: 1, message: 1, text: "A sofa, then." },
    { turn: 2, message: 4, text: call },
  ]);
  expect(contextOf(dialogue, 2, 0)).toEqual([
    user(`a\n\n[Tool call] ${call}\n\n[Tool result of stock] 4 left\n\nb`),
  ]);
});

test("any context alternates its roles, ends with the user, and has every user turn and tool result", () => {
  const roles = fc.array(fc.constantFrom("system", "user", "assistant", "tool" as const), { maxLength: 12 });
  const holds = (order: ChatMessage["role"][], kept: number) => {
    const messages = [user("start"), ...order.map((role, index) => ({ role, content: `<${index}>` }))];
    const dialogue = dialogueOf({ messages });
    const context = contextOf(dialogue, dialogue.turns.length, kept);
    expect(context.map(({ role }) => role).join(" ")).toMatch(/^(user assistant )*user$/);
    for (const { role, content } of messages)
      if (role !== "assistant") expect(JSON.stringify(context)).toContain(content);
  };
  fc.assert(fc.property(roles, fc.nat(6), holds), { seed: 1 });
});

test("the changes give back both texts, however unlike they are", async () => {
  const long = (word: string) => Array.from({ length: 3000 }, (_, index) => word + index).join(" ");
  for (const [before, after] of [
    ["a red  sofa\n", "a white chair 😀"],
    [long("a"), long("b")],
  ]) {
    const changes = await changesBetween(before, after);
    const without = (left: string) =>
      changes.flatMap(({ kind, text }) => (kind === left ? [] : text)).join("");
    expect([without("added"), without("removed")]).toEqual([before, after]);
  }
});

test("a check is JSON or a sentence, and broken JSON is never taken for a sentence", () => {
  expect(parseCheck(' {"number": 3} ')).toEqual({ number: 3 });
  expect(parseCheck("It orders a chair.")).toEqual({ rubric: "It orders a chair." });
  expect(() => parseCheck('{"contain":"a"}')).toThrow('Did you mean "contains"?');
  for (const typed of [
    "{contains: chair}",
    `'{"contains": "a b"}'`,
    "```json\n{}\n```",
    "42",
    "chair",
    "[1]",
    "{}",
    " ",
  ])
    expect(() => parseCheck(typed)).toThrow(/^The check is/);
});

test.each([
  ["smollm2:360m-instruct-q8_0", "hf:HuggingFaceTB/SmolLM2-360M-Instruct", undefined],
  ["gpt-4o-2024-08-06", "openai:gpt-4o", undefined],
  ["gpt-4o-mini", "openai:gpt-4o", "wrote this chat, not"],
  ["qwen3:8b", "ollama:qwen3:4b", "wrote this chat, not"],
  [undefined, "ollama:qwen3:4b", "does not say which model"],
])("a chat by %s, asked of %s", (author, model, note) => {
  const notes = authorshipNotes(
    { chat: { id: "a", model: author, messages: [] } },
    settingsSchema.parse({ model }),
  );
  expect(notes).toEqual(note ? [expect.stringContaining(note)] : []);
});

describe("leaning", () => {
  test.each([
    ["No, the second one.", "the second one"],
    ["I'll take option B, in blue", "option B"],
    ["Use the table you suggested, but add a column.", "you suggested"],
    ["Your code throws a TypeError", "Your code"],
    ["That’s not what I asked for", "That’s not what"],
    ["yes please", "yes please"],
    ["Give your answer in metres.", undefined],
    ["No, the colour should be white.", undefined],
    ["I need 3.", undefined],
  ])("%s", (text, words) => expect(leaningWords(text, "Here you are.")).toBe(words));

  test("a short answer leans on a question, in any language", () => {
    expect(leaningWords("Blau", "Welche Farbe?")).toBe("Blau");
    expect(leaningWords("Name a city.", "Hello! How can I help?")).toBeUndefined();
  });

  const flagged = (shards: string[]) =>
    shards.filter((shard) => leaningWords(shard, "")).length / shards.length;

  test("generated shards stand alone", () => {
    expect(
      flagged(generateTasks({ family: "mixed", count: 400, seed: 1 }).flatMap(({ shards }) => shards)),
    ).toBe(0);
  });

  test.skipIf(!hasSharedData)("so do 99 in 100 of the benchmark's", () => {
    const shards = ["math", "database", "actions", "code"]
      .flatMap((kind) => JSON.parse(readFileSync(sharedData("lic", `${kind}.json`), "utf8")))
      .flatMap((record) => record.shards.map(({ shard }: { shard: string }) => shard));
    expect(flagged(shards)).toBeLessThan(0.01);
  });
});
