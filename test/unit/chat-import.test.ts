import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { asLines } from "../../server/jsonl";
import { chatHandlers } from "../../server/lsp/handlers/chats";
import { Rows } from "../../server/transcripts/columns";
import { importChats } from "../../server/transcripts/import";
import { readChat } from "../../server/transcripts/library";
import { listChats } from "../../server/transcripts/list";
import { Merger } from "../../server/transcripts/merge";
import { chatFolder, said, turnsOf, zipOf } from "../support/chats";
import { linesOf } from "../support/scratch";
import { hasSharedData, sharedData } from "../support/shared-data";

const chat = (...texts: string[]) => ({ messages: said(...texts) });

describe.each([
  ["with ids", { id: "x" }],
  ["without ids", {}],
])("importing again, %s", (_, id) => {
  test("a chat that has grown keeps its id, and an older export changes nothing", async () => {
    const { take, chats } = chatFolder();
    const [short, long] = [
      { ...id, ...chat("a", "b") },
      { ...id, ...chat("a", "b", "c", "d") },
    ];
    const { first } = await take([short, chat("other", "one")]);
    expect(await take([long])).toMatchObject({ chats: 1, added: 0, updated: 1, first });
    expect(await take([short])).toMatchObject({ chats: 1, added: 0, updated: 0, first });
    expect(chats()).toMatchObject([{ ...long, id: first.id }, chat("other", "one")]);
    expect((await chatFolder().take([long])).first.id).toBe(first.id);
  });

  test("a chat that took another turn is kept beside the old one, and can grow", async () => {
    const { take, chats } = chatFolder();
    await take([{ ...id, ...chat("a", "b", "c") }]);
    const { first } = await take([{ ...id, ...chat("a", "b", "C") }]);
    expect(await take([{ ...id, ...chat("a", "b", "C", "d") }])).toMatchObject({ updated: 1, first });
    expect(chats()).toMatchObject([chat("a", "b", "c"), chat("a", "b", "C", "d")]);
  });
});

test("no order of imports loses a chat, and importing the last again changes nothing", () => {
  const draft = fc.record({
    id: fc.constantFrom(undefined, "x", "y"),
    messages: fc
      .array(fc.constantFrom("a", "b"), { minLength: 1, maxLength: 4 })
      .map((texts) => said(...texts)),
  });
  const textOf = ({ messages }) => messages.map(({ content }) => content).join("");
  fc.assert(
    fc.property(fc.array(fc.array(draft, { maxLength: 6 }), { minLength: 1, maxLength: 4 }), (inputs) => {
      const file = new Map();
      const take = (drafts) => {
        const merger = new Merger();
        for (const [id, known] of file) merger.know({ ...known, id });
        merger.startInput();
        return drafts.map((one) => {
          const { id, state } = merger.judge(one);
          expect(file.has(id)).toBe(state !== "new");
          if (state === "grown") expect(textOf(one).startsWith(textOf(file.get(id)))).toBe(true);
          if (state !== "known") file.set(id, one);
          expect(textOf(file.get(id)).startsWith(textOf(one))).toBe(true);
          return state;
        });
      };
      inputs.forEach(take);
      expect(take(inputs.at(-1)).filter((state) => state !== "known")).toEqual([]);
    }),
    { seed: 5, numRuns: 2000 },
  );
});

test("ids that share a bucket or lie on different pages keep their rows", () => {
  const [rows, ids] = [new Rows(), Array.from({ length: 10_000 }, (_, index) => `chat ${index}`)];
  const added = ids.map((id) => rows.add(id));
  expect(ids.map((id) => rows.find(id))).toEqual(added);
  expect([new Set(added).size, rows.has("another")]).toEqual([ids.length, false]);
});

test("records of one file that repeat or begin each other stay apart", async () => {
  const { take, chats } = chatFolder();
  const records = [chat("a", "b"), chat("a", "b"), chat("a", "b"), chat("a", "b", "c")];
  await take(records);
  expect(await take(records)).toMatchObject({ chats: 4, added: 0 });
  expect(new Set(chats().map(({ id }) => id)).size).toBe(4);
});

test("a hand-written file opens, and an import keeps its ids, its keys and its broken lines", async () => {
  const { write, take, file } = chatFolder();
  const kept = `{ "messages": [\n{"role":"user", "content":"mine"}\n] }\r\n{"messages": [oops`;
  write("some.chats.jsonl", asLines([{ ...chat("a", "b"), ticket: 7 }]) + kept);
  const before = await listChats(file);
  expect(before).toMatchObject({ total: 2, skipped: [{ where: `${file}, line 5` }] });
  await take([chat("a", "b", "c"), chat("new")]);
  expect(readFileSync(file, "utf8")).toMatch(/^\{.*"ticket":7/);
  expect(readFileSync(file, "utf8")).toContain(`${kept}\n{"id"`);
  expect((await listChats(file)).rows).toMatchObject([
    { id: before.rows[0].id, turns: 2 },
    before.rows[1],
    { title: "new" },
  ]);
  expect((await readChat(before.rows[1].ref)).chat.messages).toEqual(said("mine"));
});

test("a failed or cancelled import leaves the file whole, and nothing beside it", async () => {
  const { take, write, file, folder } = chatFolder();
  await expect(take("Dear diary")).rejects.toThrow(/No chat was imported.\n.*input: It holds no chat/);
  expect(existsSync(file)).toBe(false);
  await take([chat("a", "b")]);
  const before = readFileSync(file);
  await expect(importChats([join(folder, "absent")], file)).rejects.toThrow(/absent: It does not exist/);
  const big = write(
    "input",
    Array.from({ length: 3000 }, (_, index) => chat(`${index}`, "x".repeat(1000))),
  );
  const cancel = new AbortController();
  const onProgress = ({ chats }) => chats > 0 && cancel.abort();
  await expect(importChats([big], file, { signal: cancel.signal, onProgress })).rejects.toThrow(/abort/);
  expect(readFileSync(file).equals(before)).toBe(true);
  expect(readdirSync(folder).sort()).toEqual(["input", "some.chats.jsonl"]);
});

test("a file that is edited during an import keeps the edit", async () => {
  const { take, write, file, chats } = chatFolder();
  await take([chat("a")]);
  const onProgress = () => write("some.chats.jsonl", [chat("edited")]);
  await expect(importChats({ text: "User: b\nAI: c" }, file, { onProgress })).rejects.toThrow(
    /changed during/,
  );
  expect(chats()).toEqual([chat("edited")]);
});

test.skipIf(process.platform === "win32")(
  "an import writes through no link that lies beside its file",
  async () => {
    const { take, write, file, chats } = chatFolder();
    const other = write("other", "Mine");
    for (const suffix of [".incoming", ".partial"]) symlinkSync(other, file + suffix);
    await take([chat("a", "b")]);
    expect([readFileSync(other, "utf8"), chats().length]).toEqual(["Mine", 1]);
  },
);

test.each([
  asLines([{ shards: ["a"] }]),
  JSON.stringify([chat("a")]),
  JSON.stringify(chat("a"), null, 2),
  "[]",
  "Notes",
])("%s is not imported into", async (content) => {
  const { take, write, file } = chatFolder();
  write("some.chats.jsonl", content);
  await expect(take([chat("b")])).rejects.toThrow(/Import into another file/);
  expect(readFileSync(file, "utf8")).toBe(content);
});

test("two imports at once both arrive", async () => {
  const { file, chats } = chatFolder();
  await Promise.all(["a", "b"].map((text) => importChats({ text: `User: ${text}\nAI: ok` }, file)));
  expect(chats()).toHaveLength(2);
});

test("the editor's default file is one that git ignores", async () => {
  const { folder: workspace } = chatFolder();
  const handlers = chatHandlers(() => {});
  const { file } = await handlers["chats/import"]({ from: { text: "User: a\nAI: b" }, workspace });
  expect(readFileSync(join(workspace, ".unlost", ".gitignore"), "utf8")).toBe("*\n");
  expect(await handlers["chats/files"]({ workspace })).toEqual([file]);
});

describe("folders and zips", () => {
  const files = {
    "conversations-000.json": JSON.stringify([chat("a", "b")]),
    "conversations-001.json": JSON.stringify([chat("c", "d"), { messages: 1 }]),
    "user.json": '{"id":"me"}',
    "chat.html": '<html><script>var data = [{"messages":[]}]</script>',
    "photo.png": new Uint8Array(3e6).map((_, index) => (index * index) % 251),
  };
  const expected = {
    chats: 2,
    skipped: [{ where: expect.stringMatching(/conversations-001.json, line 1, item 2$/) }],
    otherFiles: { length: 3 },
  };

  test("a zip is told by its content, and its other files are passed over", async () => {
    expect(await chatFolder().take(await zipOf({ ...files, "__MACOSX/._a": "x" }))).toMatchObject(expected);
  });

  test("a folder is searched in depth, except for the file that is written", async () => {
    const { folder, write, file } = chatFolder();
    mkdirSync(join(folder, "deep"));
    for (const [name, content] of Object.entries(files)) write(join("deep", name), content);
    await importChats({ text: "User: x\nAI: y" }, file);
    expect(await importChats([folder], file)).toMatchObject(expected);
  });

  test("a zip that is cut short, locked, nested or a bomb is refused", async () => {
    const { take } = chatFolder();
    const zip = await zipOf(files);
    await expect(take(zip.subarray(0, 500))).rejects.toThrow(/The zip cannot be read/);
    await expect(take(await zipOf({ a: "x" }, { password: "p" }))).rejects.toThrow(/encrypted/);
    await expect(take(await zipOf({ "a.zip": zip }))).rejects.toThrow(/a zip in a zip/);
    const bomb = await zipOf({ a: asLines([chat("a".repeat(1e6))]) });
    const sizeAt = bomb.lastIndexOf("PK\x01\x02") + 24;
    bomb.writeUInt32LE(4e9, sizeAt);
    await expect(take(bomb)).rejects.toThrow(/limit of 500 times/);
    bomb.writeUInt32LE(1000, sizeAt);
    await expect(take(bomb)).rejects.toThrow(/The zip cannot be read/);
  });
});

describe.skipIf(!hasSharedData)("the public samples", () => {
  const initials = ({ messages }) =>
    messages.map(({ role, tool_calls }) => (tool_calls ? "c" : role[0])).join("");
  async function imported(...path: string[]) {
    const { file, chats } = chatFolder();
    const result = await importChats([sharedData(...path)], file);
    expect(result.skipped).toEqual([]);
    return { ...result, chats: chats() };
  }

  // System, user, assistant, call and tool result, and how the last message starts.
  test.each([
    ["anthropic/sample_session.jsonl", "uctctua", "Done! The hello"],
    ["chatgpt/gpt_example.json", "suauauauaua", "Forests, like ponds"],
    ["claude-ai/claude_thinking_example.json", "ua", "Hello there!"],
    ["langfuse-otel/microsoft-agent-2025-12-17.trace.json", "sucta", "Current conditions"],
    ["langfuse-otel/pydantic-ai-with-gemini-2025-12-24.trace.json", "ua", '{"answer": "2"'],
    ["open-webui/webui-json.json", "ua", "The principle"],
    ["sharegpt/chat_tiny.json", "suaua", "I agree."],
  ])("%s", async (name, roles, last) => {
    const { chats } = await imported("transcripts", name);
    expect(chats.map(initials)).toEqual([roles]);
    expect(chats[0].messages.at(-1).content.slice(0, last.length)).toBe(last);
  });

  test.each(["hallucination", "token-reduction"])("OpenAI's %s", async (name) => {
    const path = ["transcripts", "openai", `stock-test-${name}.jsonl`];
    const source = readFileSync(sharedData(...path), "utf8")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    const gist = ({ messages }) =>
      messages.map((one) => [one.role, one.content ?? "", one.function_call ?? one.tool_calls?.[0].function]);
    expect((await imported(...path)).chats.map(gist)).toEqual(source.map(gist));
  });

  test("ShareGPT's 500", async () => {
    const path = ["transcripts", "sharegpt", "dummy_conversation.json"];
    const source = JSON.parse(readFileSync(sharedData(...path), "utf8"));
    expect((await imported(...path)).chats.map(({ id, messages }) => [id, messages])).toEqual(
      source.map(({ id, conversations }) => [id, said(...conversations.map(({ value }) => value))]),
    );
  });

  test("the folder holds nothing else but licences", async () => {
    const { chats, otherFiles } = await imported("transcripts");
    expect(chats).toHaveLength(7 + 20 + 500);
    expect(otherFiles.filter((name) => !name.includes("licences"))).toEqual([]);
  });

  test("the benchmark's logs, with their verdicts", async () => {
    const solved = [];
    for (const name of readdirSync(sharedData("logs")).sort()) {
      const { chats } = await imported("logs", name);
      const source = linesOf(sharedData("logs", name));
      expect(chats.map(turnsOf)).toEqual(
        source.map(({ trace }) => turnsOf({ messages: trace.filter(({ role }) => role !== "log") })),
      );
      expect(chats.map(({ messages }) => messages.filter(({ grade }) => grade).length)).toEqual(
        source.map(({ trace }) => trace.filter(({ content }) => content.type === "answer-evaluation").length),
      );
      solved.push(((100 * chats.filter(({ score }) => score === 1).length) / chats.length).toFixed(1));
    }
    expect(solved).toEqual(["52.4", "45.7", "55.3", "41.7"]);
  });
});
