// The real command, with a small heap: input past a limit must be refused before it fills the memory.
import { truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { deflateSync } from "node:zlib";
import { expect, test } from "vitest";
import { asLines } from "../../server/jsonl";
import { zipOf } from "../support/chats";
import { unlost } from "../support/cli";
import { released } from "../support/fixtures";
import { scratch, taskFile } from "../support/scratch";

async function said(...args: string[]): Promise<string> {
  const { status, json } = await unlost(args, { NODE_OPTIONS: "--max-old-space-size=256" });
  expect([1, 2]).toContain(status);
  return JSON.stringify(json);
}

function file(name: string, content: string | Buffer): string {
  const path = join(scratch(), name);
  writeFileSync(path, content);
  return path;
}

const commands = {
  check: (content) => said("check", file("a.tasks.jsonl", content)),
  chats: (content) => said("chats", file("a.chats.jsonl", content)),
  report: (content) => said("report", file("log.jsonl", content)),
  import: (content) => said("import", file("export", content), "--out", join(scratch(), "a.chats.jsonl")),
};

const UNPACKED_SIZE = { header: "PK\x01\x02", offset: 24 };
const FILE_COUNTS = { header: "PK\x05\x06", offset: 8 };

/** A small zip that claims to be a large one. */
async function zipClaiming({ header, offset }, bytes: number[]) {
  const zip = await zipOf({ a: "{}", b: "{}" }, { zip64: false });
  zip.set(bytes, zip.lastIndexOf(header, undefined, "latin1") + offset);
  return zip;
}

test.for([
  ["check", "10,000,000 lines", () => "\n".repeat(50e6)],
  ["check", "16,000,000 characters", () => `{"shards":["${"a".repeat(17e6)}"]}`],
  ["check", "250,000 values", () => `{"shards":[${"1,".repeat(7e6)}1]}`],
  ["check", "50,000 errors", () => "x\n".repeat(5e6)],
  ["check", "64 levels", () => `{"a":${"[".repeat(1e6)}`],
  ["import", "64 MB", () => `{"messages":"${"a".repeat(65e6)}"}`],
  ["import", "2,000,000 values", () => `{"messages":[${"{},".repeat(7e6)}{}]}\n`],
  ["import", "200,000 lines", () => `User: a\nAssistant: b${"\n".repeat(30e6)}`],
  ["import", "500 times", () => zipClaiming(UNPACKED_SIZE, [0, 0, 0, 0xf0])],
  ["import", "50,000 files", () => zipClaiming(FILE_COUNTS, [0, 0xf0, 0, 0xf0])],
  ["chats", "100,000 unreadable", () => "x\n".repeat(5e6)],
  ["report", "100,000 unreadable", () => "x\n".repeat(5e6)],
] as const)("%s stops at the limit of %s", async ([command, limit, content]) => {
  expect(await commands[command](await content())).toContain(`limit of ${limit}`);
});

test.each(["run.json", "results.jsonl"])("a run's %s of a gigabyte without a line break", async (name) => {
  const run = released("run");
  truncateSync(join(run, name), 1e9);
  expect(await said("report", run)).toContain("limit of 64 MB");
});

test("a pattern that would take for ever, and packed tests that swell, cost only their own rows", async () => {
  const packedTests = deflateSync(Buffer.alloc(401e6), { level: 1 }).toString("base64");
  const tasks = taskFile([
    { id: "a", shards: ["a"], expect: { regex: "^(a+)+$" } },
    {
      id: "b",
      shards: ["b"],
      expect: { python: { function: "f", tests: [{ args: [], returns: 1 }], packedTests } },
    },
  ]);
  const replies = [
    { id: "a", reply: `${"a".repeat(60)}!` },
    { id: "b", reply: "def f():\n  return 1" },
  ];
  expect(await said("grade", tasks, "--replies", file("replies.jsonl", asLines(replies)))).toMatch(
    /within 500 ms.*limit of 400 MB/,
  );
});
