import { readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { checkNumber } from "../../server/grading/number";
import { hasSharedData, sharedData } from "../support/shared-data";

test("a reply that ends in an unfinished sum gives no answer", () => {
  expect(checkNumber(9, "In all:\n\n20 cookies (lunch) + 9 cookies (left over)").answer).toBeNull();
});

const readings: Record<string, [reply: string, answer: number, not?: number][]> = {
  "what follows the answer": [
    ["The answer is 16.\n\nWait, I forgot two eggs. 16 + 2 = 18. So she has 18 eggs.", 18, 16],
    ["The answer is 18. Wait, is it? 18 / 2 = 9. Yes.", 18, 9],
    ["**Answer: 18**\n\n**Check:** 18 / 2 = **9**", 18, 9],
    ["She makes **$18** a day.\n\nLet's verify: 18 / 2 = 9 eggs.", 18, 9],
    ["So **18**.\nCheck: 18 / 2 = 9. Oops, 10 are sold, so 10 * 2 = 20.", 20, 18],
    ["She earns $18 instead of $16.", 18, 16],
  ],
  "ways to write a number": [
    ["It is 1\u202f200 dollars.", 1200, 200],
    ["$100.00", 100, 1],
    ["18.0", 18, 180],
    ["18.00", 18],
    ["**18**", 18],
    ["18 dollars.", 18],
    ["1,234", 1234, 234],
    ["1/2", 0.5, 2],
    ["It is .5", 0.5, 5],
    ["So...5", 5, 0.5],
    ["She needs 2 1/2 cups.", 2.5, 0.5],
    ["She needs 2½ cups.", 2.5],
    ["It fell to -3 degrees.", -3, 3],
    ["It fell to −3.", -3, 3],
    ["The balance is -$1,200.50.", -1200.5, 1200.5],
    ["The balance is $-12.", -12, 12],
    ["- 12 apples", 12, -12],
    ["10-3=7", 7],
    ["That is 25%.", 25, 0.25],
    ["It costs $1.1 million.", 1_100_000, 1000],
    ["It is 1.5e3.", 1500, 3],
    ["The area is 48 m².", 48, 2],
    ["The area is 48 m^2.", 48, 2],
    ["It gives off 12 kg of CO2.", 12, 2],
    ["答案是１８。", 18],
    ["1000000000001", 1_000_000_000_001, 1_000_000_000_000],
    ["0.333", 0.333, 1 / 3],
    ["Twelve.", 12],
    ["The answer is two hundred and forty-one.", 241, 2],
  ],
  "marked answers": [
    ["The answer is 42. Tell me if step 3 is unclear...", 42, 3],
    ["#### 42\nThat took 3 steps.", 42, 3],
    ["\\boxed{42} after 3 tries", 42, 3],
    ["$\\boxed{\\frac{3}{4}}$", 0.75, 4],
    ["\\boxed{\\$1{,}250}", 1250, 250],
    ["\\boxed{\\text{about } 7} of 9", 7, 9],
    ["**Final answer:** 42\nI used 3 steps.", 42, 3],
    ["The final answer is:\n\n42. That took 3 steps.", 42, 3],
    ["The answer is 42. Check: 42 - 2 = 40.", 42, 40],
    ["The answer is 10. Sorry, the answer is 12.", 12, 10],
    ["The answer is 6 * 7 = 42.", 42, 6],
    ["The answer is 6 x 7 = 42 pens.", 42, 6],
    ["The answer is 42, not 41.", 42, 41],
    ["The answer is not 41. It is 42.", 42, 41],
    ["The answer is 42 for 3 boxes.", 42, 3],
    ['{"answer": 42, "steps": 3}', 42, 3],
    ["The answer is 4 of 20.\n4 / 20 = 20%\nSo it is **20%**.", 20, 4],
    ["She has **42** pens. That took 3 steps.", 42, 3],
  ],
  "things that only look marked": [
    ["#### 1. Add them\n2 and 3 make 5.", 5, 1],
    ["**Step 1:** Add them. That makes 5.", 5, 1],
    ["**Week 2:** she has 5.", 5, 2],
    ["One box has **12** eggs.\n12 * 3 = 36", 36, 12],
    ["To find the answer:\nEach box has 12 eggs.\n12 * 3 = 36", 36, 12],
  ],
  "closing sentences": [
    ["First 5, then 7.", 7, 5],
    ["2 * 1 is 2", 2, 1],
    ["She scored 3360 points over 4 years.", 3360, 4],
    ["110 / 55 = 2\nSo she needs 2 shelves to hold 110 books.", 2, 110],
    ["54 / 8 = 6.75, so he buys 7 packs.", 7, 6.75],
    ["He pays $36 (3 boxes at $12).", 36, 12],
    ["He buys **7** (54 sticks for all of the children in his class ÷ 8 in a pack = 6.75).", 7, 6.75],
    ["It comes to 42. Shall I try it with 5 boxes?", 42, 5],
    ["42. Let me know if you want 2 more examples.", 42, 2],
    ["1. Add them to get 9.\n2. Done.", 9, 2],
    ["She sold 30 on the 2nd day.", 30, 2],
  ],
};

describe.each(Object.entries(readings))("%s", (_, rows) => {
  test.each(rows)("%j is %d", (reply, answer, not = answer + 1) => {
    expect(checkNumber(answer, reply).score).toBe(1);
    expect(checkNumber(not, reply)).toMatchObject({ score: 0, answer: expect.any(String) });
  });
});

test.each(["Noted.", "Does she have 3 boxes?", "The answer is one of these.", "Step 1: tell me more."])(
  "%j gives no answer",
  (reply) => expect(checkNumber(1, reply)).toMatchObject({ score: 0, answer: null }),
);

test.each([
  ["The answer is: there are 56 hens and 124 goats.", 56],
  ["So:\n- 56 brown hens\n- 124 goats", 56],
  ["The number of hens is 56, and the number of goats is 124.", 56],
  ["She had 60 hens and now has 56.", 56],
  ["Of 60 hens, 60 - 4 = 56 birds are left.", 56],
])("%j tells how many hens there are", (reply, answer) => {
  expect(checkNumber(answer, reply, ["How many hens are there?", "Some are goats."]).score).toBe(1);
});

test("a grade says what was read and why", () => {
  expect(checkNumber(18, "The answer is 1,800.")).toEqual({
    score: 0,
    answer: "1,800",
    reason: "The marked answer is 1,800, not 18.",
  });
});

test("any amount is read back, and its neighbour is not", () => {
  const frames = ["#", "The answer is #.", "So he has # left.", "#### #", "It is **#**!", "3 + x = #"];
  fc.assert(
    fc.property(fc.integer(), fc.constantFrom(...frames), fc.boolean(), (cents, frame, useGrouping) => {
      const reply = frame.replace(/#(?=[^#]*$)/, (cents / 100).toLocaleString("en", { useGrouping }));
      expect(checkNumber(cents / 100, reply).score).toBe(1);
      expect(checkNumber((cents + 1) / 100, reply).score).toBe(0);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test.each(["1", "1,", "1 ", " ", "(", "*", "**a", "\\boxed{", "#", "the answer is ", "= 1\n"])(
  "an answer is found after a long run of %j",
  (piece) => expect(checkNumber(42, `${piece.repeat(20_000)}\n\nThe answer is 42.`).score).toBe(1),
);

const linesOf = (...path: string[]) =>
  readFileSync(sharedData(...path), "utf8")
    .trim()
    .split("\n");

// These are the figures of docs/checks.md.
describe.skipIf(!hasSharedData)("on public data", () => {
  test("reads GSM8K's worked solutions without their marked answer", () => {
    const right = linesOf("gsm8k", "test.jsonl").filter((line) => {
      const { question, answer } = JSON.parse(line);
      const [working, gold] = answer.replace(/<<.*?>>/g, "").split("####");
      return checkNumber(Number(gold.replaceAll(",", "")), working, [question]).score === 1;
    });
    expect(right.length).toBe(1303);
  });
});
