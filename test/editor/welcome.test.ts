// A new user's first minutes, in an empty window with no Ollama and no Python packages. Each test goes on from the last.
import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { countOf, screenshotFailures, textOf } from "./checks";
import type { Editor } from "./editor";
import { InspectorPage } from "./inspector";
import { launchEditor } from "./launch";

let session: Awaited<ReturnType<typeof launchEditor>>;
let editor: Editor;

async function take(step: string, button: string, heading: string) {
  await editor.command("Unlost: Get Started");
  const item = editor.page.locator(".getting-started-step", { hasText: step });
  await item.getByRole("heading").click();
  await editor.report.frame.getByRole("heading", { name: heading }).waitFor();
  await item.getByText(button, { exact: true }).click();
}

const annotationsIn = async (folder: string) =>
  (await readdir(join(session.home, folder), { recursive: true }))
    .filter((path) => path.includes("samples") && path.endsWith("annotations.jsonl"))
    .map((path) => join(session.home, folder, path));

beforeAll(async () => {
  session = await launchEditor({
    files: { "notes.txt": "" },
    empty: true,
    settings: { "security.workspace.trust.enabled": false },
    machineSettings: { "unlost.python": "no-such-python" },
    env: { OLLAMA_HOST: "" },
  });
  editor = session.editor;
  await editor.openSidebar();
  await editor.statusBar.getByText("SmolLM2").waitFor({ timeout: 60_000 });
});

screenshotFailures(() => editor);

afterAll(() => session?.close());

test("the sample report opens with no folder and no model", async () => {
  await take("Read a report", "Open Sample Report", "The same facts");
  await textOf(editor.report.verdict).toMatch(/loses \d+ points/);
  await countOf(editor.report.taskRows).toBe(12);
});

test("a sample chat is labelled as the walkthrough says, outside the extension's folder", async () => {
  await take("Annotate a chat", "Open Sample Chats", "Mark the reply");
  const inspector = new InspectorPage(editor.report.frame);
  await textOf(inspector.title).toBe("Pizza order");
  await inspector.reply(1).click();
  await inspector.press("2");
  await textOf(inspector.annotations).toContain("wrong assumption");
  const [saved] = await annotationsIn("data");
  expect(await readFile(saved, "utf8")).toContain("wrong assumption");
  expect(await annotationsIn("extensions")).toEqual([]);
});

test("the checkup says what is missing, and offers the button that mends it", async () => {
  await take("Check your setup", "Check Setup", "One of these");
  await textOf(editor.choice("no-such-python")).toContain("missing");
  await textOf(editor.choice("Sandbox")).toContain("ready");
  await editor.choice("no-such-python").click();
  await editor.notification("does not run as a Python").getByText("Choose Python").waitFor();
});
