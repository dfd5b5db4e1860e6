import { describe, expect, test, vi } from "vitest";
import { Failure } from "../../server/failure";
import { citedDocuments } from "../../server/grading/insights";
import { gradeOf } from "../support/grading";

const ferry = "The ferry leaves the harbour at nine.";

// The values are those of sacrebleu 2.6.0's corpus_bleu.
test.each([
  [ferry, [ferry], 100],
  ["the ferry leaves the harbour at nine.", [ferry], 84.0896],
  ["The ferry leaves at nine.", ["The ferry leaves the harbour at nine every day."], 20.4153],
  ["At nine the harbour sees the ferry go.", [ferry, "At nine, the ferry goes."], 16.5158],
  ["It cost $1,200.50 (3-4 days), didn't it?", ["It cost $1,200.50 for 3-4 days, didn't it?"], 53.3351],
  ["Salt &amp; pepper, well-\nknown in Köln.", ["Salt & pepper, wellknown in Köln and Bonn."], 67.7122],
  ["go go go go go go", ["go on and go home", "go go now"], 16.2334],
  ["Quite right.", ["Quite right."], 0],
  ["Nothing here is shared", ["The ferry leaves at nine."], 0],
])("the BLEU of %j", async (reply, bleu, value) => {
  expect(100 * (await gradeOf({ bleu }, reply)).score).toBeCloseTo(value, 3);
});

test("a partial score stands if the other checks hold, and is 0 if not", async () => {
  const reply = ferry.toLowerCase();
  expect((await gradeOf({ bleu: [ferry], contains: "nine" }, reply)).score).toBeCloseTo(0.8409);
  expect((await gradeOf({ bleu: [ferry], contains: "ten" }, reply)).score).toBe(0);
});

describe("insights", () => {
  const insights = [
    { insight: "Rent rose.", documents: [1, 2] },
    { insight: "Wages fell.", documents: [3] },
    { insight: "It rained.", documents: [4] },
  ];
  const summary = "- Wages moved.\n  [3]\n\n- Rent went up [1][7, 8].";
  const judgeSaying = (...verdicts: unknown[]) => vi.fn(async () => JSON.stringify(verdicts.shift()));

  test("the score is the mean of coverage × citation F1", async () => {
    const judge = judgeSaying(
      { line: 2, coverage: "full" },
      { line: "1", coverage: "Partial" },
      { coverage: "absent" },
    );
    expect((await gradeOf({ insights }, summary, judge)).score).toBeCloseTo((0.4 + 0.5 + 0) / 3);
  });

  test.each(["Yes.", { line: 3, coverage: "full" }, { line: 1 }])("the verdict %j is an error", (verdict) =>
    expect(gradeOf({ insights }, summary, judgeSaying(verdict))).rejects.toThrow(Failure),
  );

  test("only the first 300 words count, and without a citation the judge is not asked", async () => {
    const judge = judgeSaying({ line: 1, coverage: "full" });
    const check = { insights: insights.slice(1, 2) };
    expect((await gradeOf(check, `${"word ".repeat(301)}[3]`, judge)).score).toBe(0);
    expect((await gradeOf(check, `${"word ".repeat(300)}[3]`, judge)).score).toBe(1);
  });

  test("citations are read in their usual forms", () => {
    expect(citedDocuments("In 2020 [1][2, 3], [Document 4; Doc 1] and Document [5] (6) [see 7]")).toEqual([
      1, 2, 3, 4, 5,
    ]);
  });
});
