// The built worker over LSP, beside the built command.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { unlost } from "../support/cli";
import { startLanguageClient } from "../support/language-client";
import { scratch } from "../support/scratch";
import { hasSharedData, sharedData } from "../support/shared-data";
import { lines } from "../support/task-documents";

async function opened(text: string) {
  const folder = scratch();
  const client = await startLanguageClient(folder);
  onTestFinished(client.stop);
  const file = await client.open("my.tasks.jsonl", text);
  const messages = () =>
    expect.poll(() => file.diagnostics.map(({ message }) => message), { timeout: 20_000 });
  return { folder, client, file, messages };
}

test("the editor and the command report the same, and closing clears it", async () => {
  const text = `${lines({ shards: ["Alone."] })}\r\n\r\n{"shards":[\r\n${lines({ shards: ["a", "b"], tag: [] })}`;
  const { file } = await opened(text);
  writeFileSync(file.path, `\uFEFF${text}`);
  const { json, status } = await unlost(["check", file.path]);
  expect([status, json.tasks, json.problems.map(({ line }) => line)]).toEqual([1, 2, [1, 3, 4]]);
  expect(file.diagnostics).toMatchObject(
    json.problems.map(({ line, column, endColumn, message }) => ({
      message,
      range: { start: { line: line - 1, character: column - 1 }, end: { character: endColumn - 1 } },
    })),
  );
  const broken = { start: { line: 2, character: 0 }, end: { line: 3, character: 0 } };
  expect(await file.change(broken, "")).toMatchObject([{}, { range: { start: { line: 2 } } }]);
  expect(await file.close()).toEqual([]);
});

test("a prompt file is read from any of the editor's folders, and not from the worker's own", async () => {
  const folder = scratch();
  for (const name of ["tasks", "prompts"]) mkdirSync(join(folder, name));
  for (const name of ["private.txt", "prompts/p.txt"]) writeFileSync(join(folder, name), "Be brief.");
  const client = await startLanguageClient(folder, [join(folder, "tasks"), join(folder, "prompts")]);
  onTestFinished(client.stop);
  const tasks = ["../prompts/p.txt", "../private.txt"].map((file) => ({
    shards: ["a", file],
    system: { file },
  }));
  const file = await client.open("tasks/my.tasks.jsonl", lines(...tasks));
  await expect
    .poll(() => file.diagnostics, { timeout: 20_000 })
    .toMatchObject([{ message: expect.stringContaining("private.txt is outside the workspace") }]);
});

test("a prompt file is linked, and missed until it is made", async () => {
  const { folder, file, messages } = await opened(lines({ shards: ["a", "b"], system: { file: "p.txt" } }));
  await messages().toEqual([expect.stringContaining("does not exist")]);
  expect(await file.ask("documentLink")).toMatchObject([
    { target: pathToFileURL(join(folder, "p.txt")).href },
  ]);
  writeFileSync(join(folder, "p.txt"), "Be brief.");
  await messages().toEqual([]);
});

test.skipIf(!hasSharedData)(
  "a missing database is told once, and gold queries are tried when it is found",
  async () => {
    const task = (id: string, query: string) => ({
      id,
      shards: ["a", "b"],
      expect: { sql: { database: "pets_1", query } },
    });
    const { client, file, messages } = await opened(
      lines(task("a", "SELECT * FROM pets"), task("b", "SELECT * FROM pets WHERE 0")),
    );
    await messages().toEqual([expect.stringContaining("pets_1 is missing")]);
    client.connection.onRequest("workspace/configuration", () => [sharedData("lic", "spider", "databases")]);
    await client.connection.sendNotification("workspace/didChangeConfiguration", { settings: null });
    await messages().toEqual([expect.stringContaining("finds no rows")]);
    expect(await file.ask("documentLink")).toMatchObject([
      { target: expect.stringMatching(/pets_1\.sqlite$/) },
      {},
    ]);
  },
);
