import { appendFileSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parse } from "csv-parse/sync";
import fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { chatHandlers } from "../../server/lsp/handlers/chats";
import { settingsSchema } from "../../server/runs/format";
import { openRun } from "../../server/runs/open";
import { runWith } from "../../server/runs/run";
import { chatFolder, said, turnsOf } from "../support/chats";
import { linesOf, scratch } from "../support/scratch";

const worker = chatHandlers(() => {});

/** A window's calls about one chats file or run. */
function windowOn(path: string, calls = worker) {
  const refOf = (chat) => (typeof chat === "string" ? { file: path, id: chat } : chat);
  const list = (filter = {}, page = {}) => calls["chats/list"]({ path, filter, ...page });
  const read = (chat) => calls["chats/read"]({ ref: refOf(chat) });
  return {
    list,
    read,
    ids: async (filter) => (await list(filter)).rows.map(({ id }) => id).join(" "),
    annotations: async (chat) => (await read(chat)).annotations,
    edit: (chat, edit) => calls["annotations/edit"]({ ref: refOf(chat), edit }),
    undo: () => calls["annotations/undo"]({ path }),
    next: (after, filter = {}) =>
      calls["chats/next"]({ path, filter, after: refOf(after), unlabelled: true }),
    previous: (after) =>
      calls["chats/next"]({ path, filter: {}, after: refOf(after), unlabelled: false, backwards: true }),
    save: (out, format, text) => calls["annotations/export"]({ path, out, format, text }),
  };
}

const REPLY = "Then I will order a red sofa for you.";
const sofa = { message: 1, span: { start: 24, end: 28 } };

function annotated() {
  const place = chatFolder();
  place.write("some.chats.jsonl", [
    { id: "a", title: "Secret plans", model: "m1", score: 0, messages: said("Furniture.", REPLY) },
    {
      id: "b",
      source: "ChatGPT",
      model: "m2",
      score: 1,
      messages: said("Café\nhours?", 'It says "open late".'),
    },
    { id: "c", messages: said("Hours late?", "No.") },
  ]);
  return { ...place, ...windowOn(place.file), annotationsFile: join(place.folder, "some.annotations.jsonl") };
}

test("the list searches, filters, pages and counts", async () => {
  const { list, ids, edit } = annotated();
  await edit("a", { type: "add", label: " Bloat ", ...sofa });
  await edit("a", { type: "add", label: "bloat" });
  await edit("b", { type: "add", label: "rude" });
  await edit("c", { type: "suggest", suggestions: [{ label: "bloat", reason: "Long." }] });
  const filters = [
    [{ search: "LATE hours" }, "b c"],
    [{ search: '"hours late"' }, "c"],
    [{ search: "CAFÉ" }, "b"],
    [{ search: "secret" }, "a"],
    [{ search: "assistant" }, ""],
    [{ label: "bloat" }, "a c"],
    [{ unlabelled: true }, "c"],
    [{ suggested: true }, "c"],
    [{ source: "ChatGPT" }, "b"],
    [{ model: "m1", failed: true }, "a"],
  ];
  for (const [filter, expected] of filters) expect(await ids(filter), JSON.stringify(filter)).toBe(expected);
  const page = await list({}, { offset: 1, limit: 1 });
  expect(page).toMatchObject({
    rows: [{ title: "Café hours?" }],
    matching: 3,
    unlabelled: 1,
    models: ["m1", "m2"],
  });
  expect(page.labels.slice(4)).toEqual([
    { label: "bloat", chats: 1, suggested: 1 },
    { label: "rude", chats: 1, suggested: 0 },
  ]);
});

test("a new label comes after the older ones, which keep their keys", async () => {
  const { edit, list } = annotated();
  await edit("c", { type: "add", label: "wordy" });
  await sleep(2);
  await edit("a", { type: "add", label: "curt" });
  expect((await list()).labels.slice(5).map(({ label }) => label)).toEqual(["wordy", "curt"]);
});

test("the next unlabelled chat goes round, also from one that has just left the filter", async () => {
  const { edit, next } = annotated();
  await edit("b", { type: "add", label: "bloat" });
  expect(await next("b", { unlabelled: true })).toMatchObject({ ref: { id: "c" }, index: 1 });
  expect(await next("c")).toMatchObject({ ref: { id: "a" }, index: 0 });
  await edit("c", { type: "add", label: "bloat" });
  expect(await next("a")).toBeNull();
});

test("the list knows the open chat's place, and steps back from it", async () => {
  const { list, previous, file } = annotated();
  const current = { file, id: "c" };
  expect((await list({ search: "late" }, { current })).position).toBe(1);
  expect((await list({ failed: true }, { current })).position).toBeNull();
  expect([await previous("c"), await previous("a")]).toMatchObject([{ index: 1 }, { index: 2 }]);
});

test("a log of the benchmark opens as a run, and its report follows an overrule", async () => {
  const logged = { conv_id: "c", conv_type: "sharded", task_id: "t", score: 0, trace: said("Sum?", "7") };
  const log = chatFolder().write("log.jsonl", [logged]);
  const { list, edit } = windowOn(log);
  const [{ ref }] = (await list()).rows;
  expect(ref).toEqual({ folder: log, task: "t", view: "sharded", sample: 0 });
  await edit(ref, { type: "overrule", message: 1, score: 1 });
  expect((await (await openRun(log)).report()).views.sharded.score).toBe(100);
});

test("undo takes back each edit in turn, in the order of the keys", async () => {
  const { edit, undo, annotations } = annotated();
  const [{ id }] = await edit("a", { type: "add", label: "bloat", note: "first" });
  await Promise.all([edit("a", { type: "change", id, note: "second" }), edit("a", { type: "remove", id })]);
  for (const expected of [[{ note: "second" }], [{ note: "first", label: "bloat" }], []]) {
    expect(await undo()).toMatchObject({ id: "a" });
    expect(await annotations("a")).toMatchObject(expected);
  }
  expect(await undo()).toBeNull();
});

test("a suggestion stays one until it is accepted, and a dismissed one never returns", async () => {
  const { edit } = annotated();
  const suggestions = ["bloat", "wrong assumption"].map((label) => ({
    label,
    message: 1,
    reason: "Measured.",
  }));
  const suggest = () => edit("a", { type: "suggest", suggestions });
  await suggest();
  const [bloat, wrong, ...rest] = await suggest();
  expect([bloat.suggested, wrong.suggested, rest]).toEqual([true, true, []]);
  await edit("a", { type: "accept", id: bloat.id });
  await edit("a", { type: "remove", id: wrong.id });
  expect(await suggest()).toMatchObject([{ label: "bloat", suggested: false }]);
});

test.each([
  [{ type: "add", label: " " }, /needs a label or a note/],
  [{ type: "add", label: "x", message: 2 }, /no such message/],
  [{ type: "add", label: "x", message: 1, span: { start: 3, end: 99 } }, /not in the message/],
  [{ type: "add", label: "x".repeat(101) }, /limited to 100/],
  [{ type: "accept", id: "gone" }, /has been removed/],
  [{ type: "overrule", message: 0, score: 1 }, /Only a reply/],
  [{ type: "overrule", message: 1, score: 100 }, /from 0 to 1/],
])("%j is refused", (bad, message) => expect(annotated().edit("a", bad)).rejects.toThrow(message));

describe("when the chat changes", () => {
  test("annotations survive a re-import, and an overrule stays with its reply", async () => {
    const { edit, take, annotations, ids } = annotated();
    await edit("a", { type: "add", label: "bloat", ...sofa });
    await edit("a", { type: "overrule", message: 1, score: 1 });
    expect(await ids({ failed: true })).toBe("");
    await take([{ id: "a", score: 0, messages: said("Furniture.", REPLY, "A chair!", "A sofa.") }]);
    expect(await annotations("a")).toMatchObject([
      { message: 1, score: 1 },
      { ...sofa, quote: "sofa" },
    ]);
    expect(await ids({ failed: true })).toBe("a");
  });

  test.each([
    ["moves", said("Hi.", "Hello.", "Furniture.", REPLY), { message: 3, span: sofa.span }, 3],
    [
      "gains a sentence",
      said("Furniture.", `Good. ${REPLY}`),
      { message: 1, span: { start: 30, end: 34 } },
      undefined,
    ],
    [
      "is reworded",
      said("Furniture.", "Then I will order a red desk, not a sofa."),
      { detached: true },
      undefined,
    ],
    ["is there twice", said("Hi.", "Hello.", "Go.", REPLY, "Go.", REPLY), { detached: true }, undefined],
  ])("a reply that %s", async (_, messages, span, turn) => {
    const { edit, write, annotations } = annotated();
    await edit("a", { type: "add", label: "span", ...sofa });
    await edit("a", { type: "add", label: "turn", message: 1 });
    write("some.chats.jsonl", [{ id: "a", messages }]);
    const found = Object.fromEntries((await annotations("a")).map((one) => [one.label, one]));
    expect(found.span).toMatchObject({ ...span, quote: "sofa" });
    expect([found.turn.message, found.turn.detached]).toEqual([turn, turn === undefined]);
  });
});

describe("the file", () => {
  test("two windows lose nothing, and one does not undo the other's work", async () => {
    const mine = annotated();
    vi.resetModules();
    const theirs = windowOn(
      mine.file,
      (await import("../../server/lsp/handlers/chats")).chatHandlers(() => {}),
    );
    const add = (window, note: string) => window.edit("b", { type: "add", note });
    await Promise.all(["1", "2", "3"].flatMap((note) => [add(mine, note), add(theirs, note)]));
    expect([await mine.annotations("b"), await theirs.annotations("b")]).toMatchObject([
      { length: 6 },
      { length: 6 },
    ]);

    const [{ id }] = await mine.edit("a", { type: "add", label: "bloat" });
    await theirs.edit("a", { type: "change", id, note: "Agreed." });
    await expect(mine.undo()).rejects.toThrow(/another window/);
    expect(await mine.annotations("a")).toMatchObject([{ label: "bloat", note: "Agreed." }]);
  });

  test("two branches' lines mean the same in any order, with repeats and conflict markers", async () => {
    const { edit, annotations, annotationsFile, list } = annotated();
    const [{ id }] = await edit("a", { type: "add", label: "bloat" });
    const common = readFileSync(annotationsFile, "utf8");
    const lines = ["<<<<<<< HEAD", "=======", ">>>>>>> theirs"];
    for (const note of ["ours", "theirs"]) {
      writeFileSync(annotationsFile, common);
      await edit("a", { type: "change", id, note });
      await edit("a", { type: "add", note, message: 1 });
      await edit("a", { type: "suggest", suggestions: [{ label: "rude", reason: note }] });
      lines.push(...readFileSync(annotationsFile, "utf8").split("\n"));
    }
    const meanings = new Set();
    let length = 0;
    for (const order of fc.sample(fc.shuffledSubarray(lines, { minLength: lines.length }), {
      seed: 5,
      numRuns: 20,
    })) {
      writeFileSync(annotationsFile, order.join("\r\n") + " ".repeat(++length));
      meanings.add(JSON.stringify(await annotations("a")));
    }
    expect([meanings.size, (await annotations("a")).length, (await list()).skipped]).toEqual([1, 4, []]);
  });

  test.skipIf(process.platform === "win32")("is not written if it is a link to another file", async () => {
    const { write, folder } = chatFolder();
    const other = write("other", "Mine");
    symlinkSync(other, join(folder, "a.annotations.jsonl"));
    const { edit } = windowOn(write("a.chats.jsonl", [{ id: "a", messages: said("a", "b") }]));
    await expect(edit("a", { type: "add", label: "bloat" })).rejects.toThrow("is a link");
    expect(readFileSync(other, "utf8")).toBe("Mine");
  });

  test("a torn line costs only itself, and a newer format is refused", async () => {
    const { edit, list, annotationsFile } = annotated();
    await edit("a", { type: "add", label: "one" });
    appendFileSync(annotationsFile, '{"format":1,"id":');
    await edit("a", { type: "add", label: "two" });
    appendFileSync(annotationsFile, "\n");
    expect(await list()).toMatchObject({
      rows: { 0: { labels: ["one", "two"] } },
      skipped: [{ where: `${annotationsFile}, line 2` }],
    });
    appendFileSync(annotationsFile, '{"format":2}\n');
    await expect(edit("a", { type: "add", label: "three" })).rejects.toThrow(
      /line 5 was written by a newer Unlost/,
    );
  });
});

test("an export has the chats' text only if asked, and no cell is a formula", async () => {
  const { edit, save, folder, file, write } = annotated();
  await edit("a", { type: "add", label: "bloat", note: '=SUM(A1), "so"\nsay', ...sofa });
  await edit("a", { type: "suggest", suggestions: [{ label: "rude", reason: "It said sofa." }] });
  await edit("c", { type: "add", label: "orphan" });
  write("some.chats.jsonl", linesOf(file).slice(0, 2));
  const out = join(folder, "new", "out");
  for (const format of ["jsonl", "csv"]) {
    expect(await save(out, format, false)).toEqual({ annotations: 3 });
    expect(readFileSync(out, "utf8")).not.toMatch(/sofa|Secret|Furniture/);
  }
  expect(parse(readFileSync(out), { bom: true, columns: true })).toMatchObject([
    { label: "rude", suggested: "true" },
    { chat: "a", role: "assistant", start: "24", note: `'=SUM(A1), "so"\nsay` },
    { chat: "c", detached: "true" },
  ]);
  await save(out, "jsonl", true);
  expect(linesOf(out)[1]).toMatchObject({ title: "Secret plans", quote: "sofa", text: REPLY });
  await expect(save(file, "jsonl", true)).rejects.toThrow(/Choose another name/);
});

describe("a run", () => {
  /** The model is right unless it has replied before. The full view repeats the cleaned one. */
  async function played() {
    const folder = scratch();
    const tasks = ["a", "b"].map((id) => ({
      id,
      system: "Add.",
      shards: [`Task ${id}.`, "2 + 5."],
      expect: { number: 7 },
    }));
    const model = {
      info: { digest: null, server: "scripted", context: null },
      concurrency: 1,
      close() {},
      generate: async ({ messages }) => ({
        text: messages.length > 2 ? "2" : "7",
        cut: false,
        promptTokens: 1,
        replyTokens: 1,
      }),
    };
    const setup = { source: "sums", tasks, settings: settingsSchema.parse({ samples: 1, temperature: 0.5 }) };
    await runWith({ model, helper: model }, setup, folder, {}, { signal: new AbortController().signal });
    const scores = async () => {
      const { views } = await (await openRun(folder)).report();
      return [views.full.score, views.sharded.score, views.cleaned.score];
    };
    return { ...windowOn(folder), scores, ref: (view: string) => ({ folder, task: "a", view, sample: 0 }) };
  }

  test("lists and opens like a chats file", async () => {
    const { ids, read, ref } = await played();
    expect(await ids({ failed: true })).toBe("sharded/0/a sharded/0/b");
    expect(await ids({ search: '"task b"', source: "cleaned" })).toBe("cleaned/0/b");
    const { chat, run } = await read(ref("sharded"));
    expect(turnsOf(chat)).toEqual([
      "system: Add.",
      "user: Task a.",
      "assistant: 7",
      "user: 2 + 5.",
      "assistant: 2",
    ]);
    expect(chat).toMatchObject({
      score: 0,
      expect: { number: 7 },
      messages: { 4: { grade: { answer: "2" } } },
    });
    expect(run).toMatchObject({ task: { id: "a" }, settings: { temperature: 0.5 } });
  });

  test("its report follows an overruled grade, and its undoing", async () => {
    const { edit, undo, ids, ref, scores } = await played();
    await edit(ref("sharded"), { type: "overrule", message: 2, score: 0 });
    expect(await scores()).toEqual([100, 0, 100]);
    await edit(ref("sharded"), { type: "overrule", message: 4, score: 1 });
    await edit(ref("cleaned"), { type: "overrule", message: 2, score: 0 });
    expect(await scores()).toEqual([50, 50, 50]);
    expect(await ids({ failed: true })).toBe("full/0/a cleaned/0/a sharded/0/b");
    await undo();
    expect(await scores()).toEqual([100, 50, 100]);
    expect(await ids({ failed: true })).toBe("sharded/0/b");
  });
});
