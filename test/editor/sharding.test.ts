// From a prompt to a task, and from tasks to test results, on a real model. Each test goes on from the last.
import { existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { preparePython } from "../../server/backends/embedded/environment";
import { asLines } from "../../server/jsonl";
import { linesOf } from "../support/scratch";
import { countOf, expectAccessible, screenshotFailures, textOf } from "./checks";
import type { Editor } from "./editor";
import { launchEditor } from "./launch";
import { Testing } from "./testing";

const prompt = "Ann has 12 pens. She gives 5 to Bob. How many pens are left?";
const tasks = [
  { id: "talks", shards: ["Say hello.", "Be brief."], full: "Say hello briefly.", expect: { regex: "\\w" } },
  {
    id: "lossy",
    shards: ["Name the capital of a country.", "It is in Asia."],
    full: "What is the capital of France?",
    expect: { contains: "Paris" },
  },
  { id: "unchecked", shards: ["Say hello.", "Be kind."] },
];

let session: Awaited<ReturnType<typeof launchEditor>>;
let editor: Editor;
let testing: Testing;

const inWorkspace = (...path: string[]) => join(session.workspace, ...path);
const runs = async () => (await readdir(inWorkspace(".unlost", "runs"))).sort();

beforeAll(async () => {
  session = await launchEditor({
    files: {
      "notes.txt": prompt,
      "sums.csv": `Question;Answer\n${prompt};7\nTea costs 2,5 a cup. We are 3. What do we pay?;7,5\n`,
      "small.tasks.jsonl": asLines(tasks),
    },
    settings: {
      "unlost.model": "hf:HuggingFaceTB/SmolLM2-135M-Instruct",
      "unlost.maxTokens": 12,
      "unlost.temperature": 0,
      "security.workspace.trust.enabled": false,
    },
    machineSettings: { "unlost.python": await preparePython() },
    // One thread leaves the browser a core.
    env: { OMP_NUM_THREADS: "1" },
  });
  editor = session.editor;
  testing = new Testing(editor);
  await editor.statusBar.getByText("SmolLM2-135M").waitFor({ timeout: 60_000 });
});

screenshotFailures(() => editor);

afterAll(() => session?.close());

test("a selection is sharded, and written only after its review", async () => {
  await testing.openFile("notes.txt");
  await testing.selectLine("Ann");
  await editor.command("Unlost: Shard This Prompt");
  await textOf(editor.choice("Add to prompts.tasks.jsonl"), 120_000).toMatch(/by SmolLM2|The model's/);
  await editor.choice(/2\.\s/).click();
  await editor.answer("Shard 2", "Ann has some pens.");
  await editor.choice('The shards lose "12"').waitFor();
  await editor.choice(/2\.\s/).click();
  await editor.answer("Shard 2", "Ann starts with 12 pens.");
  await editor.choice("Answer").click();
  await editor.answer("The right answer", "7");
  await editor.choice('{"number":7}').waitFor();
  expect(existsSync(inWorkspace("prompts.tasks.jsonl"))).toBe(false);

  await editor.choice("Add to").click();
  await editor.report.frame.getByRole("textbox").first().waitFor();
  const [task] = linesOf(inWorkspace("prompts.tasks.jsonl"));
  expect(task).toMatchObject({ full: prompt, id: expect.stringMatching(/^how-many/), expect: { number: 7 } });
  expect(task.shards[1]).toBe("Ann starts with 12 pens.");
});

test("a spreadsheet is split by sentence where no model is wanted", async () => {
  await editor.closeTabs();
  await testing.openFile("sums.csv");
  await editor.command("Unlost: Shard a File of Questions");
  await editor.choice(/^\s*Model/).click();
  await editor.choice("No model").click();
  await editor.choice("none: split by sentence").waitFor();
  await editor.choice("Start").click();
  await textOf(editor.notification("Added 2 tasks")).toContain("2 split by sentence");
  expect(linesOf(inWorkspace("sums.tasks.jsonl"))[1]).toMatchObject({
    shards: ["What do we pay?", "Tea costs 2,5 a cup.", "We are 3."],
    expect: { number: 7.5 },
  });
});

test("a gutter button saves and runs its task alone, and the scores show above it", async () => {
  await editor.closeTabs();
  await testing.openFile("small.tasks.jsonl");
  await countOf(testing.gutterButtons).toBe(3);
  await testing.replaceWord("briefly", "now");
  await testing.gutterButtons.first().click();
  await textOf(editor.lens("contaminated"), 60_000).toBe("contaminated 100 · cleaned 100");
  const results = linesOf(inWorkspace(".unlost", "runs", (await runs())[0], "results.jsonl"));
  expect(new Set(results.map(({ task }) => task))).toEqual(new Set(["talks"]));
});

test("a file runs as one batch, and a failure shows both replies", async () => {
  await editor.command("Testing: Focus on Test Explorer View");
  await editor.command("Test: Run Tests in Current File");
  await testing.inState("small.tasks.jsonl", "failed").waitFor({ timeout: 60_000 });
  expect(await runs()).toHaveLength(2);
  await testing.item("small.tasks.jsonl").locator(".monaco-tl-twistie").click();
  await testing.result("lossy").click();
  await textOf(testing.diff).toMatch(/Cleaned:.*Contaminated:/s);
  for (const [task, state] of Object.entries({ talks: "passed", lossy: "failed", unchecked: "skipped" }))
    await testing.inState(task, state).waitFor();
});

test("shards that lose a fact get a diagnostic, which outlasts a reload but not an edit", async () => {
  await editor.command("Unlost: Verify Shards");
  await editor.choice("Start").click();
  await textOf(editor.notification("0.8 × full"), 60_000).toContain("1 of 2 tasks");
  await editor.reload();
  await editor.lens("verified").waitFor();
  await editor.command("Problems: Focus on Problems View");
  await textOf(testing.problem("below 0.8")).toContain("full 100, concat 0, shuffled 0");
  await testing.replaceWord("Asia", "Europe");
  await countOf(testing.problem("below 0.8")).toBe(0);
  await countOf(editor.lens("contaminated")).toBe(1);
});

test("gradual sharding plots the score for each number of turns", async () => {
  await editor.command("Unlost: Plot Score by Turns");
  await editor.choice("Start").click();
  await editor.report.finished();
  await textOf(editor.report.verdict).toContain("50 in one turn and 50 in 2");
  await countOf(editor.report.frame.getByRole("img", { name: /2 turns: 50 \(95% interval/ })).toBe(1);
  await expectAccessible(editor);
});
