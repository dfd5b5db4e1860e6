// One sitting at the packaged extension, against a real Ollama. Each test goes on from the last.
import { readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import getPort from "get-port";
import { afterAll, beforeAll, expect, test } from "vitest";
import type { Result } from "../../server/protocol";
import { type ModelServer, onOneThread, startOllama } from "../support/ollama";
import { execute } from "../support/programs";
import { countOf, expectAccessible, screenshotFailures, textOf } from "./checks";
import type { Editor } from "./editor";
import { launchEditor } from "./launch";

const order = (item: string, color: string) => ({
  id: item,
  shards: ["Describe my order in one <b>long</b> paragraph.", `The item is a ${item}.`, `It is ${color}.`],
  expect: { contains: [item, color] },
});
const orders = [order("chair", "white"), order("lamp", "green"), order("desk", "black")];
const lines = (...tasks: object[]) => tasks.map((task) => `${JSON.stringify(task)}\n`).join("");

let ollama: ModelServer;
let session: Awaited<ReturnType<typeof launchEditor>>;
let editor: Editor;

const runsFolder = () => join(session.workspace, ".unlost", "runs");

async function newestResults(): Promise<Result[]> {
  const newest = (await readdir(runsFolder())).sort().at(-1) ?? "";
  const text = await readFile(join(runsFolder(), newest, "results.jsonl"), "utf8");
  return text.split("\n").flatMap((line) => (line ? [JSON.parse(line)] : []));
}

beforeAll(async () => {
  ollama = await onOneThread(await startOllama());
  session = await launchEditor({
    files: { "orders.tasks.jsonl": lines(...orders) },
    settings: { "unlost.maxTokens": 16 },
    env: { OLLAMA_HOST: ollama.url },
  });
  editor = session.editor;
  await editor.openSidebar();
});

screenshotFailures(() => editor);

afterAll(async () => {
  await session?.close();
  await ollama?.stop();
});

test("no model runs until the workspace is trusted", async () => {
  await editor.openTaskFile("orders.tasks.jsonl");
  await editor.lens("Run all 3 tasks").click();
  await editor.notification("only in a workspace that you trust").getByText("Manage Trust").click();
  expect(await readdir(session.workspace)).toEqual(["orders.tasks.jsonl"]);
  await editor.trustWorkspace();
  await editor.closeTabs();
});

test("a first run asks for the model, counts its calls, and ends in a verdict", async () => {
  await editor.openTaskFile("orders.tasks.jsonl");
  await editor.lens("Run all 3 tasks").click();
  await editor.choice(ollama.model).click();
  await textOf(editor.choice("Start")).toContain("48 model calls");
  await editor.choice("Samples").click();
  await editor.answer("Samples", "2");
  await textOf(editor.choice("Start")).toContain("24 model calls");
  await editor.choice("Start").click();

  await editor.report.finished();
  await textOf(editor.report.verdict).toMatch(/points|tasks/);
  await countOf(editor.report.taskRows).toBe(3);
  await countOf(editor.report.frame.getByRole("img", { name: /Contaminated: \d+ \(95% interval/ })).toBe(1);
  await textOf(editor.statusBar).toContain("smollm2-135m:one-thread");
  await textOf(editor.treeItem("Runs", "orders")).toMatch(/\d+ points? (lost|gained)/);
  expect(await newestResults()).toHaveLength(18);
  await expectAccessible(editor);
});

test("a task opens side by side, with the saved text", async () => {
  const { report } = editor;
  await report.frame.getByRole("searchbox").fill("lamp");
  await countOf(report.taskRows).toBe(1);
  await report.taskTable.press("Enter");
  await report.button(/^Sample 2/).click();
  await report.frame.getByLabel("Render Markdown").uncheck();

  const saved = (await newestResults()).find(
    ({ task, view, sample }) => task === "lamp" && view === "sharded" && sample === 1,
  );
  expect(await report.messages("Contaminated", "user").allTextContents()).toEqual(orders[1].shards);
  expect(await report.messages("Contaminated", "assistant").allTextContents()).toEqual(
    saved?.turns.map(({ reply }) => reply),
  );
  expect(await report.messages("Cleaned", "user").allTextContents()).toEqual([orders[1].shards.join("\n\n")]);
  await textOf(report.side("Contaminated").locator("header")).toContain(saved?.turns.at(-1)?.grade?.reason);
  await report.side("Cleaned").getByLabel("View").selectOption("full");
  await report.side("Full").waitFor();
  await expectAccessible(editor);
});

test("the page is as it was after a tab switch and after a reload", async () => {
  const unchanged = async () => {
    await editor.report.side("Full").waitFor();
    await textOf(editor.report.frame.getByRole("heading")).toContain("lamp");
    await textOf(editor.report.frame.getByRole("button", { pressed: true })).toContain("Sample 2");
  };
  await editor.tab("orders.tasks.jsonl").click();
  await editor.tab("Report").click();
  await unchanged();
  await editor.reload();
  await unchanged();
});

test("one task is saved, starts at once and streams its text", async () => {
  await editor.closeTabs();
  await editor.openTaskFile("orders.tasks.jsonl");
  await editor.appendLine(JSON.stringify(order("sofa", "blue")));
  await countOf(editor.lens("Run this task")).toBe(4);
  await editor.lens("Run this task").last().click();

  await editor.report.writing.first().waitFor();
  await editor.report.finished();
  await textOf(editor.report.messages("Contaminated", "user")).toContain("The item is a sofa.");
  expect(new Set((await newestResults()).map(({ task }) => task))).toEqual(new Set(["sofa"]));
});

test("a stopped run resumes and keeps what it had", async () => {
  await editor.closeTabs();
  await editor.openTaskFile("orders.tasks.jsonl");
  await editor.lens("Run all 4 tasks").click();
  await editor.choice("Start").click();
  await textOf(editor.statusBar).toMatch(/Unlost: [1-9]\d%/);
  await editor.statusBar.getByText("Stop").click();
  await textOf(editor.report.banner).toMatch(/Stopped after \d+ of 24 conversations/);
  await textOf(editor.treeItem("Runs", "stopped")).toMatch(/stopped at \d+%/);
  const before = await newestResults();
  expect(before.length).toBeLessThan(24);

  await editor.report.button("Resume").click();
  await editor.report.finished();
  const after = await newestResults();
  expect(after).toHaveLength(24);
  expect(after.slice(0, before.length)).toEqual(before);
});

test("a run from the command line appears, and is deleted after a question", async () => {
  const tasks = join(session.workspace, "terminal.tasks.jsonl");
  await writeFile(tasks, lines(orders[0]));
  const cli = join(import.meta.dirname, "../../dist/cli.js");
  const flags = ["--model", ollama.model, "--url", ollama.url, "--samples=1", "--max-tokens=4"];
  await execute(process.execPath, [cli, "run", tasks, ...flags, "--out", join(runsFolder(), "terminal")]);
  await editor.treeItem("Task Files", "terminal.tasks.jsonl").waitFor();

  await textOf(editor.treeItem("Runs", "terminal")).toMatch(/\d+ points? (lost|gained)/);

  await editor.contextMenu(editor.treeItem("Runs", "terminal"), "Delete");
  await editor.button("Delete").click();
  await countOf(editor.treeItem("Runs", "terminal")).toBe(0);
  expect(await readdir(runsFolder())).not.toContain("terminal");
});

test("a server that is down is named, and its button mends the run", async () => {
  const closed = `http://127.0.0.1:${await getPort({ host: "127.0.0.1" })}`;
  await editor.closeTabs();
  await editor.command("Unlost: Choose Model");
  await editor.choice("Change address").click();
  await editor.answer("Ollama's address", closed);
  await editor.choice("Not reachable").waitFor();
  await editor.page.keyboard.press("Escape");

  await editor.openTaskFile("orders.tasks.jsonl");
  await editor.lens("Run this task").first().click();
  await textOf(editor.report.frame.getByRole("alert")).toContain(closed);
  await textOf(editor.report.banner.locator("code")).toBe("ollama serve");
  await editor.report.button("Start Ollama").waitFor();
  await expectAccessible(editor);
  await editor.report.button("Set Address").click();
  await editor.answer("Ollama's address", ollama.url);
  await editor.report.finished();
  await countOf(editor.report.messages("Contaminated", "assistant")).toBe(3);
});

test("a broken line is underlined, and its file does not run", async () => {
  const runs = await readdir(runsFolder());
  await writeFile(join(session.workspace, "broken.tasks.jsonl"), `${lines(orders[0])}{"shards": [oops]}\n`);
  await editor.closeTabs();
  await editor.openTaskFile("broken.tasks.jsonl");
  await editor.errorSquiggles.first().waitFor();
  await editor.runActiveFile();
  await textOf(editor.notification("broken.tasks.jsonl")).toMatch(/:2|line 2/);
  expect(await readdir(runsFolder())).toEqual(runs);
});

test("the starter tasks never replace the user's copy", async () => {
  const copy = join(session.workspace, "starter.tasks.jsonl");
  await editor.command("Unlost: Open Starter Tasks");
  await editor.tab("starter.tasks.jsonl").waitFor();
  expect(await readFile(copy, "utf8")).toContain('"shards"');

  await editor.closeTabs();
  await writeFile(copy, lines(orders[0]));
  await editor.command("Unlost: Open Starter Tasks");
  await editor.tab("starter.tasks.jsonl").waitFor();
  expect(await readFile(copy, "utf8")).toBe(lines(orders[0]));
});

test("generated tasks open, ready to run", async () => {
  await editor.command("Unlost: Generate Tasks");
  await editor.choice("arithmetic").click();
  await editor.answer("Generate arithmetic tasks", "7");
  await editor.choice("Medium").click();
  await editor.lens("Run all 7 tasks").waitFor();
});
