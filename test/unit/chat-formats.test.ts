import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { asLines } from "../../server/jsonl";
import { chatSchema } from "../../server/transcripts/chat";
import { pasted } from "../../server/transcripts/inputs";
import { readInput } from "../../server/transcripts/read";
import { said, turnsOf } from "../support/chats";

async function read(content: unknown) {
  const [chats, skipped] = [[], []];
  const text = typeof content === "string" ? content : JSON.stringify(content);
  for await (const { chat, where, reason } of readInput(pasted(text), () => {})) {
    if (chat) chats.push(chatSchema.partial({ id: true }).parse(JSON.parse(JSON.stringify(chat))));
    else skipped.push(`${where.replace("The pasted text, ", "")}: ${reason}`);
  }
  return { chats, skipped };
}

async function only(content: unknown) {
  const { chats, skipped } = await read(content);
  expect([chats.length, skipped]).toEqual([1, []]);
  return chats[0];
}

const call = (name: string, input: string, id?: string) => ({
  id,
  type: "function",
  function: { name, arguments: input },
});

describe("OpenAI", () => {
  test("roles, parts, calls and results", async () => {
    const messages = [
      { role: "developer", content: "Be brief." },
      {
        role: "user",
        content: [
          { type: "text", text: "What\u2028is it?" },
          { type: "image_url", image_url: { url: "data:" } },
        ],
      },
      { role: "assistant", content: null, tool_calls: [call("look", '{"x":1}', "c1")] },
      { role: "tool", tool_call_id: "c1", content: "a chair" },
      { role: "assistant", function_call: { name: "price", arguments: "{}" } },
      { role: "function", name: "price", content: "9" },
      { role: "assistant", content: "<think>Hm.</think>\nA chair, for 9." },
    ];
    expect(
      await only({ custom_id: "r1", body: { model: "m", messages, functions: [{ name: "price" }] } }),
    ).toEqual({
      id: "r1",
      source: "OpenAI",
      model: "m",
      tools: [{ type: "function", function: { name: "price" } }],
      messages: [
        { role: "system", content: "Be brief." },
        { role: "user", content: "What\u2028is it?\n[image]" },
        { role: "assistant", content: "", tool_calls: [call("look", '{"x":1}', "c1")] },
        { role: "tool", content: "a chair", tool_call_id: "c1" },
        { role: "assistant", content: "", tool_calls: [call("price", "{}")] },
        { role: "tool", content: "9", name: "price" },
        { role: "assistant", content: "A chair, for 9.", reasoning: "Hm." },
      ],
    });
  });

  test("a reply that talks about think tags keeps them", async () => {
    const messages = said("How?", "Close it with </think>, like this.");
    expect((await only({ messages })).messages).toEqual(messages);
  });

  test("bare lists are a chat each, alone, as lines or in a list", async () => {
    const lists = [said("a", "b"), said("c", "d", "e")];
    expect((await only(lists[0])).messages).toEqual(lists[0]);
    expect((await only(asLines(lists[1]))).messages).toEqual(lists[1]);
    for (const content of [lists, asLines(lists)])
      expect((await read(content)).chats.map(({ messages }) => messages)).toEqual(lists);
  });

  test("a bare list that is cut anywhere is skipped whole, and costs no other", async () => {
    const [first, line, last] = [said("a", "b"), said("c", "d"), said("e", "f")].map((list) =>
      JSON.stringify(list),
    );
    for (let end = 2; end < line.length; end++) {
      const { chats, skipped } = await read([first, line.slice(0, end), last].join("\n"));
      expect([chats.map(({ messages }) => messages[0].content), skipped.length], line.slice(0, end)).toEqual([
        ["a", "e"],
        1,
      ]);
    }
  });

  test("each broken chat has its place and reason", async () => {
    const lines = [
      { other: 1 },
      { messages: said("a") },
      { messages: "hello" },
      { messages: [{ role: "wizard", content: "a" }] },
      { messages: [{ role: "user", content: 3 }] },
      { messages: [null] },
      { messages: [] },
    ];
    expect((await read(asLines(lines))).skipped).toEqual([
      "line 1: It is not a chat in any format that Unlost knows.",
      'line 3: Its "messages" is not a list.',
      'line 4: A message has the unknown role "wizard".',
      "line 5: A message's content is neither a text nor a list of parts.",
      'line 6: Item 1 of its "messages" is not an object.',
      "line 7: It has no user turn.",
    ]);
  });
});

describe("Anthropic", () => {
  const thinking = { type: "thinking", thinking: "Look first." };
  const use = { type: "tool_use", id: "t", name: "look", input: { x: 1 } };
  const result = { type: "tool_result", tool_use_id: "t", content: [{ type: "text", text: "seen" }] };

  test("a tool result is not a user turn, and thinking is not a reply", async () => {
    const chat = await only({
      system: [{ type: "text", text: "Be brief." }],
      messages: [
        { role: "user", content: "Go." },
        { role: "assistant", content: [thinking, { type: "redacted_thinking", data: "x" }, use] },
        { role: "user", content: [result, { type: "text", text: "Hurry." }] },
      ],
    });
    expect(chat.source).toBe("Anthropic");
    expect(chat.messages).toEqual([
      { role: "system", content: "Be brief." },
      { role: "user", content: "Go." },
      {
        role: "assistant",
        content: "",
        reasoning: "Look first.",
        tool_calls: [call("look", '{"x":1}', "t")],
      },
      { role: "tool", content: "seen", tool_call_id: "t" },
      { role: "user", content: "Hurry." },
    ]);
  });

  test("a log joins a reply's blocks, and leaves out side chains, notes and what was rewound", async () => {
    const line = (uuid, parentUuid, type, content, { id = undefined, ...rest } = {}) => ({
      type,
      uuid,
      parentUuid,
      sessionId: "s",
      message: { role: type, content, id, model: id && "claude" },
      ...rest,
    });
    const log = [
      { type: "file-history-snapshot" },
      line("0", null, "user", "A caveat.", { isMeta: true }),
      line("1", "0", "user", "Go."),
      line("2", "1", "assistant", [thinking], { id: "m1" }),
      line("3", "2", "assistant", [{ type: "text", text: "Looking." }], { id: "m1" }),
      line("4", "3", "assistant", [use], { id: "m1" }),
      line("x", null, "user", "A subagent's task.", { isSidechain: true }),
      line("5", "4", "user", [result]),
      line("6", "5", "user", "Taken back."),
      line("7", "6", "assistant", "Gone too.", { id: "m2" }),
      line("8", "5", "user", "And now?"),
      { type: "summary", summary: "A look" },
    ];
    const { chats, skipped } = await read(`${asLines(log)}{"type":"assis`);
    expect(chats).toMatchObject([{ id: "s", title: "A look", model: "claude" }]);
    expect(turnsOf(chats[0])).toEqual(["user: Go.", "assistant: Looking.", "tool: seen", "user: And now?"]);
    expect(chats[0].messages[1]).toMatchObject({ reasoning: "Look first.", tool_calls: [{ id: "t" }] });
    expect(skipped).toEqual([expect.stringMatching(/^line 13: It is cut short/)]);
  });
});

test("ShareGPT may start with the model, and has several names for each speaker", async () => {
  const turns = [
    ["gpt", "Hi."],
    ["user", "Sum?"],
    ["function_call", '{"name":"add","arguments":{"a":1}}'],
    ["observation", "1"],
    ["chatgpt", "1."],
  ];
  const chat = await only([{ id: 7, conversations: turns.map(([from, value]) => ({ from, value })) }]);
  expect(turnsOf(chat)).toEqual(["assistant: Hi.", "user: Sum?", "assistant: ", "tool: 1", "assistant: 1."]);
  expect([chat.id, chat.messages[2].tool_calls]).toEqual(["7", [call("add", '{"a":1}')]]);
});

describe("ChatGPT", () => {
  const text = (...parts) => ({ content_type: "text", parts });
  const node = (parent, role, content, rest = {}) => ({
    parent,
    message: { author: { role }, content, metadata: null, ...rest },
  });
  const hidden = { metadata: { is_visually_hidden_from_conversation: true } };
  const mapping = {
    root: { parent: null, message: null },
    a: node(
      "root",
      "user",
      { content_type: "user_editable_context", user_instructions: "Be brief." },
      hidden,
    ),
    b: node("a", "user", text("Hidden."), hidden),
    c: node("b", "user", {
      content_type: "multimodal_text",
      parts: [{ content_type: "image_asset_pointer" }, "Sum?"],
    }),
    d: node("c", "assistant", { content_type: "thoughts", thoughts: [{ content: "Add them." }] }),
    e: node("d", "assistant", { content_type: "reasoning_recap", content: "Thought for 2s" }),
    f: node("e", "assistant", { content_type: "code", text: "1+1" }, { recipient: "python" }),
    g: node("f", "tool", { content_type: "execution_output", text: "2" }),
    h: node("g", "assistant", text("Two.\ue200cite\ue202turn0\ue201"), { metadata: { model_slug: "gpt" } }),
    regenerated: node("c", "assistant", text("Three."), { create_time: 9e9 }),
  };

  test("follows the branch that was on screen", async () => {
    const chat = await only([{ title: null, create_time: null, current_node: "h", mapping }]);
    expect(turnsOf(chat)).toEqual([
      "system: Be brief.",
      "user: [image]\nSum?",
      "assistant: ",
      "tool: 2",
      "assistant: Two.",
    ]);
    expect(chat.messages[2]).toMatchObject({
      reasoning: "Add them.",
      tool_calls: [{ function: { name: "python" } }],
    });
    expect(chat.model).toBe("gpt");
    expect(turnsOf(await only([{ mapping }])).at(-1)).toBe("assistant: Three.");
  });

  test("a broken history is skipped", async () => {
    const circle = { a: node("b", "user", text("a")), b: node("a", "user", text("b")) };
    expect(
      (
        await read([
          { current_node: "constructor", mapping },
          { current_node: "a", mapping: circle },
        ])
      ).skipped,
    ).toEqual([
      'line 1, item 1: Its history lacks the message "constructor".',
      'line 1, item 2: Its history runs in a circle at the message "a".',
    ]);
  });
});

test("Claude.ai has its text in the blocks or beside them, and may list other branches", async () => {
  const turn = (uuid, parent, sender, text, content = [], rest = {}) => ({
    uuid,
    parent_message_uuid: parent,
    sender,
    text,
    content,
    ...rest,
  });
  const blocks = [
    { type: "text", text: null },
    { type: "tool_use", name: "search", input: {} },
    { type: "tool_result", name: "search", content: [{ type: "text", text: "found" }] },
    { type: "text", text: "Here." },
  ];
  const chat_messages = [
    turn("1", "0", "human", "Find it.", [], { attachments: [{ extracted_content: "My notes." }] }),
    turn("2", "1", "assistant", "Regenerated away."),
    turn("3", "1", "assistant", "", blocks),
  ];
  expect(turnsOf(await only([{ name: "", chat_messages }]))).toEqual([
    "user: My notes.\n\nFind it.",
    "assistant: ",
    "tool: found",
    "assistant: Here.",
  ]);
});

test("Open WebUI's history is read once, in both forms, with its folded reasoning and calls", async () => {
  const content =
    '<details type="reasoning" done="true">\n<summary>Thought</summary>\n> Add.\n</details>\n' +
    '<details type="tool_calls" id="c" name="add" arguments="{&quot;a&quot;:1}" result="2">\n</details>\nTwo.';
  const messages = {
    a: { id: "a", parentId: null, role: "user", content: "Sum?" },
    b: { id: "b", parentId: "a", role: "assistant", content, model: "llama" },
    c: { id: "c", parentId: "a", role: "assistant", content: "Another branch." },
  };
  const old = { id: "", history: { currentId: "b", messages }, messages: Object.values(messages) };
  for (const form of [old, [{ chat: old }]]) {
    expect(await only(form)).toEqual({
      id: "a",
      source: "Open WebUI",
      model: "llama",
      messages: [
        { role: "user", content: "Sum?" },
        { role: "assistant", content: "", reasoning: "Add.", tool_calls: [call("add", '{"a":1}', "c")] },
        { role: "tool", content: "2", tool_call_id: "c", name: "add" },
        { role: "assistant", content: "Two." },
      ],
    });
  }
});

test("Copilot's reply is in the parts that have no kind", async () => {
  const response = [
    { kind: "thinking", value: "Hm." },
    { value: "Use " },
    { kind: "progressMessage", value: "Busy" },
    { value: "a map." },
  ];
  const chat = await only({
    requests: [{ message: { text: "How?" }, response }, { message: { text: "Why?" } }],
  });
  expect(turnsOf(chat)).toEqual(["user: How?", "assistant: Use a map.", "user: Why?"]);
  expect(chat.messages[1].reasoning).toBe("Hm.");
});

describe("traces", () => {
  const parts = (messages) =>
    messages.map(({ role, content }) => ({ role, parts: [{ type: "text", content }] }));
  const all = parts(said("a", "b", "c", "d"));
  const attributes = (input, output, rest = {}) => ({
    "gen_ai.input.messages": JSON.stringify(input),
    "gen_ai.output.messages": JSON.stringify(output),
    ...rest,
  });
  const span = (second, ...rest: Parameters<typeof attributes>) => ({
    context: { trace_id: "t" },
    start_time: `2025-01-01T00:00:0${second}Z`,
    attributes: attributes(...rest),
  });
  const first = span(1, [all[0]], [all[1]]);
  const cut = { ...first, attributes: { "gen_ai.input.messages": JSON.stringify(all).slice(0, 30) } };
  const withHistory = span(2, all.slice(0, 3), [all[3]]);
  const agent = span(0, [all[0]], [all[3]], { "gen_ai.operation.name": "invoke_agent" });
  const tagged = Object.entries(withHistory.attributes).map(([key, stringValue]) => ({
    key,
    value: { stringValue },
  }));
  const generation = (second, input, output) => ({
    type: "GENERATION",
    startTime: `2025-01-01T00:00:0${second}Z`,
    input,
    output,
  });
  const inSession = (id, ...observations) => ({ trace: { id, sessionId: "s" }, observations });

  test.each([
    ["each call repeats the history", [first, withHistory]],
    ["a call holds only the new message, and comes first", [span(2, [all[2]], [all[3]]), first]],
    [
      "an agent and other spans stand around them",
      [{ trace_id: "t", attributes: {} }, first, withHistory, agent],
    ],
    ["a later call makes up for one that was cut short", [cut, withHistory]],
    ["bare attributes", { "gen_ai.input.messages": all.slice(0, 3), "gen_ai.output.messages": [all[3]] }],
    [
      "the protocol's envelope",
      { resourceSpans: [{ scopeSpans: [{ spans: [{ traceId: "t", attributes: tagged }] }] }] },
    ],
    [
      "a Langfuse session",
      [
        inSession("1", generation(1, said("a"), { role: "assistant", content: "b" })),
        inSession("2", generation(2, "c", "d")),
      ],
    ],
    [
      "a Langfuse trace alone",
      {
        trace: { input: JSON.stringify(JSON.stringify(all.slice(0, 3))), output: "d" },
        observations: [generation(1, null, null)],
      },
    ],
  ])("%s", async (_, content) => expect((await only(content)).messages).toEqual(said("a", "b", "c", "d")));

  test("a call with another prompt is another chat", async () => {
    const titling = span(
      2,
      parts([{ role: "system", content: "Name it." }, ...said("a")]),
      parts([{ role: "assistant", content: "A" }]),
    );
    expect((await read([first, titling])).chats.map(turnsOf)).toEqual([
      ["user: a", "assistant: b"],
      ["system: Name it.", "user: a", "assistant: A"],
    ]);
  });

  test("messages that are cut short or absent are a reason to skip", async () => {
    expect((await read([cut, { attributes: { "gen_ai.request.model": "m" } }])).skipped.sort()).toEqual([
      expect.stringMatching(/item 1: The tracer cut its messages short/),
      expect.stringMatching(/item 2: The tracer recorded no messages/),
    ]);
  });
});

test("a benchmark log keeps its verdicts, and NaN is not solved", async () => {
  const log = (content) => ({ role: "log", content });
  const trace = [
    ...said("Sum?", "3"),
    log({ type: "system-verification", response: { response_type: "answer_attempt" } }),
    log({ type: "answer-evaluation", exact_answer: "3", is_correct: null, score: 0.5 }),
    log({ type: "something-else" }),
  ];
  const chat = await only(
    JSON.stringify({ conv_id: "c", assistant_model: "m", score: "?", trace }).replace('"?"', "NaN"),
  );
  expect(chat).toMatchObject({ id: "c", model: "m", score: 0, source: "LiC log" });
  expect(chat.messages).toMatchObject([
    { role: "user" },
    { kind: "answer_attempt", grade: { score: 0.5, answer: "3" } },
  ]);
});

test.each([
  ["any case and name", "My chat\r\nHUMAN: a\r\n\r\nmore\r\nai:b\r\n", ["user: a\n\nmore", "assistant: b"]],
  [
    "bold names",
    "**System:** s\n**User**: a\n**Assistant:**\nb\nSystem: down",
    ["system: s", "user: a", "assistant: b\nSystem: down"],
  ],
  [
    "names in code",
    "User: a\nAssistant: ```yaml\nuser: root\n```\n  user: x",
    ["user: a", "assistant: ```yaml\nuser: root\n```\n  user: x"],
  ],
  [
    "code that is cut short",
    "User: a\nAI: ```js\nx\nUser: b\nAI: ```js\ny\n```",
    ["user: a", "assistant: ```js\nx", "user: b", "assistant: ```js\ny\n```"],
  ],
  ["JSON in a reply", '[copied]\nUser: a\nAI:\n{"a":1}', ["user: a", 'assistant: {"a":1}']],
  ["a fence around it all", "```text\nUser: a\nAI: b\n```\n", ["user: a", "assistant: b"]],
])("pasted text with %s", async (_, text, turns) => expect(turnsOf(await only(text))).toEqual(turns));

test("any record gives a well-formed chat or a reason in Unlost's words", () => {
  const keys =
    `messages role content type message mapping current_node parent author parts chat history chat_messages sender
    text conversations from value requests response trace observations input output attributes gen_ai.input.messages
    tool_calls function tools system id resourceSpans grade`.split(/\s+/);
  const { record } = fc.letrec((tie) => ({
    record: fc.dictionary(fc.constantFrom(...keys), tie("value"), { minKeys: 1, maxKeys: 5 }),
    value: fc.oneof(
      { maxDepth: 4 },
      fc.constantFrom(
        null,
        1,
        true,
        "",
        "user",
        "assistant",
        "tool",
        "log",
        "GENERATION",
        "[{",
        said("a", "b"),
      ),
      tie("record"),
      fc.array(tie("record"), { maxLength: 2 }),
    ),
  }));
  return fc.assert(
    fc.asyncProperty(record, async (value) => {
      for (const reason of (await read(value)).skipped)
        expect(reason).toMatch(/^line 1: (It|Its|Item|A|The) .*\.$/);
    }),
    { seed: 5, numRuns: 2000 },
  );
});
