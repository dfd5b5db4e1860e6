import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { readAnnotated } from "../../server/annotations/edit";
import { FixFolder } from "../../server/comparison/fix/folder";
import { searchWith } from "../../server/comparison/fix/play";
import { reportOnFix } from "../../server/comparison/fix/report";
import { readSaved, save } from "../../server/inspection/store";
import { inspectionsFolder } from "../../server/paths";
import { RunFolder } from "../../server/runs/folder";
import { AblationFolder } from "../../server/training/ablation/folder";
import { JobFolder } from "../../server/training/folder";
import { readChat } from "../../server/transcripts/library";
import { released, rewrite } from "../support/fixtures";
import { RIGHT, scripted } from "../support/scripted-runs";

const NEWER = /was written by a newer Unlost/;
const makeNewer = (path: string) => rewrite(path, /"format": ?1/, '"format":2');

async function inspected() {
  const workspace = released("chats");
  const folder = released("inspections", inspectionsFolder(workspace));
  const ref = { file: join(workspace, "shop.chats.jsonl"), id: "chair" };
  return { workspace, folder, ref, chat: (await readChat(ref)).chat };
}

describe("what a release stored still opens:", () => {
  test("a job", async () => {
    const folder = await JobFolder.open(released("job"));
    expect(await folder.dashboard()).toMatchObject({ state: "stopped", step: 1, validations: [{ step: 0 }] });
    expect((await folder.splits()).training).toHaveLength(10);
  });

  test("an ablation", async () => {
    expect((await (await AblationFolder.open(released("ablation"))).status()).jobs).toMatchObject([
      { variant: "baseline", state: "finished", job: { recipe: { middleTurns: "one" } } },
      { variant: "no-middle-loss", waiting: true, job: { recipe: { middleTurns: "none" } } },
    ]);
  });

  test("a search for a fix, which plays only what is missing", async () => {
    const folder = await FixFolder.open(released("fix"));
    const { players, requests } = scripted(() => RIGHT);
    await searchWith(players, folder, {}, { signal: new AbortController().signal });
    expect(requests).toHaveLength(15);
    expect(await reportOnFix(folder)).toMatchObject({
      state: "finished",
      ranking: [{ name: "ask-dont-guess", trial: { before: 0, after: 100 } }],
    });
  });

  test("a chat, with its annotations, blame and heat map", async () => {
    const { workspace, ref, chat } = await inspected();
    expect(chat).toMatchObject({ title: "An order", expect: { contains: "chair" }, messages: { length: 5 } });
    expect(await readAnnotated(ref)).toMatchObject({
      annotations: [{ label: "wrong assumption", message: 2, span: { start: 4, end: 8 } }, { score: 0 }],
    });
    expect(await readSaved(workspace, chat)).toMatchObject({
      blame: { finding: "never" },
      heat: { replies: { length: 2 } },
    });
  });
});

describe("a newer format is refused:", () => {
  test.each([
    ["run", RunFolder],
    ["job", JobFolder],
    ["ablation", AblationFolder],
    ["fix", FixFolder],
  ])("%s.json", async (name, kind) => {
    const folder = released(name);
    makeNewer(join(folder, `${name}.json`));
    await expect(kind.open(folder)).rejects.toThrow(NEWER);
  });

  test("a chat", async () => {
    const { ref } = await inspected();
    rewrite(ref.file, "{", '{"format":2,');
    await expect(readChat(ref)).rejects.toThrow(NEWER);
  });

  test("an annotation", async () => {
    const { workspace, ref } = await inspected();
    makeNewer(join(workspace, "shop.annotations.jsonl"));
    await expect(readAnnotated(ref)).rejects.toThrow(NEWER);
  });

  test("a blame, which is not replaced either", async () => {
    const { workspace, folder, chat } = await inspected();
    const { blame } = await readSaved(workspace, chat);
    const path = join(folder, readdirSync(folder).sort()[0]);
    makeNewer(path);
    await expect(save(workspace, chat, "blame", blame)).rejects.toThrow(NEWER);
    expect(readFileSync(path, "utf8")).toContain('"format":2');
  });
});
