import { describe, expect, test } from "vitest";
import { quickFixes } from "../../server/language/fixes";
import { asDiagnostic } from "../../server/language/diagnostics";
import { missingFacts } from "../../server/tasks/facts";
import { generateTasks } from "../../server/tasks/generate";
import { checkTaskFile, readTaskFile } from "../../server/tasks/read";
import { hasSharedData, sharedData } from "../support/shared-data";
import { applied, documentOf, lines } from "../support/task-documents";

const two = '"shards":["Add them.","I have 3 and 4."]';

// « » mark the problem's range. The third item is the line after its quick fix.
test.each([
  ['{"shards":[«"Add them. I have 3."»]}', "one shard", '{"shards":["Add them.","I have 3."]}'],
  ['{"shards":["Add.","It is 3.",«"it is 3"»]}', "repeats shard 2", '{"shards":["Add.","It is 3."]}'],
  [
    `{${two},"full":"Add \\"3\\" and 4.\\nAlso add «1,200»."}`,
    'the number "1,200"',
    '{"shards":["Add them.","I have 3 and 4.","Also add 1,200."],"full":"Add \\"3\\" and 4.\\nAlso add 1,200."}',
  ],
  [`{${two},"full":"Add 3 and 4 for «Ann Lee»."}`, 'the name "Ann Lee"'],
  [`{${two},"full":"I have 3 and «Bob» has 4.","expect":{"number":7}}`, 'the name "Bob"'],
  ['{"shards":["Add 3 and 4.","The answer is «7»."],"expect":{"number":7}}', "gives away"],
  ['{"shards":["Add 3 and 4.","So 3 + 4 = «7»."],"expect":{"number":7}}', "gives away"],
  ['{"shards":["Add 3 and 4.","I have «7» now."],"full":"Add 3 and 4.","expect":{"number":7}}', "gives away"],
  ['{"shards":["Which city?","The answer is «Paris»."],"expect":{"equals":"paris"}}', "gives away"],
  [`{${two},«"tag"»:["a"]}`, 'Did you mean "tags"?', `{${two},"tags":["a"]}`],
  [`{${two},«"answer"»:7}`, 'Did you mean "expect"?', `{${two},"expect":{"number":7}}`],
  [`{«"regex"»:"7",${two},"expect":{"number":7}}`, "inside", `{${two},"expect":{"number":7,"regex":"7"}}`],
  [`{${two},"expect":{«"contain"»:"7"}}`, 'Did you mean "contains"?', `{${two},"expect":{"contains":"7"}}`],
  [`{${two},"system":{"file":"a",«"mode"»:1}}`, "does not belong", `{${two},"system":{"file":"a"}}`],
  [`{${two},"expect":{"number":«"7"»}}`, "without quotes", `{${two},"expect":{"number":7}}`],
  [`{${two},"tags":«"a"»}`, "must be a list", `{${two},"tags":["a"]}`],
  [`{${two},"expect":{"contains":"Armchair","excludes":["sofa",«"chair"»]}}`, "never pass"],
  [`{${two},"expect":{"json":{"a":["Red"]},"excludes":«"red"»}}`, "never pass"],
  [`{${two},"expect":{"equals":"8","number":«7»}}`, "never pass"],
  [`{${two},"expect":{"regex":«"is $7"»}}`, "never pass", `{${two},"expect":{"regex":"is \\\\$7"}}`],
  [`{${two},"expect":{"regex":«"(?m)2^3"»}}`, "never pass", `{${two},"expect":{"regex":"(?m)2\\\\^3"}}`],
  [`{${two},"expect":{"regex":«"\\b7\\b"»}}`, "backspace", `{${two},"expect":{"regex":"\\\\b7\\\\b"}}`],
  [`{${two},"expect":{"regex":«"/seven/i"»}}`, "slashes", `{${two},"expect":{"regex":"(?i)seven"}}`],
  [`{${two},"expect":{"regex":«"yes|no|"»}}`, "never fail"],
  [`{${two},"expect":{"regex":«"^(7|seven)?.*"»}}`, "never fail"],
  [`{${two},"expect":{"regex":«".+"»}}`, "never fail"],
  [`{${two},"expect":{"calls":[{"add":{"a":«[]»}}]}}`, "allows no value"],
  [
    `{${two},"tools":[{"type":"function","function":{"name":"add"}}],"expect":{"calls":[{«"sum"»:{}}]}}`,
    "no function",
  ],
  [
    `{${two},"expect":{"python":{"function":"f","tests":[{"args":[1],"returns":1},«{"args":[1],"returns":2}»]}}}`,
    "same arguments",
  ],
  ['{"question":"Add 3 and «4».","answer":"7","shards":[{"shard":"Add."},{"shard":"3"}]}', 'the number "4"'],
  [
    '{"answer":"7","shards":[{"shard_id":2,"shard":"The answer is «7»"},{"shard_id":1,"shard":"Add."}]}',
    "gives away",
  ],
  ['{"shards":["a" «"b"»]}', "comma is missing", '{"shards":["a", "b"]}'],
  ['{"shards":["a","b"],«}»', "remove the comma", '{"shards":["a","b"]}'],
  ['{"shards":["a",«"b»', "not closed", '{"shards":["a","b"]}'],
  ['{«“shards”»:["a","b"]}', "straight", '{"shards":["a","b"]}'],
])("%s", (marked, message, fixed?: string) => {
  const first = '{"id":"é😀","shards":["a","b"]}\r\n\r\n';
  const document = documentOf(`\uFEFF${first}${marked.replace(/[«»]/g, "")}\r\n`);
  const [column, endColumn] = [marked.indexOf("«") + 1, marked.indexOf("»")];
  const problems = document.problems();
  expect(problems).toMatchObject([
    { line: 3, endLine: 3, column, endColumn, message: expect.stringContaining(message) },
  ]);
  const [fix] = quickFixes(document, "uri", asDiagnostic(problems[0]).range);
  expect(fix && applied(document.text, fix.edit.changes.uri[0])).toBe(fixed && `${first}${fixed}\r\n`);
  if (fixed) expect(documentOf(fixed).problems()).toEqual([]);
});

test.each([
  { shards: ["Count.", "Go on.", "Go on."] },
  { shards: ["How many are left?", "I had 8.", "I ate 4."], expect: { number: 4 } },
  { shards: ["How many?", "I had eight and ate 4."], full: "I had 8 and ate four.", expect: { number: 4 } },
  { shards: ["Is it prime?", "The answer is yes or no."], expect: { equals: "yes" } },
  { shards: ["Write a line.", "Mention Paris."], expect: { contains: "Paris" } },
  { shards: ["Add.", "3 and 4"], full: "In Rome, add the two: 3 and 4.", expect: { number: 7 } },
  { shards: ["Add.", "3"], closing: "Round to 2 places.", full: "Add 3. Round to 2 places." },
  ...["^$|^no$", "^(?!.*,)", "^.*$", "(?m)^a$\\n^b", "\\$7", "/usr/bin/", "a*b"].map((regex) => ({
    shards: ["a", "b"],
    expect: { regex },
  })),
])("quiet on %j", (task) => expect(documentOf(lines(task)).problems()).toEqual([]));

test("a repeated id is fixed by the one that the task runs under", () => {
  const task = { id: "a", shards: ["x", "y"] };
  const document = documentOf(lines(task, task));
  const [fix] = quickFixes(document, "uri", asDiagnostic(document.problems()[0]).range);
  expect(applied(document.text, fix.edit.changes.uri[0])).toBe(lines(task, { ...task, id: "a#2" }));
});

test.each([
  ["three apples, twice as many", "3 apples, two times as many", []],
  ["twenty-five and one hundred and six", "25, 106", []],
  ["$1,200.50 or 2.5 million", "1200.5 or 2,500,000", []],
  ["3/4 of 5000, at 22:00", "75% of 5k at 10 PM", []],
  ["450 000 for 50 cents, 3 dozen", "450,000 for $0.50, 36", []],
  ["half of 2", "½ of a pair", []],
  ["5 and 15, then 5", "15.5 and 150 and 1.5", ["5", "15"]],
  ["twenty-five, twice", "twenty, 5 times", ["twenty-five", "twice"]],
  ["2/3 at 10:30", "2 at 10", ["2/3", "10:30"]],
  ["Ask José Núñez, in New York", "ask josé in New Delhi", ["New York"]],
])("%s, told as %s, lacks %j", (text, shard, lost) => {
  const facts = missingFacts(text, [shard]);
  expect(facts.map((fact) => fact.text)).toEqual(lost);
  for (const fact of facts) expect(text.startsWith(fact.text, fact.start)).toBe(true);
});

test("a run is not shown the lints", async () => {
  expect((await readTaskFile("a.tasks.jsonl", lines({ shards: ["Alone."] }))).problems).toEqual([]);
});

test.each([1, 3, 5])("generated tasks of difficulty %i raise no warning", (difficulty) => {
  const tasks = generateTasks({ family: "mixed", count: 400, seed: 1, difficulty });
  expect(documentOf(lines(...tasks)).problems()).toEqual([]);
});

describe.skipIf(!hasSharedData)("the benchmark", () => {
  test.each([
    ["math", 4],
    ["actions", 3],
    ["code", 0],
    ["data2text", 0],
    ["summary", 0],
  ])("%s has %i warnings at most", async (kind, most) => {
    const { problems } = await checkTaskFile(sharedData("lic", `${kind}.json`));
    expect(problems.length).toBeLessThanOrEqual(most);
  });

  test("a math task that loses a shard with a number of its own is noticed", async () => {
    const { entries } = await readTaskFile(sharedData("lic", "math.json"));
    const damaged = entries.flatMap(({ task }) =>
      task.shards.flatMap((shard, index) => {
        const shards = task.shards.toSpliced(index, 1);
        const others = shards.join(" ").match(/\d+/g) ?? [];
        return shard.match(/\d+/g)?.some((number) => !others.includes(number)) ? [{ ...task, shards }] : [];
      }),
    );
    const noticed = damaged.filter((task) => documentOf(lines(task)).problems().length > 0);
    expect(noticed.length / damaged.length).toBeGreaterThan(0.85);
  });
});
