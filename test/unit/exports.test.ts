import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { load } from "cheerio";
import { parse } from "csv-parse/sync";
import fc from "fast-check";
import MarkdownIt from "markdown-it";
import { describe, expect, test } from "vitest";
import { parseStringPromise } from "xml2js";
import { editAnnotations } from "../../server/annotations/edit";
import { compareRuns } from "../../server/comparison/compare";
import { exportableComparison } from "../../server/comparison/exports/comparison";
import { exportableRun } from "../../server/comparison/exports/run";
import { type Exportable, exportTo, type Format } from "../../server/documents/export";
import { points, signed } from "../../server/documents/figures";
import { asJunit } from "../../server/documents/junit";
import { asMarkdown } from "../../server/documents/markdown";
import { scratch } from "../support/scratch";
import { hasReplied, played, RIGHT, sums, taskNumber, WRONG } from "../support/scripted-runs";

const ID = '=A1 | <b>x</b> [y](z) "q"';
const REPLY = '@x </p><img src="logo.png"> & ]]>\u0007\n' + WRONG;
const ERROR = "<html>Bad\u001b gateway</html>";

/** One task loses to its replies, one is right, one fails, and one has no check. */
const mixedRun = () =>
  played(
    (request) => {
      if (taskNumber(request) === 2) throw new Error(ERROR);
      return taskNumber(request) === 0 && hasReplied(request) ? REPLY : RIGHT;
    },
    {
      tasks: sums(4).map((task, index) => ({
        ...task,
        id: index ? task.id : ID,
        expect: index < 3 ? task.expect : undefined,
      })),
      views: ["sharded", "cleaned"],
    },
  );

async function exported(format: Format, result: Exportable): Promise<string> {
  const path = join(scratch(), "new folder", "report");
  await exportTo({ [format]: path }, result);
  return readFileSync(path, "utf8");
}

async function casesIn(xml: string) {
  const [suite] = (await parseStringPromise(xml)).testsuites.testsuite;
  const cases = suite.testcase.map(({ $, ...inside }) => [$.classname, $.name, Object.keys(inside)[0]]);
  return { totals: suite.$, cases };
}

const markdownPage = (text: string) => load(new MarkdownIt({ html: true, linkify: true }).render(text));

describe("a run exports as", () => {
  test("one web page that refers to nothing, and shows text as text", async () => {
    const run = await mixedRun();
    const $ = load(await exported("html", exportableRun(run)));
    expect($("script, link, img, a, iframe, [src], [href]")).toHaveLength(0);
    expect($("style").text()).not.toMatch(/url\(|@import/);
    expect($(".verdict").text()).toBe((await run.report()).verdict);
    expect($("summary").text()).toBe(ID);
    expect(
      $(".message.model p")
        .toArray()
        .map((element) => $(element).text()),
    ).toContain(REPLY);
    expect($("li").text()).toContain(ERROR);
  });

  test("Markdown with the same tables", async () => {
    const result = exportableRun(await mixedRun());
    const cellsIn = ($) =>
      $("th, td")
        .toArray()
        .map((cell) => $(cell).text());
    const $ = markdownPage(await exported("markdown", result));
    expect(cellsIn($)).toContain(ID);
    expect(cellsIn($)).toEqual(cellsIn(load(await exported("html", result))));
  });

  test("CSV with a row for each conversation, where no text is a formula", async () => {
    const rows = parse(await exported("csv", exportableRun(await mixedRun())), { bom: true, columns: true });
    expect(rows).toHaveLength(8);
    expect(rows[1]).toMatchObject({
      task: `'${ID}`,
      view: "sharded",
      sample: "1",
      score: "0",
      answer: "2",
      reply: `'${REPLY}`,
    });
    expect(rows[4]).toMatchObject({ task: "t2", score: "", error: ERROR });
  });

  test("JUnit, where an error is not a failure", async () => {
    const xml = await exported("junit", exportableRun(await mixedRun()));
    const { totals, cases } = await casesIn(xml);
    expect(totals).toMatchObject({ tests: "8", failures: "1", errors: "2", skipped: "2" });
    expect(cases.slice(0, 4)).toEqual([
      ["sharded", ID, "failure"],
      ["sharded", "t1", "system-out"],
      ["sharded", "t2", "error"],
      ["sharded", "t3", "skipped"],
    ]);
    expect(xml).not.toContain("\u001b");
  });
});

test("a comparison's JUnit fails the view that regressed, and is an error when nothing can be compared", async () => {
  const a = await played(() => RIGHT);
  const junitAgainst = async (b) =>
    casesIn(await exported("junit", exportableComparison(await compareRuns(a, b), a, b)));
  const { cases } = await junitAgainst(await played((request) => (hasReplied(request) ? WRONG : RIGHT)));
  expect(cases.filter(([, , kind]) => kind !== "system-out")).toEqual([["regression", "sharded", "failure"]]);
  expect((await junitAgainst(await played(() => RIGHT, { views: ["concat"] }))).totals).toMatchObject({
    tests: "1",
    errors: "1",
  });
});

test("any text comes out of Markdown as it went in", () => {
  const piece = fc.constantFrom(
    ..."\\`*_[]()<>|~&#$@!-+.=:1a ",
    "http://a.example",
    "www.a.example",
    "&amp;",
    "```",
    "1. ",
  );
  const texts = fc
    .string({ unit: piece, minLength: 1 })
    .map((text) => text.trim())
    .filter(Boolean);
  const property = fc.property(texts, (text) => {
    const table = { title: "T", head: ["H", "I"], rows: [[text, text]] };
    const blocks = [{ table }, { lines: [text] }, { title: "C", language: "text", code: text }];
    const $ = markdownPage(asMarkdown({ title: "T", subtitle: "S", blocks }));
    expect(
      $("td, li, pre")
        .toArray()
        .map((element) => $(element).text().trim()),
    ).toEqual([text, text, text, text]);
    expect($("td *, li *")).toHaveLength(0);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("a file that cannot be written is named", async () => {
  const folder = scratch();
  await expect(exportTo({ csv: folder }, exportableRun(await mixedRun()))).rejects.toThrow(
    `Cannot write ${folder}`,
  );
});

test("JUnit is well formed for an empty message, and for one that ends a CDATA section", async () => {
  const messages = ["", "a[b[0]]>1"];
  const xml = asJunit(
    "",
    messages.map((message) => ({ group: "g", name: "n", problem: "error", message })),
  );
  expect(xml).not.toContain("]]>");
  const [suite] = (await parseStringPromise(xml)).testsuites.testsuite;
  expect(suite.testcase.map(({ error }) => error[0].$.message)).toEqual(messages);
});

test("an export replaces neither data nor another export, and then writes nothing", async () => {
  const run = await mixedRun();
  const [results, page] = [readFileSync(run.resultsPath), join(scratch(), "page")];
  const write = (paths: object) => exportTo({ html: page, ...paths }, exportableRun(run));
  await expect(write({ csv: run.resultsPath })).rejects.toThrow("holds data");
  await expect(write({ junit: page })).rejects.toThrow("a file of its own");
  expect(readFileSync(run.resultsPath)).toEqual(results);
  expect(existsSync(page)).toBe(false);
});

test("a figure that rounds to zero has no sign", () => {
  expect([-0.04, 0.04, 0.06, -2].map(signed)).toEqual(["0.0", "0.0", "+0.1", "-2.0"]);
  expect(points(-0.04)).toBe("0.0");
});

test("a report's examples follow an overruled grade", async () => {
  const run = await played((request) => (hasReplied(request) ? WRONG : RIGHT), {
    tasks: sums(1),
    samples: 2,
  });
  const ref = { folder: run.path, task: "t0", view: "sharded", sample: 0 } as const;
  await editAnnotations(ref, { type: "overrule", message: 6, score: 1 });
  const { blocks } = await exportableRun(run).document();
  expect(blocks.at(-1).examples[0].sides[0].outcome).toMatch(/^Sample 2, 0 points/);
});
