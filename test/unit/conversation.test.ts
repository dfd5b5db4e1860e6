import { expect, test } from "vitest";
import { converse } from "../../server/conversation/converse";
import { assistant, clean, opening, user } from "../../server/conversation/messages";
import { userTurns } from "../../server/conversation/views";

const task = { id: "t", shards: ["Intent.", "One.", "Two."], full: "All at once.", closing: "Answer now." };

test.each([
  ["full", ["All at once.\n\nAnswer now."]],
  ["concat", ["- Intent.\n- One.\n- Two.\n\nAnswer now."]],
  ["sharded", ["Intent.", "One.", "Two.\n\nAnswer now."]],
  ["cleaned", ["Intent.\n\nOne.\n\nTwo.\n\nAnswer now."]],
] as const)("the %s view", (view, turns) => {
  expect(userTurns(view, task, 0)).toEqual(turns);
});

test("shuffling keeps the intent first and depends on the seed alone", () => {
  const orders = (length: number) =>
    Array.from({ length }, (_, seed) => userTurns("shuffled", task, seed)[0]);
  expect(new Set(orders(20))).toEqual(
    new Set(["- Intent.\n- One.\n- Two.\n\nAnswer now.", "- Intent.\n- Two.\n- One.\n\nAnswer now."]),
  );
  expect(orders(20)).toEqual(orders(20));
});

test("the loop shows the model its replies without their reasoning, and cleaning gives the cleaned view", async () => {
  const respond = async (_: unknown, turn: number) => ({
    text: `<think>Hm.</think>Reply ${turn}`,
    cut: false,
    promptTokens: 1,
    replyTokens: 1,
  });
  let last;
  for await (last of converse("Be brief.", userTurns("sharded", task, 0), respond));

  expect(last.reply).toMatchObject({ text: "Reply 2", reasoning: "Hm." });
  expect(last.context).toEqual([
    ...opening("Be brief."),
    user("Intent."),
    assistant("Reply 0"),
    user("One."),
    assistant("Reply 1"),
    user("Two.\n\nAnswer now."),
  ]);
  expect(clean(last.context)).toEqual([...opening("Be brief."), ...userTurns("cleaned", task, 0).map(user)]);
});
