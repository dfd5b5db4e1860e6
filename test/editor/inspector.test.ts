// From an import to a task, in the packaged extension, with the 135M model. Each test goes on from the last.
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { editAnnotations, readAnnotated } from "../../server/annotations/edit";
import { preparePython } from "../../server/backends/embedded/environment";
import { assistant, user } from "../../server/conversation/messages";
import { asLines } from "../../server/jsonl";
import { type ModelServer, onOneThread, startOllama } from "../support/ollama";
import { countOf, expectAccessible, screenshotFailures, textOf } from "./checks";
import type { Editor } from "./editor";
import { InspectorPage } from "./inspector";
import { launchEditor } from "./launch";

const MINUTES = 60_000;
const MARKUP = "<b>bold</b> <img src=x> ![chart](chart.png) [log](command:unlost.showLog)";

const trip = {
  id: "trip",
  messages: [
    ...[user("I am planning a trip."), assistant("Happy **to help**.")],
    ...[user("I am going to Paris."), assistant("Your city is Zagreb 🏰.")],
    ...[user("What is my city?"), assistant("Your city is Zagreb 🏰.")],
  ],
};
const marked = { id: "markup", title: MARKUP, messages: [user(MARKUP), assistant(MARKUP)] };

let ollama: ModelServer;
let session: Awaited<ReturnType<typeof launchEditor>>;
let editor: Editor;
let inspector: InspectorPage;

const tripRef = () => ({
  file: join(session.workspace, ".unlost/chats/imported.chats.jsonl"),
  id: "trip",
});
const saved = () => expect.poll(async () => (await readAnnotated(tripRef())).annotations);

beforeAll(async () => {
  ollama = await onOneThread(await startOllama());
  session = await launchEditor({
    files: { "log.jsonl": `${asLines([trip, marked])}{"messages": [{"role": "user"\n` },
    settings: {
      "unlost.model": ollama.model,
      "unlost.maxTokens": 10,
      "unlost.temperature": 0.3,
      "unlost.context": 512,
    },
    machineSettings: { "unlost.python": await preparePython() },
    env: { OLLAMA_HOST: ollama.url, OMP_NUM_THREADS: "1" },
  });
  editor = session.editor;
  inspector = new InspectorPage(editor.report.frame);
  // An editor that is still starting closes its menus, so wait until this file has woken the extension.
  await editor.page.getByRole("treeitem", { name: "log.jsonl" }).click();
  await editor.statusBar.getByText("smollm2").waitFor({ timeout: MINUTES });
});

screenshotFailures(() => editor);

afterAll(async () => {
  await session?.close();
  await ollama?.stop();
});

test("a file imports from the explorer, and its broken chat is named", async () => {
  await editor.contextMenu(editor.page.getByRole("treeitem", { name: "log.jsonl" }), "Import Chats");
  await textOf(inspector.region("Import")).toContain("Imported 2 chats");
  await inspector.region("Import").getByText("1 skipped").click();
  await textOf(inspector.region("Import")).toMatch(/log\.jsonl\D+3/);
  await countOf(inspector.rows).toBe(2);
  await countOf(inspector.turns).toBe(6);
  await expectAccessible(editor);
});

test("markup in a chat shows as text", async () => {
  await inspector.press("ArrowRight");
  await textOf(inspector.title).toBe(MARKUP);
  await textOf(inspector.reply(1).locator(".text")).toBe(MARKUP);
  expect(await inspector.frame.locator(".inspector :is(img, a), .text b").count()).toBe(0);
});

test("in Restricted Mode, keys label a chat, a turn and a span, and undo takes the last back", async () => {
  await inspector.press("5", "u", "j", "j", "j", "j", "2", "n", ..."Not Paris", "Enter");
  await saved().toMatchObject([{ message: 3, label: "wrong assumption", note: "Not Paris" }]);
  await textOf(inspector.rows.last()).toContain("bloat");
  await inspector.select(1, "to help");
  await inspector.press("l", ..."chatty", "Enter");
  await saved().toContainEqual(expect.objectContaining({ label: "chatty", span: { start: 8, end: 15 } }));
  await inspector.press("z");
  await countOf(inspector.annotations).toBe(1);

  await inspector.press("r");
  await textOf(inspector.frame.getByRole("alert")).toContain("only in a workspace that you trust");
});

test("a label from another window appears", async () => {
  await editAnnotations(tripRef(), { type: "add", label: "from elsewhere" });
  await textOf(inspector.annotations).toContain("from elsewhere");
});

test("a reply is regenerated without history, and another is edited and replayed", async () => {
  await inspector.button("Manage Trust").click();
  await editor.trustWorkspace();
  await inspector.reply(3).getByRole("button", { name: "Regenerate without history" }).click();
  await textOf(inspector.reply(3).getByRole("article", { name: "Without history" }), MINUTES).toContain(
    "Paris",
  );

  await inspector.reply(2).getByRole("button", { name: "Edit" }).click();
  await inspector.field("Reply 2, edited").fill("Your city is Lyon.");
  await inspector.button("Replay from here").click();
  await textOf(inspector.reply(3).getByRole("article", { name: "Replayed" })).toMatch(/Lyon|Paris/);
  await textOf(inspector.reply(2).locator(".original .text")).toContain("Zagreb");
});

test("blame goes on behind another tab, and names the reply", async () => {
  await inspector.press("b");
  await inspector.frame.getByRole("combobox", { name: "Add a check" }).selectOption("excludes");
  await inspector.field("Check excludes").fill("Zagreb");
  await inspector.button("Find the reply").click();
  await inspector.region("Blame").getByRole("button", { name: "Stop" }).waitFor();
  await editor.page.getByRole("treeitem", { name: "log.jsonl" }).click();
  await editor.tab("log.jsonl").waitFor();
  await editor.tab("imported.chats.jsonl").click();
  await inspector
    .region("Blame")
    .getByRole("heading")
    .waitFor({ timeout: 3 * MINUTES });
  await textOf(inspector.region("Blame")).toContain("Reply 2 is where it went wrong");
  await textOf(inspector.reply(2).locator(".effect")).toMatch(/Costs \d+ points/);
  await textOf(inspector.reply(3).locator(".original .grade")).toContain("Wrong");
  await textOf(inspector.reply(3).getByRole("article", { name: "Without history" })).toContain("Paris");
});

test("a second blame that is stopped gives the first one back", async () => {
  await inspector.press("b");
  await inspector.button("Find the Reply").click();
  await inspector.region("Blame").getByRole("button", { name: "Stop" }).click();
  await textOf(inspector.region("Blame")).toMatch(/Stopped\..*Reply 2 is where it went wrong/s);
});

test("a person overrules a grade", async () => {
  await inspector.reply(3).getByRole("button", { name: "Mark right" }).click();
  await textOf(inspector.reply(3).locator(".original .grade")).toMatch(/Right\s*Overruled/);
  await saved().toContainEqual(expect.objectContaining({ message: 5, score: 1 }));
});

test("Ollama cannot score, so one click draws the heat map on the engine", async () => {
  await inspector.press("h");
  await inspector.button(/Score with SmolLM2-135M-Instruct/).click();
  const hottest = inspector.reply(3).getByRole("list", { name: "Hottest tokens" });
  await hottest.waitFor({ timeout: 2 * MINUTES });
  await inspector.select(3, "Z");
  await textOf(inspector.region("Origin"), MINUTES).toMatch(/reply 2/i);
  await textOf(inspector.reply(2)).toContain("The span came from here");
  await expectAccessible(editor);
});

test("the chat becomes a task, with the check that blamed it", async () => {
  await inspector.button("Make a task").click();
  await inspector.field("Turn 1").fill("");
  await expectAccessible(editor);
  await inspector.button("Add 1 task").click();
  await editor.choice("imported.tasks.jsonl").click();
  await editor.tab("imported.tasks.jsonl").waitFor();
  const task = JSON.parse(await readFile(join(session.workspace, "imported.tasks.jsonl"), "utf8"));
  expect(task).toEqual({
    id: "trip",
    shards: ["I am going to Paris.", "What is my city?"],
    expect: { excludes: "Zagreb" },
  });
});
