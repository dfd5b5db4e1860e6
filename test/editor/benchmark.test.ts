// The benchmark in the packaged extension, with a stand-in for the hub and for the model's server.
import { expect, onTestFinished, test } from "vitest";
import { asLines } from "../../server/jsonl";
import { benchmarkRecords, benchmarkRoutes } from "../support/hub";
import { logLine } from "../support/lic-log";
import { mockOllama } from "../support/mock-models";
import { type Handler, stream } from "../support/mock-server";
import { countOf, expectAccessible, textOf } from "./checks";
import { launchEditor } from "./launch";

const [sum, query] = benchmarkRecords;
const records = [query, ...["a", "b", "c"].map((id) => ({ ...sum, task_id: id }))];

/** The model is right unless it has replied before. As the helper, it fills in what it is asked for. */
const chat: Handler = (response, request) => {
  const { messages, format, options } = request.body as Record<string, never>;
  const lost = messages.some(({ role }) => role === "assistant") || !messages.at(-1).content.includes("5");
  const filled = { shard_id: 2, response: "oh, and 5", kind: "answer_attempt", answer: "" };
  const text = format
    ? JSON.stringify(filled)
    : `${"Well. ".repeat(options.seed % 7)}${lost ? "The answer is 2." : "With 5, the answer is 7."}`;
  stream([mockOllama.piece(text), mockOllama.end()])(response, request);
};

test("the benchmark is downloaded, run under its own protocol and graded again, and its logs open", async () => {
  const server = await mockOllama.start(chat, benchmarkRoutes(JSON.stringify(records)));
  const { editor, close } = await launchEditor({
    files: {
      "log.jsonl": asLines([logLine({ score: 1 }), logLine({ id: "two", score: 0 })]),
      "edited.tasks.jsonl": asLines([{ id: "a", shards: ["Any."], expect: { number: 2 } }]),
    },
    settings: {
      "security.workspace.trust.enabled": false,
      "unlost.model": "ollama:tiny",
      "unlost.views": ["full", "sharded", "cleaned", "recap", "consolidated"],
    },
    env: { OLLAMA_HOST: server.url, HF_ENDPOINT: server.url },
  });
  onTestFinished(close);
  const { report, page } = editor;
  const section = (name: string) => report.frame.getByRole("region", { name, exact: true });

  await editor.openSidebar();
  await editor.command("Unlost: Download the Benchmark");
  await textOf(editor.notification("lost_in_conversation.json")).toMatch(/4 tasks.*Spider/);
  await editor.notification("lost_in_conversation.json").getByRole("button", { name: "Run…" }).click();
  await editor.choice("Tags").click();
  await editor.choice(/^math/).click();
  await editor.button("OK").click();
  await editor.choice("Protocol").click();
  await editor.choice("The benchmark's own").click();
  await textOf(editor.choice("Start")).toMatch(/about \d+ model calls.*3 tasks/s);
  await editor.choice("Start").click();
  await report.finished();
  await textOf(report.verdict).toMatch(/loses 100 points/);
  await textOf(section("The benchmark")).toMatch(/math.*only roughly comparable/s);
  await textOf(section("Remedies")).toMatch(/Consolidated\s+100.*Recap\s+0/s);
  await countOf(report.frame.getByRole("img", { name: /Cleaned: score 100, aptitude 100/ })).toBe(1);
  await expectAccessible(editor);

  await section("Answer bloat").getByRole("button", { name: "Attempt 2" }).click();
  const example = section("Answer bloat").getByRole("listitem").first().getByRole("button");
  const sample = /sample (\d)/.exec(await example.innerText())?.[1];
  await example.click();
  expect(await report.button(`Sample ${sample}:`).getAttribute("aria-pressed")).toBe("true");
  await textOf(report.side("Cleaned")).toMatch(/Try 2 of 2.*oh, and 5/s);
  await report.button("Report").click();

  await report.button("Grade Again…").click();
  await editor.choice("task file").click();
  await editor.choice("edited.tasks.jsonl").click();
  await textOf(editor.statusBar).toMatch(/The score of \d+ conversations changed/);
  await countOf(editor.treeItem("Runs", "lost_in_conversation")).toBe(2);

  await editor.closeTabs();
  await editor.command("Unlost: Open a Benchmark Log");
  await editor.choice("log.jsonl").click();
  await textOf(report.verdict).toBe("The logged conversations score 50.0 in sharded.");
  await report.taskRows.first().click();
  await report.button("Inspect").click();
  await page.locator(".tabs-container .tab").nth(1).waitFor();
});
