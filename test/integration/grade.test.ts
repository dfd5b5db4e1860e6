import { chmodSync, cpSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { denoIn, packagedSources, PLATFORM } from "../../server/grading/runtime";
import { asLines } from "../../server/jsonl";
import { unlost } from "../support/cli";
import { writeDatabase } from "../support/grading";
import { mockOpenAi } from "../support/mock-models";
import { scratch, taskFile } from "../support/scratch";

const add = { python: { function: "add", tests: [{ args: [2, 3], returns: 5 }] } };
const count = { sql: { database: "shop.sqlite", query: "SELECT count(*) FROM items" } };
const shop = "CREATE TABLE items (name); INSERT INTO items VALUES ('lamp')";

/** Each row is a task of its own, with one reply. */
function gradeCommand(folder: string, rows: [check: object, reply: string][]) {
  const tasks = taskFile(
    rows.map(([check], id) => ({ id, shards: ["Go."], expect: check })),
    folder,
  );
  const replies = join(folder, "replies.jsonl");
  writeFileSync(replies, asLines(rows.map(([, reply], id) => ({ id, reply }))));
  return ["grade", tasks, "--replies", replies];
}

test("each reply gets its row in order, and an error costs only its own", async () => {
  const [folder, databases] = [scratch(), scratch()];
  await writeDatabase(join(databases, "shop.sqlite"), shop);
  const verdicts = ["I like it."];
  const judge = await mockOpenAi.start((response) =>
    response.end(mockOpenAi.piece(verdicts[0]) + mockOpenAi.end()),
  );
  const command = gradeCommand(folder, [
    [{ python: { ...add.python, seconds: 0.5 } }, "def add(a, b):\n    while True: pass"],
    [{ rubric: "It is polite." }, "Thanks."],
    [{ sql: { ...count.sql, database: "gone.sqlite" } }, count.sql.query],
    [count, "SELECT count(name) FROM items"],
    [{ number: 4 }, "<think>The answer is 5</think>4"],
  ]);
  const flags = ["--databases", databases, "--helper-model", "openai:tiny", "--helper-url", judge.url];
  expect(await unlost([...command, ...flags])).toMatchObject({
    status: 1,
    json: [
      { id: "0", score: 0 },
      { id: "1", score: null, error: expect.stringContaining("gave no verdict") },
      { id: "2", score: null, error: expect.stringContaining("is missing") },
      { id: "3", score: 1 },
      { id: "4", score: 1, answer: "4", reason: expect.any(String) },
    ],
  });
  verdicts[0] = '{"pass": true}';
  expect(
    (await unlost([...gradeCommand(folder, [[{ rubric: "It is polite." }, "Thanks."]]), ...flags])).json,
  ).toMatchObject([{ score: 1 }]);
});

test("a line that is no reply is placed", async () => {
  const command = gradeCommand(scratch(), [[{ number: 1 }, "1"]]);
  writeFileSync(command[3], '{"id":"0","reply":"1"}\n{"id":"0","text":"1"}\n');
  expect(await unlost(command)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("replies.jsonl:2:"),
  });
});

test("a copy of the bundle grades with nothing installed, whatever became of its Deno", async () => {
  const folder = scratch();
  const installed = join(folder, "extension, unpacked");
  mkdirSync(installed);
  for (const name of ["cli.js", "sandbox"])
    cpSync(join(__dirname, "../../dist", name), join(installed, name), { recursive: true });
  const runtime = join(installed, "runtime", PLATFORM);
  for (const [file, source] of packagedSources(__filename)) cpSync(source, join(runtime, file));
  chmodSync(denoIn(runtime), 0o644);
  await writeDatabase(join(folder, "shop.sqlite"), shop);
  const command = gradeCommand(folder, [
    [add, "def add(a, b): return a + b"],
    [count, count.sql.query],
  ]);
  const scores = async () => {
    const options = { cwd: folder, env: { UNLOST_CACHE: join(folder, "cache, new") } };
    const { stdout } = await promisify(execFile)(
      process.execPath,
      [join(installed, "cli.js"), ...command, "--json"],
      options,
    );
    return JSON.parse(stdout).map(({ score }) => score);
  };
  expect(await scores()).toEqual([1, 1]);
  // As for a fine-tune that outlives an update of the extension.
  rmSync(join(installed, "runtime"), { recursive: true });
  expect(await scores()).toEqual([1, 1]);
});
