import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Failure } from "../../server/failure";
import { addTask, editTask, formAt } from "../../server/language/form";
import { tryReply } from "../../server/language/trial";
import { applyEdits, type TaskEdit } from "../../server/tasks/edits";
import { readTaskFile } from "../../server/tasks/read";
import { appendTasks } from "../../server/tasks/write";
import { scratch } from "../support/scratch";
import { applied, documentOf, lines } from "../support/task-documents";

const shownAt = async (text: string, offset = 0) => (await formAt(documentOf(text), offset, "sharded")).shown;
const set = (json: string, ...path: (string | number)[]): TaskEdit => ({ type: "set", path, json });

test.each<[string, TaskEdit, string]>([
  ['{"shards":["caf\\u00e9 \\/ 😀"]}', set('"café / 😁!"', "shards", 0), '{"shards":["caf\\u00e9 \\/ 😁!"]}'],
  ['{"a": 1.50, "b" : 1e3}', set('"x"', "full"), '{"a": 1.50, "b" : 1e3, "full": "x"}'],
  ['{"a":1}', set('"x"', "id"), '{"id":"x","a":1}'],
  [
    '{"expect":null}',
    set('{\n "n": 12345678901234567890\n}', "expect", "json"),
    '{"expect":{"json":{"n": 12345678901234567890}}}',
  ],
  [
    '{\n  "shards": [\n    "a"\n  ]\n}',
    { type: "insert", path: ["shards", 1], json: '"b"' },
    '{\n  "shards": [\n    "a",\n    "b"\n  ]\n}',
  ],
  ['{"a":1,  "full":"x" ,"b":2}', { type: "remove", path: ["full"] }, '{"a":1 ,"b":2}'],
  [
    '{"shards": ["\\u0041", "b", "c"]}',
    { type: "move", path: ["shards", 0], to: ["shards", 2] },
    '{"shards": ["b", "c", "\\u0041"]}',
  ],
  ['{"shards": ["\\"a\\" b"]}', { type: "split", shard: 0, at: 3 }, '{"shards": ["\\"a\\"", "b"]}'],
  ['{"shards":["a\\r\\nb cd"]}', { type: "split", shard: 0, at: 5 }, '{"shards":["a\\r\\nb c","d"]}'],
  ['{"shards":["a", "\\u0041"]}', { type: "merge", shard: 0 }, '{"shards":["a \\u0041"]}'],
])("%s with %j", (json, edit, result) => expect(applyEdits(json, [edit])).toBe(result));

test.each(['1,"id":"x"', "1]}", "", "1\n2", '"a\nb"', '{"a":1,"a":2}', "[".repeat(9999), '1],"x":[2'])(
  "%j is refused as a value",
  (json) => {
    expect(() => applyEdits('{"shards":["a"]}', [set(json, "expect", "json")])).toThrow(Failure);
  },
);

test("edits touch their own line alone, do what they say, and keep the rest of it", async () => {
  const kept = '"n" : 12345678901234567890, "z":"\\u00e9"';
  const [above, below] = ['{"shards":["a","b"],  "k":1.0}\r\n\r\n', '\r\n{"broken\r\n'];
  const text = fc.string({ unit: fc.constantFrom(...'a "\\\n😀😁é}'), maxLength: 6 });
  const step = fc.tuple(
    fc.constantFrom("set", "insert", "remove", "move", "split", "merge", "full"),
    fc.nat(),
    fc.nat(),
    text,
  );
  await fc.assert(
    fc.asyncProperty(fc.array(step, { maxLength: 8 }), async (steps) => {
      let file = `${above}{${kept}, "shards": ["one \\u0074wo", "three"]}${below}`;
      const shards = ["one two", "three"];
      let { target } = await shownAt(file, above.length);
      for (const [type, a, b, words] of steps) {
        const [index, other] = [a % shards.length, b % shards.length];
        const [path, json] = [["shards", index], JSON.stringify(words)];
        const at = [...shards[index]].slice(0, b % 6).join("").length;
        const halves = [shards[index].slice(0, at).trimEnd(), shards[index].slice(at).trimStart()];
        if (
          (type === "split" && halves.includes("")) ||
          (type === "merge" && index + 1 === shards.length) ||
          (type === "remove" && shards.length === 1)
        )
          continue;

        const edit =
          type === "full" ? set(json, "full") : { type, path, json, to: ["shards", other], shard: index, at };
        const change = editTask(documentOf(file), target, [edit]);
        [file, target] = [applied(file, change), change.target];
        if (type === "set") shards[index] = words;
        if (type === "insert") shards.splice(index, 0, words);
        if (type === "remove") shards.splice(index, 1);
        if (type === "move") shards.splice(other, 0, ...shards.splice(index, 1));
        if (type === "split") shards.splice(index, 1, ...halves);
        if (type === "merge")
          shards.splice(
            index,
            2,
            shards[index] +
              (/\S$/.test(shards[index]) && /^\S/.test(shards[index + 1]) ? " " : "") +
              shards[index + 1],
          );

        expect(file).toBe(above + target.json + below);
        expect(target.json).toSatisfy(
          (line: string) => line.startsWith(`{${kept}, `) && !line.includes("\n"),
        );
        expect(Buffer.from(file).toString()).toBe(file);
        expect(JSON.parse(target.json).shards).toEqual(shards);
      }
    }),
    { seed: 1, numRuns: 400 },
  );
});

describe("when the text changes under the form", () => {
  const [a, b] = [{ shards: ["a", "b"] }, { shards: ["c", "d"] }];
  const edits = [set('"x"', "id")];

  test("an edit follows its task to another line", async () => {
    const { target } = await shownAt(lines(a));
    const text = lines(b, a);
    expect(applied(text, editTask(documentOf(text), target, edits))).toBe(lines(b, { id: "x", ...a }));
  });

  test("an edit of a task that has changed is refused, and does not land on its twin", async () => {
    const { target } = await shownAt(lines(a, a));
    expect(() => editTask(documentOf(lines(b, a)), target, edits)).toThrow("changed in the text");
  });
});

test("a task with errors can still be edited, and shows its large numbers", async () => {
  const { fields, problems, preview } = await shownAt(
    '{"shards":["a",""],"mine":1,"expect":{"json":{"n":12345678901234567890}}}',
  );
  expect(fields).toMatchObject({
    shards: ["a", ""],
    otherKeys: ["mine"],
    checks: { json: '{"n":12345678901234567890}' },
  });
  expect(problems).toMatchObject([{ severity: "error", path: ["shards", 1] }]);
  expect(preview).toBeUndefined();
});

test.each([
  ['{"shards":["a"', "not valid JSON"],
  ['{"shards":"a"}', "wrong form"],
  ['{"task_id":"m","answer":"1","shards":["a","b"]}', "benchmark's math records"],
])("%s says why it cannot be edited", async (text, reason) => {
  const { fields, obstacle, target } = await shownAt(text);
  expect([fields, obstacle]).toEqual([undefined, expect.stringContaining(reason)]);
  expect(() => editTask(documentOf(text), target, [set('"x"', "id")])).toThrow(Failure);
});

test("new tasks get their own ids, though they are not valid yet", () => {
  const add = (text: string) => applied(text, addTask(documentOf(text)));
  expect(add(add("")).match(/task-\d/g)).toEqual(["task-1", "task-2"]);
});

test("a new task goes inside the array", () => {
  const text = '[\n{"shards":["a","b"]}\n]\n';
  expect(JSON.parse(applied(text, addTask(documentOf(text))))).toMatchObject([{}, { id: "task-2" }]);
});

describe("trying a reply", () => {
  async function attempt(check: object, reply: string) {
    const text = lines({ shards: ["a", "b"], expect: check });
    const { target } = await shownAt(text);
    return tryReply(documentOf(text), { path: "", target, reply }, new AbortController().signal);
  }

  test("reasoning is not graded", async () => {
    expect(await attempt({ number: 7 }, "<think>The answer is 7.</think>8")).toMatchObject({
      score: 0,
      answer: "8",
    });
  });

  test.each([
    { rubric: "Polite." },
    { python: { function: "f", tests: [{ args: [], returns: 1 }] } },
    { insights: [{ insight: "x", documents: [1] }] },
  ])("%j needs trust", (check) => expect(attempt(check, "x")).rejects.toThrow("workspace that you trust"));
});

describe("appending tasks", () => {
  const task = { id: "a", shards: ["é", "b"] };
  const [old, added] = [lines(task), lines({ ...task, id: "a-2" })];

  test.each([
    [old, `${old}\n${added}\n`, 2],
    [`\uFEFF${old}\r\n{"broken\r\n`, `\uFEFF${old}\r\n{"broken\r\n${added}\r\n`, 3],
    [`\uFEFF[\n${old}\n]\n`, `\uFEFF[\n${old},\n${added}\n]\n`, 3],
  ])("to %j", async (before, after, line) => {
    const path = join(scratch(), "a.tasks.jsonl");
    writeFileSync(path, before);
    expect(await appendTasks(path, [task])).toEqual([{ id: "a-2", line }]);
    expect(readFileSync(path, "utf8")).toBe(after);
  });

  test("several writers lose nothing", async () => {
    const path = join(scratch(), "new", "a.tasks.jsonl");
    await Promise.all([1, 2, 3].map(() => appendTasks(path, [task])));
    expect((await readTaskFile(path)).entries.map((entry) => entry.task.id)).toEqual(["a", "a-2", "a-3"]);
  });

  test("a file of something else, and a task with an error, are refused", async () => {
    const path = join(scratch(), "notes.txt");
    writeFileSync(path, "Notes\n");
    await expect(appendTasks(path, [task])).rejects.toThrow("no readable task");
    await expect(appendTasks(path, [{ shards: [] }])).rejects.toThrow('"shards" is empty');
    expect(readFileSync(path, "utf8")).toBe("Notes\n");
  });
});
