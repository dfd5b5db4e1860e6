// One sitting at a task file, with no model. Each test goes on from the last.
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { countOf, expectAccessible, screenshotFailures, textOf } from "./checks";
import type { Editor } from "./editor";
import { launchEditor } from "./launch";
import { Authoring } from "./task-form";

const shards = ["Write my order as JSON.", "It is a lamp. It should be green.", "I need 2."];
const lamp = (turns = shards, more = "") =>
  `{"id": "lamp", "ticket": 12345678901234567890, "shards": [${turns.map((turn) => `"${turn}"`).join(", ")}], ` +
  `"expect": {"json": {"item": "lamp", "color": "green", "count": 2}}, "tags": ["shop"]${more}}`;
const poem = (key: string) =>
  `{"id":"poem","shards":["Write a poem.","Make it short."],"${key}":{"rubric":"It is short."}}`;
const sum = '{"task_id":"sum","question":"Add 3 and 4.","answer":"#### 7","shards":["Add them.","3 and 4."]}';

let session: Awaited<ReturnType<typeof launchEditor>>;
let editor: Editor;
let authoring: Authoring;

const press = (keys: string) => editor.page.keyboard.press(keys);
const shownShards = () => expect.poll(() => authoring.shards(), { timeout: 20_000 });

/** Saves, and expects of the file's lines. */
function saved() {
  const read = async () => {
    await press("Control+s");
    return (await readFile(join(session.workspace, "shop.tasks.jsonl"), "utf8")).split("\r\n");
  };
  return expect.poll(read, { timeout: 20_000, interval: 300 });
}

beforeAll(async () => {
  session = await launchEditor({
    files: {
      "shop.tasks.jsonl": [lamp(), poem("expected"), sum, ""].join("\r\n"),
      "log.jsonl": '{"shards":3}\n',
    },
    settings: {},
    env: {},
  });
  editor = session.editor;
  authoring = new Authoring(editor);
  await editor.openSidebar();
  await editor.treeItem("Task Files", "shop.tasks.jsonl").click();
});

screenshotFailures(() => editor);
afterAll(() => session?.close());

test("a quick fix mends a misspelt key", async () => {
  await countOf(authoring.warningSquiggles).toBe(1);
  await authoring.goTo(2, poem("expected").indexOf("expected") + 2);
  await authoring.quickFix('Change to "expect"');
  await countOf(authoring.warningSquiggles).toBe(0);
  await saved().toEqual([lamp(), poem("expect"), sum, ""]);
});

test("completion writes a task, a key, and a tag that is in use", async () => {
  await authoring.goTo(4);
  await editor.page.keyboard.type("task");
  await authoring.suggestion("task with number").click();
  for (const blank of ["new", "Add.", "One.", "Two.", "3"]) {
    await editor.page.keyboard.insertText(blank);
    await press("Tab");
  }
  await press("ArrowLeft");
  await editor.page.keyboard.type(',"ta');
  await authoring.suggestion("tags").waitFor();
  await authoring.suggestion("tags").click();
  await authoring.suggestion("shop").click();
  await saved().toContain(
    '{"id":"new","shards":["Add.","One.","Two."],"expect":{"number":3},"tags":["shop"]}',
  );
});

test("the form splits, moves and merges shards by keyboard, and undoes each step", async () => {
  await authoring.goTo(1);
  await authoring.openForm();
  await shownShards().toEqual(shards);
  await authoring.field("Shard 2").click();
  await press("Home");
  for (let step = 0; step < "It is a lamp.".length; step++) await press("ArrowRight");

  const split = [shards[0], "It is a lamp.", "It should be green.", shards[2]];
  const moved = [shards[0], "It is a lamp.", shards[2], "It should be green."];
  const merged = [shards[0], "It is a lamp.", "I need 2. It should be green."];
  for (const [keys, result] of [
    ["Enter", split],
    ["Alt+ArrowDown", moved],
    ["Backspace", merged],
  ] as const) {
    await press(keys);
    await shownShards().toEqual(result);
  }
  await saved().toEqual([lamp(merged), poem("expect"), sum, expect.any(String)]);
  for (const result of [moved, split, shards]) {
    await press("Control+z");
    await shownShards().toEqual(result);
  }
  await saved().toContain(lamp());
});

test("what is typed is linted, mended and undone, even before a pause", async () => {
  await authoring.field("Full").fill("Write my order as JSON. I need 2 green lamps. Ship them to Oslo.");
  await textOf(authoring.form.locator(".field-note")).toContain('the name "Oslo"');
  await authoring.field("Try it").fill('{"item": "sofa", "color": "green", "count": 2}');
  await textOf(authoring.form.getByRole("status")).toContain('item is "sofa", not "lamp"');
  await expectAccessible(editor);
  await authoring.form.getByRole("button", { name: /^Add the shard/ }).click();
  await shownShards().toEqual([...shards, "Ship them to Oslo."]);

  await authoring.field("Closing").pressSequentially("Go on.");
  await press("Control+z");
  await expect.poll(() => authoring.field("Closing").inputValue()).toBe("");
  await shownShards().toHaveLength(4);
  await press("Control+z");
  await press("Control+z");
  await saved().toContain(lamp());
});

test("a check is added, and is not written until it is valid", async () => {
  await authoring.form.getByRole("combobox", { name: "Add a check" }).selectOption("number");
  await authoring.field("Check number").fill("two");
  await textOf(authoring.form.locator(".field-note")).toContain("in digits");
  await authoring.field("Check number").fill("2");
  await saved().toContain(lamp().replace("2}}", '2}, "number": 2}'));
  await authoring.form.getByRole("button", { name: "Remove the check number" }).click();
  await saved().toContain(lamp());
});

test("the form follows the cursor and the text, and says what it cannot do", async () => {
  await authoring.goTo(2, 12);
  await editor.page.keyboard.type("-2");
  await textOf(authoring.title).toBe("poem-2");
  await authoring.form.getByRole("button", { name: "Ask the judge" }).click();
  await textOf(authoring.form.getByRole("alert")).toContain("workspace that you trust");

  await authoring.form.getByRole("button", { name: "Next task" }).click();
  await textOf(editor.report.banner).toContain("benchmark's math records");
  await authoring.goTo(3, 2);
  await editor.page.keyboard.type(",");
  await textOf(editor.report.banner).toContain("not valid JSON");

  await authoring.form.getByRole("button", { name: "New task" }).click();
  await shownShards().toEqual(["", ""]);
  await editor.page.keyboard.type("Hi.");
  await saved().toContain('{"id":"task-5","shards":["Hi.",""]}');
});

test("other JSONL files are left alone", async () => {
  await editor.closeTabs();
  await press("Control+p");
  await editor.page.locator(".quick-input-box input").fill("log.jsonl");
  await editor.choice("log.jsonl").click();
  await editor.tab("log.jsonl").waitFor();
  await press("Control+End");
  await press("Control+Space");
  await editor.page.locator(".suggest-widget.visible").waitFor();
  expect([await authoring.suggestion("task with").count(), await editor.errorSquiggles.count()]).toEqual([
    0, 0,
  ]);
});
