import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { editAnnotations } from "../../server/annotations/edit";
import { chatFolder, said } from "../support/chats";
import { startUnlost, unlost } from "../support/cli";
import { linesOf } from "../support/scratch";

test("import, list and export, with the status that each deserves", async () => {
  const { write, file, folder } = chatFolder();
  const good = write("good.txt", "User: A chair.\nAssistant: A sofa.");
  const mixed = write("mixed.json", [{ id: "b", messages: said("Hi.") }, { messages: 1 }]);
  const bad = write("bad.json", "[]");
  expect(await unlost(["import", bad, "--out", file])).toMatchObject({
    status: 2,
    json: { chats: 0, skipped: [{ where: bad }] },
  });
  expect(await unlost(["import", good, "--out", file])).toMatchObject({
    status: 0,
    json: { chats: 1, skipped: [] },
  });
  expect(await unlost(["import", good, mixed, "--out", file])).toMatchObject({
    status: 1,
    json: { chats: 2, added: 1, skipped: [{ where: `${mixed}, line 2` }] },
  });

  const [{ id }] = (await unlost(["chats", file, "--search", "sofa"])).json.chats;
  await editAnnotations({ file, id }, { type: "add", label: "wrong assumption", message: 1 });
  const out = join(folder, "out.jsonl");
  const { json } = await unlost(["annotations", file, "--jsonl", out, "--text"]);
  expect(json).toMatchObject({
    chats: 2,
    unlabelled: 1,
    labels: { 1: { label: "wrong assumption", chats: 1 } },
  });
  expect(linesOf(out)).toMatchObject([{ chat: id, text: "A sofa." }]);
});

test("an import that is killed leaves the old file whole", async () => {
  const { write, take, file } = chatFolder();
  await take([{ messages: said("a", "b") }]);
  const before = readFileSync(file, "utf8");
  const big = write(
    "big",
    Array.from({ length: 60_000 }, (_, index) => ({ messages: said(`${index}`, "b") })),
  );
  const { child, ended } = startUnlost(["import", big, "--out", file]);
  const spool = `${file}.incoming`;
  await vi.waitUntil(() => existsSync(spool) && statSync(spool).size > 0, { timeout: 60_000, interval: 5 });
  child.kill("SIGKILL");
  await ended;
  expect(readFileSync(file, "utf8")).toBe(before);
});
