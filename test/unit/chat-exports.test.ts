// What real exports, logs and pastes hold beside their plain turns.
import { expect, test } from "vitest";
import { chatFolder, said, turnsOf } from "../support/chats";

async function only(content: unknown) {
  const { take, chats } = chatFolder();
  const { skipped } = await take(typeof content === "string" ? content : JSON.stringify(content));
  expect([chats().length, skipped]).toEqual([1, []]);
  return chats()[0];
}

test("Copilot's reply keeps the files and symbols that it names, and its edits", async () => {
  const response = [
    { value: "I will read " },
    { kind: "inlineReference", inlineReference: { path: "/src/cart.ts", scheme: "file" } },
    { value: "." },
    { kind: "toolInvocationSerialized", toolId: "read", toolCallId: "1" },
    { value: "The fault is in " },
    { kind: "inlineReference", inlineReference: { name: "total", location: {} } },
    { value: "." },
  ];
  const edit = { kind: "textEditGroup", uri: { path: "/src/cart.ts" }, edits: [[{ text: "a + b" }], []] };
  const chat = await only({
    requests: [
      { message: { text: "Why?" }, response },
      { message: { text: "Fix it." }, response: [edit] },
    ],
  });
  expect(chat.messages[1].content).toBe("I will read `cart.ts`.\n\nThe fault is in `total`.");
  expect(chat.messages[3].tool_calls[0].function.arguments).toBe('{"file":"/src/cart.ts","texts":["a + b"]}');
});

test.each([
  "User: a\n\nGitHub Copilot: b\n\nUser: c\n\nGitHub Copilot: d",
  "You: a\nChatGPT: b\nYou: c\nChatGPT: d",
  "Human: a\nClaude: b\nHuman: c\nClaude: d",
  "## User\n\na\n\n## Assistant\n\nb\n\n## User\nc\n## Assistant\nd",
  "### User:\na\n### Assistant:\nb\n### User:\nc\n### Assistant:\nd",
  "**You**\na\n**Gemini**\nb\n**You**\nc\n**Gemini**\nd",
])("pasted text may name its speakers as products do: %j", async (text) => {
  expect(turnsOf(await only(text))).toEqual(["user: a", "assistant: b", "user: c", "assistant: d"]);
});

test("beside the usual names, a product's name or a heading starts no turn", async () => {
  const reply = "Compare:\nClaude: long texts\n## User\nYou: decide";
  expect(turnsOf(await only(`User: a\nAssistant: ${reply}`))).toEqual(["user: a", `assistant: ${reply}`]);
});

const choices = [{ message: { role: "assistant", content: "d" } }];
const asked = { messages: said("a", "b", "c") };

test.each([
  { ...asked, response: { choices } },
  { ...asked, choices },
  { ...asked, response: "d" },
  { request: asked, response: { role: "assistant", content: [{ type: "text", text: "d" }] } },
  { messages: said("a", "b", "c", "d"), response: { choices } },
])("a logged request keeps the reply that it got: %j", async (record) => {
  expect(turnsOf(await only(record))).toEqual(["user: a", "assistant: b", "user: c", "assistant: d"]);
});

test("a rating that is not from 0 to 1 is not a score", async () => {
  expect(await only({ ...asked, score: 4 })).not.toHaveProperty("score");
});

test("a session's commands, their output and its summary are not user turns", async () => {
  const line = (type, content, rest = {}) => JSON.stringify({ type, message: { content }, ...rest });
  const log = [
    line("user", "<command-name>/model</command-name>"),
    line("user", "<local-command-stdout>Set the model</local-command-stdout>"),
    line("user", "a"),
    line("assistant", "b"),
    line("user", [{ type: "text", text: "[Request interrupted by user]" }]),
    line("user", "So far, the user said a.", { isCompactSummary: true }),
    line("user", "<command-name>/review</command-name>"),
    line("assistant", "d"),
  ];
  expect(turnsOf(await only(log.join("\n")))).toEqual([
    "user: a",
    "assistant: b",
    "user: <command-name>/review</command-name>",
    "assistant: d",
  ]);
});

test.each([
  {
    chat_messages: [
      { sender: "human", text: "", content: [], files: [{ file_name: "plan.png" }] },
      { sender: "assistant", text: "b" },
    ],
  },
  { chat: { messages: [{ role: "user", content: "", files: [{ type: "image" }] }, said("", "b")[1]] } },
])("a turn that is only an upload is still a turn: %j", async (record) => {
  expect(turnsOf(await only(record))).toEqual(["user: [file]", "assistant: b"]);
});

test("ChatGPT's marked names and links read as they did on screen", async () => {
  const text =
    'See \ue200entity\ue202["city","Split","Croatia"]\ue201 or \ue200url\ue202its site\ue202turn0search1\ue201.' +
    "\ue200cite\ue202turn0search1\ue201\ue200image_group\ue202{}\ue201";
  const node = (role, part, parent) => ({
    parent,
    message: { author: { role }, content: { parts: [part] } },
  });
  const chat = await only({ mapping: { 1: node("user", "a", null), 2: node("assistant", text, "1") } });
  expect(chat.messages[1].content).toBe("See Split or its site.");
});

const details = ["input", "output"].map((side, index) => ({
  key: `gen_ai.${side}.messages`,
  value: { stringValue: JSON.stringify([said("a", "b")[index]]) },
}));
const span = { traceId: "t", attributes: [{ key: "gen_ai.request.model", value: { stringValue: "m" } }] };

test.each([
  { resourceSpans: [{ scopeSpans: [{ spans: [{ ...span, events: [{ attributes: details }] }] }] }] },
  { resourceLogs: [{ scopeLogs: [{ logRecords: [{ traceId: "t", attributes: details }] }] }] },
])("OpenTelemetry's messages may be in an event: %#", async (record) => {
  expect(turnsOf(await only(record))).toEqual(["user: a", "assistant: b"]);
});
