import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { documentsIn, kindOf } from "../../server/tasks/benchmark";
import { readTaskFile } from "../../server/tasks/read";
import { benchmarkTasks, fence, gradeOf } from "../support/grading";
import { agreementIn, logFiles } from "../support/logged-attempts";
import { taskFile } from "../support/scratch";
import { hasSharedData, sharedData } from "../support/shared-data";

const shards = [
  { shard_id: 2, shard: "Two" },
  { shard_id: 1, shard_text: "One" },
];
const cases = JSON.stringify([{ input: "[1.0]\n2", output: "3", testtype: "functional" }]);
const code = { public_test_cases: cases, metadata: { func_name: "grow" } };
const summary = {
  topic: "A town.",
  query: "What changed?",
  documents: [5, 9].map((number) => ({ document_index: number, document_text: `Text ${number}.` })),
  insights: ["a", "b"].map((id) => ({ insight_id: id, insight: `Point ${id}.` })),
  insightid2ref_citations: { a: [9, 40], b: [41] },
  shards: [
    { shard_id: 1, shard: "", doc_idxs: [5] },
    { shard_id: 0, shard: "", doc_idxs: [9] },
  ],
};
const has = (text: string) => expect.stringContaining(text);

const read = (record: object) => readTaskFile(taskFile([{ task_id: "t", shards, ...record }]));

test.each([
  [
    "code",
    {
      ...code,
      prompt: 'from typing import List\n\ndef grow(xs: List[float],\n  n: int) -> int:\n    """Why: so."""\n',
    },
    {
      system: has("def grow(xs: List[float],\n  n: int) -> int:\n```"),
      full: has("Why: so."),
      expect: {
        python: {
          function: "grow",
          tests: [{ input: "[1.0]\n2", output: "3" }],
          prelude: "from typing import List",
        },
      },
    },
  ],
  [
    "code",
    {
      ...code,
      question_content: "Grow it.",
      starter_code: "class Solution:\n    def grow(self):\n  ",
      private_test_cases: "eJw=",
    },
    { system: has("class Solution"), full: has("Grow it."), expect: { python: { packedTests: "eJw=" } } },
  ],
  [
    "code",
    { ...code, prompt: "def grow():", private_test_cases: cases },
    { expect: { python: { tests: [{}, {}] } } },
  ],
  [
    "database",
    {
      fully_specified_question: "Who?",
      reference_sql: "SELECT 1",
      db_id: "zoo",
      schema_sql: "CREATE TABLE t",
    },
    {
      system: has("CREATE TABLE t"),
      full: "Who?",
      expect: { sql: { database: "spider/databases/zoo", query: "SELECT 1" } },
    },
  ],
  [
    "actions",
    {
      fully_specified_question: [[{ role: "user", content: "Go." }]],
      function: [
        {
          name: "go",
          parameters: { type: "dict", properties: { km: { type: "float" }, type: { type: "any" } } },
        },
      ],
      reference_answer: [{ go: { km: [1] } }],
    },
    {
      system: has('{"properties":{"km":{"type":"number"},"type":{}},"type":"object"}'),
      full: "Go.",
      expect: { calls: [{ go: { km: [1], type: [""] } }] },
    },
  ],
  [
    "data2text",
    {
      table_highlighted_html: "<table>",
      fewshot_descriptions: "Like so.",
      metadata: { title: "Cups" },
      references: ["A cup."],
    },
    { full: expect.stringMatching(/<table>.*title: Cups.*Like so/s), expect: { bleu: ["A cup."] } },
  ],
  [
    "translation",
    { document_de: "Hallo.", document_en: "Hello." },
    { full: "Hallo.", expect: { bleu: ["Hello."] } },
  ],
])("a record of %s is known without its `task`, row %#", async (kind, record, task) => {
  const { entries } = await read(record);
  expect(entries).toMatchObject([{ task: { id: "t", shards: ["One", "Two"], tags: [kind], ...task } }]);
});

test("a summary shows each document once, and expects citations only of those", async () => {
  const [{ task }] = (await read(summary)).entries;
  expect([...task.shards, task.full].map(documentsIn)).toEqual([[9], [5], [9, 5]]);
  expect(task.shards[0]).toContain("What changed?");
  expect(task.expect).toEqual({ insights: [{ insight: "Point a.", documents: [9] }] });
});

test("our own keys win, and a number that JavaScript would round is not carried along", async () => {
  const own = { system: "Mine.", tags: ["news"], original_task_id: 2 ** 62 };
  const [{ task }] = (await read({ document_de: "Ja.", document_en: "Yes.", ...own })).entries;
  expect(task).toMatchObject({ system: "Mine.", tags: ["translation", "news"] });
  expect(task).not.toHaveProperty("original_task_id");
});

test.each([
  [{ ...summary, documents: [] }, '"documents" lacks the number 9, 5'],
  [{ ...code, prompt: "x", public_test_cases: "[oops" }, '"public_test_cases" must be a JSON list'],
  [{ reference_sql: "SELECT 1", db_id: "../zoo", schema_sql: "x" }, '"db_id" must be the name'],
])("a broken record gets its own error, row %#", async (record, message) => {
  expect(await read(record)).toMatchObject({
    entries: [],
    problems: [{ severity: "error", message: has(message) }],
  });
});

describe.skipIf(!hasSharedData)("on public data", () => {
  test.each(
    Object.entries({
      math: 103,
      code: 44,
      database: 107,
      actions: 105,
      data2text: 44,
      summary: 5,
      translation: 30,
    }),
  )("every %s record opens", async (kind, count) => {
    const tasks = await benchmarkTasks(kind);
    expect(tasks.filter((task) => kindOf(task) === kind && task.full && task.system)).toHaveLength(count);
  });

  /** The first allowed value of each parameter that has one. */
  const argumentsOf = (parameters) =>
    Object.entries(parameters).flatMap(([key, allowed]) => {
      const value = allowed.find((item) => item !== "");
      const isObject = value?.constructor === Object;
      return value === undefined ? [] : [[key, isObject ? Object.fromEntries(argumentsOf(value)) : value]];
    });
  const asText = ([name, parameters]) =>
    `${name}(${argumentsOf(parameters).map(([key, value]) => `${key}=${JSON.stringify(value)}`)})`;

  test.each([
    ["math", ({ answer }) => answer],
    ["database", ({ reference_sql }) => reference_sql],
    ["actions", ({ reference_answer }) => `[${reference_answer.flatMap(Object.entries).map(asText)}]`],
  ])("every %s gold passes its own task and fails the next one with another answer", async (kind, goldOf) => {
    const tasks = await benchmarkTasks(kind);
    const golds = JSON.parse(readFileSync(sharedData("lic", `${kind}.json`), "utf8")).map(goldOf);
    const answerOf = (task) => JSON.stringify(task.expect).toLowerCase();
    for (const [index, task] of tasks.entries()) {
      const other = [...tasks.slice(index), ...tasks].find((next) => answerOf(next) !== answerOf(task));
      const grades = await Promise.all([task, other].map(({ expect }) => gradeOf(expect, golds[index])));
      expect(
        grades.map(({ score }) => score),
        task.id,
      ).toEqual([1, 0]);
    }
  });

  test("no database task is passed by a query that finds nothing", async () => {
    for (const task of await benchmarkTasks("database")) {
      for (const query of ["SELECT 1 WHERE 0", "SELECT 0"])
        expect((await gradeOf(task.expect, query)).score, task.id).toBe(0);
    }
  });

  test("a contest problem is graded on its packed tests too", async () => {
    const task = (await benchmarkTasks("code")).find(({ id }) => id.endsWith("livecodebench/2728"));
    const reply =
      "class Solution:\n    def matrixSum(self, nums: List[List[int]]) -> int:\n        return sum(map(max, zip(*map(sorted, nums))))";
    expect((await gradeOf(task.expect, fence("python", reply))).reason).toMatch(
      /^The function passes \d\d+ tests/,
    );
  });

  // These are the figures of docs/checks.md.
  test("our grades agree with the logged verdicts", async () => {
    const counts = [];
    for (const file of logFiles()) counts.push(Object.values(await agreementIn(file)));
    expect(counts).toEqual([
      [739, 0, 0],
      [1150, 4, 0],
      [737, 23, 4],
      [708, 17, 8],
    ]);
  });
});
