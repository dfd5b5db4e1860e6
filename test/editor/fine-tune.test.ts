// A fine-tune from the first click to a model in Ollama. Each test goes on from the last.
import { readdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { Ollama } from "ollama";
import { afterAll, beforeAll, expect, test } from "vitest";
import { preparePython } from "../../server/backends/embedded/environment";
import { asLines } from "../../server/jsonl";
import { generateTasks } from "../../server/tasks/generate";
import { JobFolder } from "../../server/training/folder";
import { requestStop } from "../../server/training/stoppable";
import { type ModelServer, startOllama } from "../support/ollama";
import { countOf, expectAccessible, screenshotFailures, textOf } from "./checks";
import type { Editor } from "./editor";
import { launchEditor } from "./launch";

const NAME = "unlost-from-the-editor";
const MINUTES = 60_000;
const small = { steps: 16, batch: 2, middleTokens: 8, answerTokens: 12, validationTasks: 2, testTasks: 2 };

let ollama: ModelServer;
let session: Awaited<ReturnType<typeof launchEditor>>;
let editor: Editor;

async function job() {
  const jobs = join(session.workspace, ".unlost", "jobs");
  return JobFolder.open(join(jobs, (await readdir(jobs))[0]));
}
const status = async () => (await job()).status();

beforeAll(async () => {
  ollama = await startOllama();
  session = await launchEditor({
    files: { "forms.tasks.jsonl": asLines(generateTasks({ family: "forms", count: 20, seed: 2 })) },
    settings: {
      "unlost.model": ollama.model,
      "unlost.fineTune": small,
      "security.workspace.trust.enabled": false,
    },
    machineSettings: { "unlost.python": await preparePython() },
    // One thread leaves the browser a core.
    env: { OLLAMA_HOST: ollama.url, OMP_NUM_THREADS: "1" },
  });
  editor = session.editor;
  await editor.openSidebar();
});

screenshotFailures(() => editor);

afterAll(async () => {
  await job().then(
    (folder) => requestStop(folder.path),
    () => undefined,
  );
  await session?.close();
  await new Ollama({ host: ollama.url }).delete({ model: NAME }).catch(() => undefined);
  await ollama.stop();
});

test("Fine-tune offers an Ollama model's source and an estimate, and opens a live dashboard", async () => {
  await editor.openTaskFile("forms.tasks.jsonl");
  await editor.lens("Fine-tune").click();
  await editor.choice("hf:HuggingFaceTB/SmolLM2-135M-Instruct").click();
  await textOf(editor.choice("Start"), MINUTES).toMatch(/GB of memory.*16 training, 2 validation, 2 test/);
  await editor.choice("Start").click();

  await textOf(editor.statusBar, 2 * MINUTES).toMatch(/Fine-tune: step \d+ of 16 · .* left/);
  await countOf(editor.dashboard.frame.getByRole("img")).toBe(5);
  await textOf(editor.dashboard.side("The teacher saw")).toContain("JSON");
});

test("it stops and resumes", async () => {
  await editor.dashboard.button("Stop").click();
  await textOf(editor.dashboard.banner, MINUTES).toMatch(/Stopped at step \d+ of 16/);
  await editor.dashboard.button("Resume").click();
  await textOf(editor.dashboard.banner).toMatch(/Loading|Training/);
});

test("it trains on while the editor is closed, and the editor sees it finish", async () => {
  await session.quit();
  const { state, step } = await status();
  expect(state).toBe("running");
  await expect.poll(async () => (await status()).step, { timeout: 2 * MINUTES }).toBeGreaterThan(step);

  await session.open();
  await textOf(editor.notification("Fine-tune on forms"), 4 * MINUTES).toMatch(/On tasks that it never saw/);
  await editor.notification("Fine-tune on forms").getByRole("button", { name: "Open Dashboard" }).click();
  await textOf(editor.dashboard.verdict).toMatch(/^Training /);
  expect(await status()).toMatchObject({ state: "finished", step: 16 });
  await expectAccessible(editor);
});

test("it goes to Ollama, and replaces a model only when asked", async () => {
  const client = new Ollama({ host: ollama.url });
  const digest = async () =>
    (await client.list()).models.find(({ name }) => name === `${NAME}:latest`)?.digest;
  await client.copy({ source: ollama.model.replace("ollama:", ""), destination: NAME });
  const old = await digest();

  await editor.dashboard.button("Send to Ollama").click();
  await editor.answer("Name in Ollama", NAME);
  await editor.button("Replace").waitFor();
  expect(await digest()).toBe(old);
  await editor.button("Replace").click();
  await textOf(editor.notification("Ollama has"), 3 * MINUTES).toContain(NAME);
  expect(await digest()).not.toBe(old);
});

test("an export replaces a file once the dialog has asked", async () => {
  const path = join(session.workspace, "taken");
  await writeFile(path, "old");
  await editor.dashboard.button("Export…").click();
  await editor.choice("PEFT adapter").click();
  await editor.saveOver(path);
  await editor.notification("Exported to").waitFor();
  expect(await readdir(path)).toContain("adapter_config.json");
});

test("it offers to find a fix, and compares the model before and after", async () => {
  await editor.dashboard.button("Find a Fix…").click();
  await textOf(editor.choice("Start")).toMatch(/at most \d+ model calls/);
  await editor.page.keyboard.press("Escape");
  await editor.dashboard.button("Compare").click();
  await textOf(editor.report.side("Differences")).toContain("On the 2 tasks");
  await editor.tab("Fine-tune: forms").click();
});

test("its test conversations open as a report", async () => {
  await editor.dashboard.button("Conversations After").click();
  await countOf(editor.report.taskRows).toBe(2);
});

test("Ablate takes the user's variants, and ends in a table that leads to each job", async () => {
  await editor.tab("forms.tasks.jsonl").first().click();
  await editor.command("Unlost: Ablate a Training Recipe");
  await editor.choice("hf:HuggingFaceTB/SmolLM2-135M-Instruct").click();
  await textOf(editor.choice("Start"), MINUTES).toMatch(/10 fine-tunes/);
  for (const setting of ["Seeds", "Steps"]) {
    await editor.choice(new RegExp(`^\\s*${setting}`)).click();
    await editor.answer(setting, "1");
  }
  await editor.choice("Variants").click();
  for (const name of ["uniform-weight", "no-preservation", "full-only-reference"])
    await editor.choice(new RegExp(`^${name}`)).click();
  await editor.button("OK").click();
  await textOf(editor.choice("Start"), MINUTES).toMatch(/2 fine-tunes/);
  await editor.choice("Start").click();

  await textOf(editor.notification("The ablation on forms"), 4 * MINUTES).toContain("has finished");
  await textOf(editor.dashboard.verdict).toBe("The differences of no-middle-loss are within the noise.");
  await expectAccessible(editor);
  await editor.dashboard.button("no-middle-loss").click();
  await textOf(editor.dashboard.verdict).toMatch(/^Training /);
});
