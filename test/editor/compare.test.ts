// Comparing runs and finding a fix in the real editor, on a scripted server.
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { asLines } from "../../server/jsonl";
import { sums } from "../support/scripted-runs";
import { startScriptedOllama } from "../support/scripted-server";
import { expectAccessible } from "./checks";
import { launchEditor } from "./launch";

test("several prompts are run, compared and exported, and a fix is found", async () => {
  let held = Promise.resolve();
  const server = await startScriptedOllama(() => held);
  const { editor, workspace, close } = await launchEditor({
    files: { "sums.tasks.jsonl": asLines(sums(24)) },
    settings: {
      "unlost.model": "ollama:lost",
      "unlost.samples": 1,
      "security.workspace.trust.enabled": false,
    },
    machineSettings: { "unlost.ollamaUrl": server.url },
    env: {},
  });
  onTestFinished(close);
  const { page, report } = editor;
  const says = (text: string) => report.verdict.filter({ hasText: text }).waitFor({ timeout: 60_000 });
  await editor.openSidebar();

  await editor.contextMenu(editor.treeItem("Task Files", "sums"), "Run Several Models or Prompts");
  await editor.choice("Prompts to add").click();
  for (const prompt of ["ask-dont-guess", "trust-the-user"])
    await editor.choice(prompt).getByRole("checkbox").click();
  await editor.button("OK").click();
  await editor.choice("3 runs").click();
  await report.frame.getByRole("radio", { name: "trust-the-user as B" }).waitFor({ timeout: 60_000 });
  await report.finished();
  await says("B is better in the sharded view (+100 points");
  await report.frame.getByRole("radio", { name: "trust-the-user as B" }).check();
  await says("No clear difference");
  await expectAccessible(editor);

  await editor.treeItem("Runs", "trust-the-user").click();
  await editor.treeItem("Runs", "ask-dont-guess").click({ modifiers: ["ControlOrMeta"] });
  await editor.contextMenu(editor.treeItem("Runs", "ask-dont-guess"), "Compare Runs");
  await editor.tab("Compare 2 Runs").waitFor();
  await says("B is worse in the sharded view");
  await report.frame.getByRole("grid", { name: "Flipped" }).getByText("t0", { exact: true }).click();
  await report.side("Run B").waitFor();
  expect(await report.messages("Run A", "assistant").last().innerText()).toContain("7");
  expect(await report.messages("Run B", "assistant").last().innerText()).toContain("2");
  await expectAccessible(editor);
  await report.button("Comparison").click();

  await report.button("Export…").click();
  await editor.choice("Markdown").click();
  await expect
    .poll(() => page.locator(".quick-input-box input").inputValue(), { timeout: 20_000 })
    .toMatch(/comparison\.md$/);
  await editor.button("OK").click();
  await editor.notification("Exported comparison.md").waitFor();
  expect(await readFile(join(workspace, "comparison.md"), "utf8")).toContain(
    "B is worse in the sharded view",
  );

  let release = () => {};
  held = new Promise((resolve) => (release = resolve));
  await editor.contextMenu(editor.treeItem("Task Files", "sums"), "Find a Fix");
  await editor.choice("12 more confirm the winner").click();
  await editor.tab("Find a Fix").waitFor();
  await report.banner.getByText("Round 1").waitFor();
  await expectAccessible(editor);
  await report.button("Stop").click();
  await report.banner.getByText("Stopped").waitFor();
  release();

  await editor.reload();
  await report.button("Resume").click();
  await says("Confirmed: cleaned helps");
  await report.button("Python").click();
  await report.side("Snippet").getByText("def answer(history, chat)").waitFor();
  await expectAccessible(editor);
  await page.getByRole("tree", { name: "Fixes" }).getByText("cleaned, confirmed").waitFor();
});
