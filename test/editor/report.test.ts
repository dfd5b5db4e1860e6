import { describe, expect, test } from "vitest";
import { asNotice, shortModel, withoutLinks } from "../../extension/wording";
import { duration } from "../../server/units";
import type { Result } from "../../server/protocol";
import { renderMarkdown } from "../../webview/conversation/markdown";
import { defaultPair, mostTelling } from "../../webview/report/samples";

describe("a model's text stays text", () => {
  test.each([
    "<b>bold</b>",
    "![chart](chart.png)",
    "[log](command:unlost.showLog)",
    "<command:unlost.showLog>",
    "[log][1]\n\n[1]: command:unlost.showLog",
  ])("%j", (text) => {
    expect(new Set(renderMarkdown(text).match(/<\w+/g))).toEqual(new Set(["<p"]));
  });

  test("while emphasis and code are rendered", () => {
    expect(renderMarkdown("**a** `<b>`")).toBe("<p><strong>a</strong> <code>&lt;b&gt;</code></p>\n");
  });

  test("in a notification too", () => {
    expect(withoutLinks("[log](command:unlost.showLog)")).toBe("[log] (command:unlost.showLog)");
  });
});

test("a notification quotes a command", () => {
  expect(asNotice("Start it with `ollama serve`, or ` not.")).toBe("Start it with “ollama serve”, or ` not.");
});

type Score = number | "error" | "unanswered";

const samples = (scores: Score[]) =>
  new Map(
    scores.map((score, sample) => {
      const grade = score === "unanswered" ? { score: 0, answer: null } : { score, answer: "x" };
      const result = score === "error" ? { turns: [], error: "down" } : { turns: [{ grade }] };
      return [sample, result as Result];
    }),
  );

test.each<[string, Score[], number[], number]>([
  ["the largest loss", [1, 0.5, 0, 0], [1, 1, 1, 1], 2],
  ["a loss before a gain", [1, 0.5], [0, 1], 1],
  ["a wrong answer before a missing one", ["unanswered", 0], [1, 1], 1],
  ["a gain before a tie", [0, 1], [0, 0], 1],
  ["an error before a tie", [1, "error"], [1, 1], 1],

  ["the first when nothing is played", [], [], 0],
])("the most telling sample is %s", (_, left, right, expected) => {
  expect(mostTelling(samples(left), samples(right))).toBe(expected);
});

test("the contaminated view faces the cleaned one, or else the full one", () => {
  expect(defaultPair(["full", "sharded", "cleaned"])).toEqual(["sharded", "cleaned"]);
  expect(defaultPair(["full", "sharded"])).toEqual(["sharded", "full"]);
});

test("times and models are brief", () => {
  expect([0, 41, 58, 3590, 4000].map(duration)).toEqual(["5 s", "45 s", "1 min", "1 h 0 min", "1 h 7 min"]);
  expect(["hf:owner/name", "ollama:qwen3:8b", "hf:C:\\models\\mine"].map(shortModel)).toEqual([
    "name",
    "qwen3:8b",
    "mine",
  ]);
});
