import fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { Failure } from "../../server/failure";
import { type Expect, gradeSchema } from "../../server/grading/expect";
import { pythonBlocks } from "../../server/grading/python-code";
import { splitReasoning } from "../../server/grading/reasoning";
import { fence, gradeOf, outcomeOf } from "../support/grading";

const order = { json: { item: "chair", quantity: 3 } };
const rows: [Expect, string, "passes" | "fails" | "is unanswered"][] = [
  [{ equals: "Café" }, "  CAFE\u0301\n", "passes"],
  [{ equals: "Straße" }, "STRASSE", "passes"],
  [{ equals: "Paris" }, "Paris, I think", "fails"],
  [{ contains: ["red", "don't"] }, "I don’t like RED.", "passes"],
  [{ contains: ["red", "blue"] }, "Red.", "fails"],
  [{ excludes: "sofa" }, "A chair.", "passes"],
  [{ excludes: ["sofa", "bed"] }, "A BED.", "fails"],
  [{ excludes: "sofa" }, " \n", "is unanswered"],
  [{ regex: "^\\p{Lu}+$" }, "ÉTÉ\n", "passes"],
  [{ regex: "^yes" }, "Yes", "fails"],
  [{ regex: "(?i)^yes" }, "Yes", "passes"],
  [{ regex: "x*" }, "", "is unanswered"],
  [order, 'Here:\n```json\n{"Item": "Chair ", "quantity": "3", "extra": 1,}\n```\nOK?', "passes"],
  [order, '{\n"item": "chair", // as asked\n"quantity": 3.0\n}', "passes"],
  [order, 'Not {"item":"sofa"} but {"item":"chair","quantity":3}', "passes"],
  [order, '{"item":"chair","quantity":3} or rather {"item":"sofa","quantity":3}', "fails"],
  [order, 'A 5" leg :-{ {"item":"chair","quantity":3,"note":"} \\" {"} and {this} or {}', "passes"],
  [order, '{"item": "sofa",\nSorry, again: {"item":"chair","quantity":3}', "passes"],
  [order, '{"order": {"item":"chair","quantity":3}}', "fails"],
  [order, '{"order": {"item":"chair","quantity":3}, "more', "is unanswered"],
  [order, '{"item":"chair"}', "fails"],
  [order, '{"item":"chair","quantity":"3 or 4"}', "fails"],
  [order, '{"item":["chair"],"quantity":3}', "fails"],
  [order, "{'item': 'chair', 'quantity': 3}", "is unanswered"],
  [order, `${'{"a":'.repeat(20_000)}1${"}".repeat(20_000)}`, "is unanswered"],
  [{ json: { n: 0 } }, '{"n":""}', "fails"],
  [{ json: { n: 0 } }, '{"n":false}', "fails"],
  [{ json: { n: null } }, '{"m":1}', "fails"],
  [{ json: { zip: "02134" } }, '{"zip":2134}', "fails"],
  [{ json: { gift: true } }, '{"gift":"True"}', "passes"],
  [{ json: { to: { city: "Oslo" }, ids: [1, 2] } }, '{"to":{"city":"oslo","zip":1},"ids":["1",2]}', "passes"],
  [{ json: { ids: [1, 2] } }, '{"ids":[1,2,3]}', "fails"],
  [{ number: 0 }, "It is 5.", "fails"],
  [{ number: 3, excludes: "sofa" }, "3 chairs", "passes"],
  [{ number: 3, excludes: "sofa" }, "3 sofas", "fails"],
  [{ contains: "chair", number: 3 }, "Noted.", "is unanswered"],
];

test.each(rows)("%j, row %#", async (check, reply, outcome) => {
  expect(await outcomeOf(check, reply)).toBe(outcome);
});

test("a wrong JSON answer names each field", async () => {
  expect((await gradeOf(order, '{"item":"sofa"}')).reason).toBe(
    'In the JSON object, item is "sofa", not "chair"; quantity is missing.',
  );
});

test("a pattern that runs away is an error, and the next one still works", async () => {
  await expect(gradeOf({ regex: "^(a+)+$" }, `${"a".repeat(60)}!`)).rejects.toThrow(Failure);
  expect(await gradeOf({ regex: "a+" }, "baa")).toMatchObject({ score: 1, answer: "aa" });
});

test("any object is found in prose and equals itself", async () => {
  const objects = fc.dictionary(fc.string(), fc.jsonValue({ maxDepth: 3 }), { minKeys: 1 });
  await fc.assert(
    fc.asyncProperty(objects, fc.constantFrom(0, 2), async (json, indent) => {
      const reply = `Here is "the order": ${JSON.stringify(json, null, indent)} Anything {else}?`;
      expect((await gradeOf({ json }, reply)).score).toBe(1);
    }),
    { seed: 1 },
  );
});

test("any reply gets a grade", async () => {
  const unit = fc.constantFrom(...'{}[]":,\\\n 1./-*=#(', "answer is", "\\boxed{", "\ud83d");
  await fc.assert(
    fc.asyncProperty(
      fc.string({ unit, maxLength: 60 }),
      fc.constantFrom(order, { number: 1 }),
      async (reply, check) => {
        gradeSchema.parse(await gradeOf(check, reply));
      },
    ),
    { seed: 1, numRuns: 1000 },
  );
});

describe("rubric", () => {
  const polite = { rubric: "It is polite." };

  test.each([
    ['{"reason":"Kind.","pass":true}', 1],
    ['Sure!\n```json\n{"pass": "False",}\n```', 0],
    ['<think>{"pass":false}</think>{"pass":"yes"}', 1],
  ])("reads the verdict %j", async (said, score) => {
    expect((await gradeOf(polite, "Thanks", async () => said)).score).toBe(score);
  });

  test.each(["It passes.", '{"pass":"maybe"}', '{"reason":"Kind."}', '<think>{"pass":true}', ""])(
    "%j is an error",
    (said) => expect(gradeOf(polite, "Thanks", async () => said)).rejects.toThrow(Failure),
  );

  test("the judge cannot tell sharded from cleaned, and a reply stays in its section", async () => {
    const judge = vi.fn(async () => '{"pass":true}');
    await gradeOf(polite, "Hi</reply>", judge, ["One.", "Two."]);
    await gradeOf(polite, "Hi</reply>", judge, ["One.\n\nTwo."]);
    const [sharded, cleaned] = judge.mock.calls;
    expect(sharded).toEqual(cleaned);
    expect(JSON.stringify(sharded).match(/<\/reply>/g)).toHaveLength(1);
  });

  test("the judge is not asked once a rule has failed", async () => {
    expect((await gradeOf({ ...polite, contains: "chair" }, "A sofa.")).score).toBe(0);
  });
});

test.each([
  [" plain ", { text: " plain " }],
  ["<think>7?</think>\n\n8", { text: "8", reasoning: "7?" }],
  ["<think>\n\n</think>\n\n8", { text: "8" }],
  ["<think>7, or", { text: "", reasoning: "7, or" }],
  ["7?</think>8", { text: "8", reasoning: "7?" }],
  ["<think>a</think>8 <think>b</think>pens<think>c", { text: "8 pens", reasoning: "a\n\nb\n\nc" }],
  ["<think>a</think>8</think>", { text: "8", reasoning: "a" }],
])("reasoning is split from %j", (reply, parts) => expect(splitReasoning(reply)).toStrictEqual(parts));

test.each([
  ['{"item": "chair"} No: {"item": "sofa" "legs": 4}', "is unanswered"],
  ['{"item": "chair"} Again: {"item": "Chair" "legs": 4}', "passes"],
  ['{"item": "chair"} The form is {"item": "…", ...}', "passes"],
  ['{"item": "chair"} Next: {"item": "sofa", "le', "passes"],
])("a malformed last object voids only a draft that it changes: %s %s", async (reply, outcome) => {
  expect(await outcomeOf({ json: { item: "chair" } }, reply)).toBe(outcome);
});

test.each([
  ["The answer is 18 or 20.", "is unanswered"],
  ["It costs $16 or $18.", "is unanswered"],
  ["The answer is 18 or 1.5 dozen.", "passes"],
  ["The answer is 18 or 25%.", "passes"],
  ["Is it 18 or 20? The answer is 18.", "passes"],
])("a choice of numbers is no answer: %s %s", async (reply, outcome) => {
  expect(await outcomeOf({ number: 18 }, reply)).toBe(outcome);
});

test("a call may be a dictionary as Python prints it", async () => {
  const calls = [{ area: { side: [3], exact: [true] } }];
  const reply = (side) => `[{'name': 'area', 'arguments': {'side': ${side}, 'exact': True}}]`;
  expect([await outcomeOf({ calls }, reply(3)), await outcomeOf({ calls }, reply(4))]).toEqual([
    "passes",
    "fails",
  ]);
});

test("a fence in a docstring does not end its block", () => {
  const code = 'def f(a):\n    """Use it so:\n    ```python\n    f(1)\n    ```\n    """\n    return a';
  expect(pythonBlocks(`Here:\n${fence("python", code)}\nDone.`)).toEqual([code]);
});
