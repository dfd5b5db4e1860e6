import { mkdir, mkdtemp, rm, symlink, truncate, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { workspace } from "../../server/confine";
import { Failure } from "../../server/failure";
import { readTaskFile } from "../../server/tasks/read";
import { maxRecordLength } from "../../server/tasks/records";
import { hasSharedData, sharedData } from "../support/shared-data";
import { documentOf, lines } from "../support/task-documents";

function parse(text: string) {
  const document = documentOf(text, { lint: undefined });
  return { entries: document.entries(), problems: document.problems() };
}
const tasksOf = (text: string) => parse(text).entries.map(({ task }) => task);
const idsOf = (text: string) => tasksOf(text).map(({ id }) => id);

const a = {
  id: "a",
  shards: ["Order a chair.", 'Make it "white" }{.'],
  expect: { json: { n: 3 } },
  note: [1],
};
const b = { id: "b", shards: ["Add them."], tags: ["sums"] };

test.each([
  ["lines", lines(a, b), [1, 2]],
  ["a BOM, CRLF and blank lines", `\uFEFF\r\n${lines(a)}\r\n \t\r\n${lines(b)}\r\n`, [2, 4]],
  ["an array on one line", JSON.stringify([a, b]), [1, 1]],
  ["an array of lines", `[\n${lines(a)},\n${lines(b)},\n]`, [2, 3]],
  ["a pretty array", JSON.stringify([b, a], null, 2), [2, 11]],
  ["pretty objects", `${JSON.stringify(b, null, "\t")}\n${JSON.stringify(a, null, "\t")}`, [1, 10]],
])("reads %s", (_, text, starts) => {
  const { entries, problems } = parse(text);
  expect(problems).toEqual([]);
  expect(entries.map(({ line }) => line)).toEqual(starts);
  expect(tasksOf(text).sort((x, y) => x.id.localeCompare(y.id))).toEqual([a, b]);
});

test("null and empty values are absent, and a number can be an id", () => {
  const line = {
    id: 7,
    shards: ["x"],
    full: "",
    system: null,
    expect: { number: 0, regex: null },
    mine: null,
  };
  expect(tasksOf(lines(line))).toStrictEqual([{ id: "7", shards: ["x"], expect: { number: 0 }, mine: null }]);
});

// ‸ marks where the problem must point.
function expectProblem(marked: string, severity: string, message: string) {
  const text = `${lines(a)}\n${marked.replace("‸", "")}\n${lines(b)}`;
  const column = marked.indexOf("‸") + 1;
  expect(parse(text).problems).toMatchObject([
    { line: 2, column, severity, message: expect.stringContaining(message) },
  ]);
  expect(idsOf(text)).toEqual(severity === "error" ? ["a", "b"] : ["a", expect.any(String), "b"]);
}

test.each([
  ['{"shards":["x" ‸"y"]}', "comma is missing"],
  ['{"shards":["x",‸]}', "remove the comma"],
  ['{"shards":["x"]‸', "missing }"],
  ['{"shards":["x",‸', "value is expected"],
  ['{"shards":[‸"x', "not closed on its line"],
  ["{‸'shards':['x']}", "double quotes"],
  ['{"shards":["x"]}‸,"expect":{"number":1}}', "already ended"],
  ['{"shards":["x"],"expect":{"contains":"p",‸"contains":"q"}}', "given twice"],
  [`{"shards":["x"],"k":${"[".repeat(63)}‸${"[".repeat(9999)}`, "limit of 64 levels"],
  ["‸// a comment", "not a task"],
  ['‸["x"]', "not a task"],
  ['‸{"id":"c"}', '"shards" is missing'],
  ['{"shards":‸[]}', '"shards" is empty'],
  ['{"shards":‸"x"}', "must be a list"],
  ['{"shards":["x",‸" "]}', '"shards[1]" is empty'],
  ['{"id":‸12345678901234567890,"shards":["x"]}', "double quotes"],
  ['{"shards":["x"],"system":‸3}', '{"file"'],
  ['{"shards":["x"],"expect":‸{}}', "has no check"],
  ['{"shards":["x"],"expect":‸{"number":null}}', "has no check"],
  ['{"shards":["x"],"expect":{‸"contain":"p"}}', 'Did you mean "contains"?'],
  ['{"shards":["x"],"expect":{‸"colour":"p"}}', "Use number, equals"],
  ['{"shards":["x"],"expect":{"number":‸"1"}}', "without quotes"],
  ['{"shards":["x"],"expect":{"contains":‸""}}', "is empty"],
  ['{"shards":["x"],"expect":{"excludes":‸[]}}', "is empty"],
  ['{"shards":["x"],"expect":{"regex":‸"(p"}}', "does not compile"],
  ['{"shards":["x"],"expect":{"regex":‸"p\\\\Z"}}', "does not compile"],
  ['{"question":"q","answer":‸"#### 1,5","shards":["x"]}', "#### 42"],
  ['{"question":"q","answer":"1","shards":[‸{"words":"x"}]}', "shard_text"],
])("error %#", (marked, message) => expectProblem(marked, "error", message));

test.each([
  ['{"shards":["x"],‸"expected":{"number":1}}', 'Did you mean "expect"?'],
  ['{"shards":["x"],‸"answer":1}', 'Did you mean "expect"?'],
  ['{"shards":["x"],‸"System_prompt":"p"}', 'Did you mean "system"?'],
  ['{"shards":["x"],‸"number":1}', 'inside "expect"'],
  ['{"id":‸"a","shards":["x"]}', 'line 1 has the id "a" too, so this one runs as "a#2"'],
  ['{"question":"q","answer":"1","shards":["x",‸""]}', "left out"],
])("warning: %s", (marked, message) => expectProblem(marked, "warning", message));

test("a broken record in a pretty array costs only itself", () => {
  const text = JSON.stringify([a, { id: "c", shards: ["cut"] }, b], null, 2).replace('"cut"\n    ]', '"cut"');
  expect(idsOf(text)).toEqual(["a", "b"]);
  expect(parse(text).problems).toHaveLength(1);
});

test("an array that was cut short says so", () => {
  expect(parse(`[${lines(a)},`).problems).toMatchObject([
    { message: expect.stringContaining("never closed") },
  ]);
});

test.each(["", "[]"])("%j has no tasks, and says so", (text) => {
  expect(parse(text).problems).toMatchObject([{ line: 1, message: expect.stringContaining("no tasks") }]);
});

test("a record past the limit is refused", () => {
  const { entries, problems } = parse(lines({ shards: ["x".repeat(maxRecordLength)] }, b));
  expect(problems).toMatchObject([{ line: 1, message: expect.stringContaining("longer than the limit") }]);
  expect(entries).toHaveLength(1);
});

test("a flood of problems is counted, and hides no task", () => {
  const { entries, problems } = parse(`${"x\n".repeat(5000)}${lines(b)}`);
  expect(problems).toHaveLength(1001);
  expect(problems.at(-1).message).toContain("1000 of 5000 errors");
  expect(entries).toHaveLength(1);
});

test("ids are unique, and a default one depends on the shards alone", () => {
  expect(idsOf(lines(a, a, { ...a, id: "a#2" }, a))).toEqual(["a", "a#3", "a#2", "a#4"]);
  const [id] = idsOf(lines({ shards: ["x"] }));
  expect(idsOf(lines(b, { shards: ["x"], full: "y" }, { shards: ["x"] }))).toEqual(["b", id, `${id}#2`]);
});

test("no damage to one line touches another", () => {
  const line = lines({ ...a, id: "c" });
  const junk = fc.string({ unit: fc.constantFrom(...'{}[]",:\\ x1'), maxLength: 4 });
  fc.assert(
    fc.property(fc.nat(line.length), fc.nat(line.length), junk, (at, length, insert) => {
      const damaged = line.slice(0, at) + insert + line.slice(at + length);
      const { entries, problems } = parse(`${lines(a)}\n${damaged}\n${lines(b)}\n`);
      expect([entries[0].task, entries.at(-1).task]).toEqual([a, b]);
      expect(problems.filter((problem) => problem.line !== 2)).toEqual([]);
    }),
    { seed: 1, numRuns: 2000 },
  );
});

test("any values give a task or an error", () => {
  const keys = fc.constantFrom(
    "id",
    "shards",
    "system",
    "expect",
    "tools",
    "task",
    "task_id",
    "answer",
    "question",
  );
  const values = fc.oneof(
    fc.jsonValue(),
    fc.constant(["x"]),
    fc.constant([{ shard: "x", shard_id: { toString: 1 } }]),
  );
  fc.assert(
    fc.property(fc.dictionary(keys, values), (record) => {
      const { entries, problems } = parse(lines(record));
      expect(entries.length === 0).toBe(problems.some(({ severity }) => severity === "error"));
    }),
    { seed: 1, numRuns: 1000 },
  );
});

describe("the benchmark's math records", () => {
  const record = { task_id: "m/1", question: "Whole?", answer: "2 + 2\n#### 114,200" };
  const task = {
    id: "m/1",
    system: expect.any(String),
    shards: ["One", "Two"],
    full: "Whole?",
    expect: { number: 114200 },
  };

  test.each([
    {
      task: "math",
      shards: [
        { shard_id: 1, shard: "One" },
        { shard_id: 2, shard: "Two" },
      ],
    },
    {
      shards: [
        { shard_id: 10, shard_text: "Two" },
        { shard_id: 2, shard_text: "One" },
      ],
    },
    { shards: ["One", " ", "Two"] },
  ])("%j", (dialect) => expect(tasksOf(lines({ ...record, ...dialect }))).toStrictEqual([task]));

  test("our keys can be added, and the task reads back as itself", () => {
    const tasks = tasksOf(lines({ ...record, shards: task.shards, system: "Mine." }));
    expect(tasks).toEqual([{ ...task, system: "Mine." }]);
    expect(tasksOf(lines(...tasks))).toEqual(tasks);
  });

  test("a task of our own may have a key named task", () => {
    expect(tasksOf(lines({ ...b, task: "code" }))).toEqual([{ ...b, task: "code" }]);
  });

  test.skipIf(!hasSharedData).each([
    ["lic", "math.json", 103],
    ["train", "jliang_v1_sharded_gsm8k.json", 333],
    ["train", "jliang_v2_sharded_gsm8k.json", 698],
    ["train", "rlsta_mt_add_math_train.jsonl", 750],
  ])("all of %s/%s load", async (folder, file, count) => {
    const { entries, problems } = await readTaskFile(sharedData(folder, file));
    expect(problems.filter(({ severity }) => severity === "error")).toEqual([]);
    expect(new Set(entries.map(({ task }) => task.id)).size).toBe(count);
  });
});

describe("files", async () => {
  const folder = await mkdtemp(join(tmpdir(), "unlost-tasks-"));
  afterAll(() => rm(folder, { recursive: true }));

  test("prompt files are relative to the task file, even an unsaved one", async () => {
    await mkdir(join(folder, "prompts"));
    await writeFile(join(folder, "prompts", "p.txt"), "\uFEFFBe brief.\r\nBe kind.\r\n");
    const text = lines({ ...a, system: { file: "prompts/p.txt" } }, { system: { file: "gone.txt" }, ...b });
    const { entries, problems } = await readTaskFile(join(folder, "new.tasks.jsonl"), text);
    expect(entries).toMatchObject([{ task: { id: "a", system: "Be brief.\nBe kind." } }]);
    expect(problems).toMatchObject([
      { line: 2, column: 19, message: expect.stringMatching(/gone.txt.*does not exist/) },
    ]);
  });

  test("a prompt file outside the workspace is not read, even through a link", async () => {
    const project = join(folder, "project");
    await mkdir(join(project, "tasks"), { recursive: true });
    await writeFile(join(project, "p.txt"), "Be brief.");
    await writeFile(join(folder, "private.txt"), "Private.");
    await symlink(join(folder, "private.txt"), join(project, "link.txt"));
    await symlink(folder, join(project, "up"));
    const { folders } = workspace;
    workspace.folders = [project];
    onTestFinished(() => void (workspace.folders = folders));
    const outside = ["../../private.txt", join(folder, "private.txt"), "../link.txt", "../up/private.txt"];
    const text = lines(...["../p.txt", ...outside].map((file) => ({ shards: [file], system: { file } })));
    const { entries, problems } = await readTaskFile(join(project, "tasks", "a.tasks.jsonl"), text);
    expect(entries.map(({ task }) => task.system)).toEqual(["Be brief."]);
    expect(problems).toMatchObject(
      outside.map(() => ({ severity: "error", message: expect.stringContaining("outside the workspace") })),
    );
  });

  test.each([
    ["does not exist", async () => {}],
    ["is a folder", (path) => mkdir(path)],
    ["not UTF-8", (path) => writeFile(path, lines({ shards: ["café"] }), "latin1")],
    ["limit of 200 MB", (path) => writeFile(path, "").then(() => truncate(path, 200e6 + 1))],
  ])("a file is refused: %s", async (cause, make) => {
    const path = join(await mkdtemp(join(folder, "case-")), "x.tasks.jsonl");
    await make(path);
    const error = await readTaskFile(path).catch((error) => error);
    expect(error).toBeInstanceOf(Failure);
    expect(error.message).toContain(path);
    expect(error.message).toContain(cause);
  });
});
