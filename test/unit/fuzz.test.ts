// Sound inputs, spoiled at random. A parser may give a result or a Failure, and nothing else.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { exportableRun } from "../../server/comparison/exports/run";
import { asHtml } from "../../server/documents/html";
import { Failure } from "../../server/failure";
import { pythonBlocks } from "../../server/grading/python-code";
import { splitReasoning } from "../../server/grading/reasoning";
import { conditionsOf, orderingOf, queryIn } from "../../server/grading/sql-text";
import { parseCheck } from "../../server/inspection/check";
import { suggestionsFor } from "../../server/inspection/suggestions";
import { complete } from "../../server/language/completion";
import { quickFixes } from "../../server/language/fixes";
import { hover } from "../../server/language/hover";
import { links, outline } from "../../server/language/navigation";
import { RunFolder } from "../../server/runs/folder";
import { readTable } from "../../server/sharding/table";
import { chatSchema } from "../../server/transcripts/chat";
import { pasted } from "../../server/transcripts/inputs";
import { readInput } from "../../server/transcripts/read";
import { said } from "../support/chats";
import { released } from "../support/fixtures";
import { gradeOf } from "../support/grading";
import { scratch } from "../support/scratch";
import { documentOf, lines } from "../support/task-documents";

const SCALE = Number(process.env.UNLOST_FUZZ ?? 1);

const snags = [
  ...`{}[]()"'\\:,;.-*#=$^|/\n\r\t\0 `,
  ...["```", '"""', "\ud83d", "😀", "\\u", "1e999", "__proto__", "constructor", "</think>", "/*", "İ"],
];
const oddValues = [
  null,
  true,
  0,
  -1,
  1.5,
  1e21,
  "",
  " ",
  "constructor",
  [],
  [null],
  [[]],
  {},
  { toString: 1 },
];

/** Cuts pieces out of the text, and puts snags or other pieces of it in. */
const spliced = (texts: string[]) =>
  fc
    .tuple(
      fc.constantFrom(...texts),
      fc.array(fc.tuple(fc.nat(), fc.nat(8), fc.oneof(fc.constantFrom("", ...snags), fc.nat())), {
        maxLength: 5,
      }),
    )
    .map(([whole, edits]) =>
      edits.reduce((text, [place, length, piece]) => {
        const at = place % (text.length + 1);
        const added = typeof piece === "string" ? piece : whole.slice(piece % whole.length).slice(0, 30);
        return text.slice(0, at) + added + text.slice(at + length);
      }, whole),
    );

/** Keeps the JSON valid, and gives some of its values another type. */
const retyped = (records: unknown[]) =>
  fc
    .tuple(
      fc.constantFrom(...records),
      fc.array(fc.tuple(fc.nat(40), fc.constantFrom(...oddValues)), { maxLength: 4 }),
    )
    .map(([record, changes]) => {
      let count = 0;
      const odd = new Map(changes);
      return JSON.stringify(record, (key, value) =>
        key && odd.has(++count) ? structuredClone(odd.get(count)) : value,
      );
    });

const spoiled = (records: unknown[], ...texts: string[]) =>
  fc.oneof(retyped(records), spliced([...records.map((record) => lines(record)), ...texts]));

const fuzz = <Input>(runs: number, inputs: fc.Arbitrary<Input>, read: (input: Input) => unknown) =>
  fc.assert(
    fc.asyncProperty(inputs, async (input) => {
      try {
        await read(input);
      } catch (error) {
        if (!(error instanceof Failure)) throw error;
      }
    }),
    { seed: 1, numRuns: runs * SCALE },
  );

const checks = [
  { number: 18 },
  { json: { item: "chair", sizes: [3, { a: true }] } },
  { calls: [{ area: { side: [3, ""], unit: [{ name: ["m"] }] } }] },
  { equals: "18", contains: ["a"], excludes: "b", regex: "(?i)^(a|\\d+)$b" },
  { bleu: ["The answer is 18, not 20."] },
  { insights: [{ insight: "A point", documents: [1] }], rubric: "It is kind." },
];

test("task files, and what the editor asks of them", async () => {
  const shards = [{ shard_id: 1, shard: "Add 2." }, { shard_text: "The answer is 7." }];
  const tasks = [
    ...checks.map((check) => ({
      shards: ["Ann has 18.", "Ann has 18."],
      full: "Give Bob half.",
      expect: check,
    })),
    {
      id: "a",
      system: { file: "p" },
      shards: ["a. b."],
      tags: ["t"],
      answer: 3,
      tools: [{ type: "function", function: { name: "f" } }],
    },
    {
      shards: ["a"],
      expect: {
        python: { function: "f", tests: [{ args: [1], returns: 2 }] },
        sql: { database: "d", query: "q" },
      },
    },
    { task_id: "m", shards, question: "Add 2 and 5.", answer: "#### 7" },
    {
      task_id: "c",
      shards,
      prompt: "def f(a):\n",
      public_test_cases: [{ input: "1", output: "2" }],
      metadata: { func_name: "f" },
    },
    { task_id: "d", shards, reference_sql: "SELECT 1", db_id: "d", schema_sql: "s" },
    {
      task_id: "a",
      shards,
      function: [{ name: "area", parameters: { properties: { side: {} } } }],
      reference_answer: checks[2].calls,
    },
    {
      task_id: "s",
      shards: [{ doc_idxs: [1] }],
      topic: "t",
      query: "q",
      documents: [{ document_index: 1, document_text: "d" }],
      insights: [{ insight_id: "i", insight: "x" }],
      insightid2ref_citations: { i: [1] },
    },
  ];
  await fuzz(
    1500,
    fc.tuple(spoiled(tasks, JSON.stringify(tasks.slice(5, 8), null, 1)), fc.nat()),
    ([text, place]) => {
      const document = documentOf(text);
      const offset = place % (document.text.length + 1);
      for (const { message } of document.problems()) expect(message).toMatch(/\w/);
      quickFixes(document, "file:///a", document.lines.rangeOf({ start: 0, end: document.text.length }));
      return [complete(document, offset), hover(document, offset), outline(document), links(document)];
    },
  );
});

test("chats in each format", async () => {
  const call = { id: "1", function: { name: "f", arguments: "{}" } };
  const parts = [
    { type: "text", text: "a" },
    { type: "tool_use", name: "f", input: {} },
    { type: "tool_result", content: "b" },
  ];
  const chats = [
    {
      id: "a",
      time: 1e9,
      tools: [{ name: "f" }],
      messages: [...said("a"), { role: "assistant", tool_calls: [call] }],
    },
    { system: "s", messages: [...said("a"), { role: "assistant", content: parts }] },
    {
      current_node: "b",
      mapping: {
        a: { parent: null },
        b: {
          parent: "a",
          message: { author: { role: "user" }, content: { content_type: "text", parts: ["a"] } },
        },
      },
    },
    { uuid: "a", chat_messages: [{ sender: "human", text: "a", content: parts, attachments: [{}] }] },
    {
      chat: { history: { currentId: "a", messages: { a: { role: "user", content: "a", parentId: null } } } },
    },
    {
      conversations: [
        { from: "human", value: "a" },
        { from: "function_call", value: "{}" },
      ],
    },
    { responderUsername: "a", requests: [{ message: { text: "a" }, response: [{ value: "b" }] }] },
    {
      conv_id: "a",
      conv_type: "sharded",
      task_id: "a",
      is_correct: true,
      trace: [...said("a", "b"), { role: "log", content: { type: "answer-evaluation", score: 1 } }],
    },
    { traceId: "a", sessionId: "a", type: "GENERATION", input: said("a"), output: "b" },
    { traceId: "a", attributes: { "gen_ai.input.messages": lines([{ role: "user", parts }]) } },
    { type: "user", uuid: "a", sessionId: "a", parentUuid: null, message: said("a")[0] },
  ];
  await fuzz(2000, spoiled(chats, "User: a\nAssistant: ```\nb\n```\n**User:** c"), async (text) => {
    for await (const reading of readInput(pasted(text), () => {})) {
      // A fault of ours would be told as a reason, and not as a sentence.
      if ("reason" in reading) expect(reading.reason).toMatch(/\.$/);
      else suggestionsFor(chatSchema.parse({ ...reading.chat, id: "a" }), { blame: null, heat: null });
    }
  });
});

test("replies, by every check", async () => {
  const replies = [
    "<think>a</think>1. $1,200 × \\frac{3}{4} = **900**\nWait, the answer is \\boxed{18} or twenty-one. [1]",
    'So {"item": "chair", "sizes": [3, {"a": true}],} and {"item": sofa, "sizes": 2}',
    "[area(side=-3 * 2, unit={'name': 'm'}), {'name': 'area', 'arguments': {'side': 3}}] <function=area>{}",
    '```python\ndef f(a):\n    """\n    ```\n    """\n    return a\n```\nOops, def g(): pass',
    "```sql\nWITH t AS (SELECT 1) SELECT a FROM t WHERE b = 'x' AND c > 2 ORDER BY a LIMIT 2; -- c\n```",
  ];
  await fuzz(800, spliced(replies), async (reply) => {
    const judge = async () => reply;
    const query = queryIn(reply) ?? reply;
    expect(() => [pythonBlocks(reply), orderingOf(query), conditionsOf(query, new Set(["b"]))]).not.toThrow();
    for (const check of checks)
      expect((await gradeOf(check, splitReasoning(reply).text, judge)).score).toBeGreaterThanOrEqual(0);
  });
});

test("a check that is typed", () => fuzz(500, spoiled(checks), parseCheck));

test("a table of prompts", async () => {
  const path = join(scratch(), "prompts");
  await fuzz(200, spoiled([{ question: "a", answer: 1 }], 'title\nquestion;answer\n"a;""b";1\n'), (text) => {
    writeFileSync(path, text);
    return readTable(path, (name) => name === "question");
  });
});

test.each(["run.json", "snapshot.jsonl", "results.jsonl"])("a run's %s", async (name) => {
  const folder = released("run");
  const text = readFileSync(join(folder, name), "utf8");
  const [first, ...rest] = name.endsWith(".json") ? [text] : text.split("\n");
  await fuzz(100, spoiled([JSON.parse(first)]), async (line) => {
    writeFileSync(join(folder, name), [line, ...rest].join("\n"));
    const run = exportableRun(await RunFolder.open(folder));
    return [asHtml({ title: "", ...(await run.document()) }), await run.rows(), await run.cases()];
  });
});
