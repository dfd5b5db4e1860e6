import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { complete } from "../../server/language/completion";
import { diagnostics } from "../../server/language/diagnostics";
import { quickFixes } from "../../server/language/fixes";
import { formAt } from "../../server/language/form";
import { hover } from "../../server/language/hover";
import { links, outline } from "../../server/language/navigation";
import { checkKeys, taskKeys } from "../../server/tasks/keys";
import { applied, documentOf, lines } from "../support/task-documents";

const sofa = { id: "sofa", shards: ["Order a sofa.", "Make it red."], tags: ["shop", "easy"] };
const lamp = {
  shards: ["Order a lamp.", "Two."],
  system: { file: "p.txt" },
  expect: { number: 2 },
  tags: ["shop"],
};

/** ‸ marks the cursor, on a line between two tasks. */
function completions(marked: string) {
  const text = `${lines(sofa)}\r\n${marked}\r\n${lines(lamp)}`;
  const document = documentOf(text.replace("‸", ""));
  const items = complete(document, text.indexOf("‸"));
  const accept = (label: string) => {
    const { range, newText } = items.find((item) => item.label === label).textEdit;
    const filled = newText.replace(/\$\{\d+:((?:\\.|[^}])*)\}/g, "$1");
    return applied(document.text, { range, newText: filled }).split("\r\n")[1];
  };
  return { labels: items.map(({ label }) => label), accept };
}

describe("completion", () => {
  test.each([
    ["{‸}", "id", '{"id":""}'],
    ['{"id":"a","‸"}', "full", '{"id":"a","full":""}'],
    ['{"id":"a","cl‸', "closing", '{"id":"a","closing":""'],
    ['{"id":"a","cl‸}', "closing", '{"id":"a","closing":""}'],
    ['{"id":"a", cl‸}', "closing", '{"id":"a", "closing":""}'],
    ['{"id":"a", ‸', "closing", '{"id":"a", "closing":""'],
    ['{"cl‸"id":"a"}', "closing", '{"closing":"","id":"a"}'],
    ['{"s‸x":"p"}', "system", '{"system":"p"}'],
    ['{"expect":{"n‸"}}', "number", '{"expect":{"number":0}}'],
    ['{"expect":{"sql":{‸', "query", '{"expect":{"sql":{"query":""'],
    ['{"expect":{"python":{"tests":[{‸}]}}}', "args", '{"expect":{"python":{"tests":[{"args":[""]}]}}}'],
    ['{"tags":["e‸"]}', "easy", '{"tags":["easy"]}'],
    ['{"tags":["x",‸', "shop", '{"tags":["x","shop"'],
    ['{"system":{"file":"‸"}}', "p.txt", '{"system":{"file":"p.txt"}}'],
    ['{"system":‸}', '{"file":""}', '{"system":{"file":""}}'],
  ])("%s takes %s", (marked, label, result) => expect(completions(marked).accept(label)).toBe(result));

  test.each([
    ["{‸}", taskKeys],
    ['{"id":"a",‸,"tags":[]}', taskKeys.filter((key) => key !== "id" && key !== "tags")],
    ['{"expect":{"number":1,"‸"}}', checkKeys.filter((key) => key !== "number")],
    ['{"tags":["‸"]}', ["shop", "easy"]],
    ['{"tags":["shop","‸"]}', ["easy"]],
    ['{"shards":["Some pro‸se"]}', []],
    ['{"shards":["a","b"]}‸', []],
    ['{"expect":{"json":{‸}}}', []],
  ])("%s offers %j", (marked, labels) => expect(completions(marked).labels).toEqual(labels));

  test.each(["‸", "tas‸", '{"shards":["broken"\r\n‸'])("%j offers a whole task for each check", (marked) => {
    expect(completions(marked).labels).toEqual(checkKeys.map((key) => `task with ${key}`));
  });

  test.each(checkKeys)("the task with %s lacks only what is to be typed", (key) => {
    const task = completions("ta‸").accept(`task with ${key}`).replaceAll('""', '"x"');
    expect(documentOf(task).problems()).toEqual([]);
  });

  test("it works on an indented line inside a pretty task", () => {
    const text = '[\n  {\n    "id": "a",\n    ‸\n    "shards": ["x"]\n  }\n]';
    for (const typed of ["", "clo"]) {
      const items = complete(documentOf(text.replace("‸", typed)), text.indexOf("‸") + typed.length);
      expect(items.map(({ label }) => label)).toContain("closing");
    }
  });
});

test("hover explains keys and numbers shards", () => {
  const text = lines(sofa, lamp);
  const said = (word: string) => hover(documentOf(text), text.indexOf(word) + 1)?.contents.value;
  expect(said('"number"')).toContain("final answer");
  expect(said('"file"')).toContain("relative to the task file");
  expect(said('"Two."')).toContain("Turn 2 of 2");
  expect(said('"easy"')).toBeUndefined();
});

test("the outline lists tasks with their shards, past a broken line", () => {
  expect(outline(documentOf(`{"shards":[\n${lines(sofa)}`))).toMatchObject([
    { name: "sofa", range: { start: { line: 1 } }, children: sofa.shards.map((name) => ({ name })) },
  ]);
});

test("a link covers the path", () => {
  const text = lines(lamp);
  const [{ range, target }] = links(documentOf(text));
  expect(text.slice(range.start.character, range.end.character)).toBe("p.txt");
  expect(target).toMatch(/^file:.*\/p\.txt$/);
});

test("the task that is typed in gets its problems, however many come before", () => {
  const flood = lines(...Array.from({ length: 1200 }, (_, id) => ({ id, shards: ["Alone."] })), sofa);
  const [first] = diagnostics(documentOf(flood.replace('"tags"', '"tag"'), { before: documentOf(flood) }));
  expect(first).toMatchObject({
    range: { start: { line: 1200 } },
    message: expect.stringContaining('"tags"'),
  });
});

const records = [
  sofa,
  lamp,
  sofa,
  { task_id: "m", question: "Is 3 odd?", answer: "1", shards: [{ shard: "Odd?" }] },
];
const layouts = fc.constantFrom(
  lines(...records),
  `\uFEFF${lines(...records).replaceAll("\n", "\r\n\r\n")}`,
  JSON.stringify(records),
  JSON.stringify(records, null, 1),
);
const junk = fc.string({
  unit: fc.constantFrom(...'{}[]",:\\ x1\n\r😀', '"id":', '"regex":"', "\n{", '"shards":["'),
  maxLength: 4,
});
const keystrokes = fc.array(fc.tuple(fc.nat(), fc.oneof(fc.nat(2), fc.nat(120)), junk), {
  minLength: 1,
  maxLength: 8,
});

function* versions(text: string, changes: [number, number, string][]) {
  let document = documentOf(text);
  for (const [place, length, inserted] of changes) {
    const at = (place * 7919) % (text.length + 1);
    text = text.slice(0, at) + inserted + text.slice(at + length);
    document = documentOf(text, { before: document });
    yield { text, document, at: Math.min(at + inserted.length, document.text.length) };
  }
}

test("reading incrementally gives what a fresh read gives", () => {
  const seen = (document) =>
    JSON.stringify([
      document.entries(),
      document.problems(),
      document.records.map((record) => document.rangeOf(record)),
    ]);
  fc.assert(
    fc.property(layouts, keystrokes, (start, changes) => {
      for (const { text, document } of versions(start, changes))
        expect(seen(document)).toBe(seen(documentOf(text)));
    }),
    { seed: 1, numRuns: 600 },
  );
});

test("a keystroke rereads its own task alone", () => {
  const before = documentOf(lines(sofa, lamp, sofa));
  const after = documentOf(before.text.replace("Two.", "Three."), { before });
  expect(after.records.map(({ content }, index) => content === before.records[index].content)).toEqual([
    true,
    false,
    true,
  ]);
});

async function useEverything(document, at: number) {
  const position = document.lines.positionAt(at);
  for (const { textEdit } of complete(document, at)) {
    // The editor drops a suggestion whose range is not on the cursor's line, around it.
    const { start, end } = textEdit.range;
    expect([
      start.line,
      end.line,
      start.character <= position.character,
      position.character <= end.character,
    ]).toEqual([position.line, position.line, true, true]);
  }
  hover(document, at);
  links(document);
  outline(document);
  for (const { range } of diagnostics(document)) quickFixes(document, "uri", range);
  await formAt(document, at, "snowball");
}

test("no typing crashes a language feature", () =>
  fc.assert(
    fc.asyncProperty(layouts, keystrokes, async (start, changes) => {
      for (const { document, at } of versions(start, changes)) await useEverything(document, at);
    }),
    { seed: 1, numRuns: 300 },
  ));

test("no values crash a lint or a language feature", () => {
  const text = fc.string({
    unit: fc.constantFrom(..."^$|()?*+.\\/b[]{}1 7é", "(?i)", "(?<a>", "İ", "Ann ", "two "),
    maxLength: 8,
  });
  const value = fc.oneof(text, fc.array(text, { maxLength: 3 }), fc.jsonValue({ maxDepth: 2 }));
  const task = fc.record(
    {
      shards: fc.array(text, { minLength: 1, maxLength: 3 }),
      full: text,
      expect: fc.oneof(
        fc.record({ regex: text }),
        fc.dictionary(fc.constantFrom(...checkKeys, "__proto__"), value, { maxKeys: 2 }),
      ),
      answer: value,
    },
    { requiredKeys: ["shards"] },
  );
  return fc.assert(
    fc.asyncProperty(task, fc.nat(), (record, at) =>
      useEverything(documentOf(lines(record)), at % lines(record).length),
    ),
    { seed: 1, numRuns: 1000 },
  );
});

test("nesting past the limit crashes nothing", () =>
  useEverything(documentOf(`{"a" ${"[".repeat(50_000)}`), 40_000));
