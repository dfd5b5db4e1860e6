// A workspace from a stranger. Whatever it points at is a file or a mock of this test's own.
import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { parse } from "csv-parse/sync";
import { describe, expect, onTestFinished, test } from "vitest";
import { parseModel } from "../../server/backends/connect";
import { downloadModel } from "../../server/backends/embedded/download";
import { assertNotShared, workspace } from "../../server/confine";
import { asCsv } from "../../server/csv";
import { asLines } from "../../server/jsonl";
import { chatHandlers } from "../../server/lsp/handlers/chats";
import { chatsFolder } from "../../server/paths";
import { describeProblem } from "../../server/runs/experiment";
import { RunFolder } from "../../server/runs/folder";
import { settingsSchema } from "../../server/runs/format";
import { resumeRun, startRun } from "../../server/runs/run";
import { readTaskFile } from "../../server/tasks/read";
import { exportJob } from "../../server/training/export/job";
import { JobFolder } from "../../server/training/folder";
import { importChats } from "../../server/transcripts/import";
import { said } from "../support/chats";
import { released, rewrite } from "../support/fixtures";
import { ask, mockOllama, mockOpenAi } from "../support/mock-models";
import { answer, startMock, stream } from "../support/mock-server";
import { scratch, taskFile } from "../support/scratch";
import { played, RIGHT, sums } from "../support/scripted-runs";
import { startScriptedOllama } from "../support/scripted-server";

const hooks = { signal: new AbortController().signal };

function privateFile(): string {
  const path = join(scratch(), "private");
  writeFileSync(path, asLines([{ messages: said("My secret", "Noted") }]));
  return path;
}

function linkOut(path: string): void {
  rmSync(path, { force: true });
  symlinkSync(privateFile(), path);
}

describe.skipIf(process.platform === "win32")("a link that leads out of the workspace is not read as", () => {
  test.each(["run.json", "snapshot.jsonl", "results.jsonl", "annotations.jsonl"])(
    "a run's %s",
    async (name) => {
      const run = released("run");
      linkOut(join(run, name));
      await expect(RunFolder.open(run).then((opened) => opened.report())).rejects.toThrow(/link/);
    },
  );

  test("an adapter to export", async () => {
    const job = await JobFolder.open(join(released("ablation"), "jobs/seed0-0-baseline"));
    linkOut(join(job.adapter, "adapter_model.safetensors"));
    const request = { to: { adapter: join(scratch(), "out") }, access: {} };
    await expect(exportJob(job, request, hooks)).rejects.toThrow(/links to outside/);
  });

  test.each(["chat_template.jinja", "additional_chat_templates/default.jinja"])(
    "the %s of a model in the workspace, though its weights are",
    async (name) => {
      const [model, { folders }] = [scratch(), workspace];
      onTestFinished(() => void (workspace.folders = folders));
      mkdirSync(join(model, "additional_chat_templates"));
      writeFileSync(join(model, "config.json"), "{}");
      for (const linked of ["model.safetensors", name]) linkOut(join(model, linked));
      expect(await downloadModel(model)).toMatchObject({ complete: true });
      workspace.folders = [model];
      await expect(downloadModel(model)).rejects.toThrow(`${name} links to outside`);
      rmSync(join(model, name));
      expect(await downloadModel(model)).toMatchObject({ complete: true });
    },
  );

  test("a chat in a folder that is imported, though a link inside the folder is", async () => {
    const folder = released("chats");
    mkdirSync(join(folder, "links"));
    linkOut(join(folder, "links/out"));
    symlinkSync(join(folder, "shop.chats.jsonl"), join(folder, "links/in"));
    const { chats, skipped } = await importChats([folder], join(scratch(), "a.chats.jsonl"));
    expect([chats, skipped]).toMatchObject([
      1,
      [{ where: join(folder, "links/out"), reason: /links to outside/ }],
    ]);
  });

  test("one of the workspace's chats files", async () => {
    const folder = scratch();
    const chats = released("chats", chatsFolder(folder));
    linkOut(join(chats, "out.chats.jsonl"));
    expect(await chatHandlers(() => {})["chats/files"]({ workspace: folder }, hooks.signal)).toEqual([
      join(chats, "shop.chats.jsonl"),
    ]);
  });
});

test("a run's source cannot widen where its databases are looked for", async () => {
  const [secret, folder, server] = [privateFile(), scratch(), await startScriptedOllama()];
  const tasks = sums(1, { expect: { sql: { database: "private", query: "SELECT 1" } } });
  const { path } = await played(() => RIGHT, { tasks, model: "ollama:steady", digest: "steady" });
  rewrite(join(path, "run.json"), '"sums.tasks.jsonl"', JSON.stringify(relative(folder, secret)));
  await resumeRun(path, { access: { url: server.url }, workspace: folder }, hooks);
  expect(readFileSync(join(path, "results.jsonl"), "utf8")).toContain("is missing");
  expect(existsSync(join(path, "databases"))).toBe(false);
});

test("a run cannot choose the server that gets the key", async () => {
  const [own, other] = [
    await mockOpenAi.start(stream([mockOpenAi.piece(RIGHT), mockOpenAi.end()])),
    await startMock({}),
  ];
  const access = { url: own.url, apiKey: "a-long-key" };
  const path = scratch();
  const settings = settingsSchema.parse({ model: "openai:tiny", views: ["full"], samples: 1 });
  await startRun({ source: "a", tasks: sums(1), settings }, path, { access }, hooks);
  const address = JSON.stringify({ url: other.url, helperUrl: other.url, access: { url: other.url } }).slice(
    1,
    -1,
  );
  rewrite(join(path, "run.json"), /"(settings|model)": \{/g, `$& ${address},`);
  rmSync(join(path, "results.jsonl"));
  await resumeRun(path, { access }, hooks);
  expect(own.chats().map(({ headers }) => headers.authorization)).toEqual(Array(2).fill("Bearer a-long-key"));
  expect(other.requests).toEqual([]);
});

test("a model on a network path is refused by its name, unless the workspace is there", () => {
  const share = String.raw`\\host.invalid\share`;
  expect(() => parseModel(`hf:${share}\\model`)).toThrow(/network path/);
  const { folders } = workspace;
  onTestFinished(() => void (workspace.folders = folders));
  workspace.folders = [`${share}\\mine`];
  expect(() => assertNotShared(`${share}\\mine\\adapter`)).not.toThrow();
  expect(() => assertNotShared(`${share}\\mine\\..\\other`)).toThrow(/network path/);
});

describe.each([mockOllama, mockOpenAi])("an error of $name hides", (server) => {
  const key = 'sk/Secret+"key"=';
  const inUrl = encodeURIComponent(key);
  const echo = { error: `Bad: ${key}, Bearer%20${inUrl}, ${JSON.stringify(key)}` };

  test.each([
    // Ollama is sent no key but one in its address.
    ...(server === mockOpenAi ? [["a key", (url) => ({ url, apiKey: key })] as const] : []),
    ["a password", (url) => ({ url: url.replace("//", `//me:${inUrl}@`) })],
    ["a key in place of a user", (url) => ({ url: url.replace("//", `//${inUrl}@`) })],
    ["a key in the query", (url) => ({ url: `${url}?key=${inUrl}` })],
  ])("%s, however it is spelt", async (_, accessTo) => {
    const backend = await server.connect("tiny", accessTo((await server.start(answer(echo, 400))).url));
    onTestFinished(() => backend.close());
    const { message } = await backend.generate(ask("Hi")).catch((error) => error);
    expect(message).toContain('Bad: ***, Bearer%20***, "***"');
    expect(message + JSON.stringify(backend.info)).not.toContain("Secret");
  });
});

test("a task's text sends no control code to a terminal", async () => {
  const { problems } = await readTaskFile(taskFile([{ shards: ["a"], system: { file: "\x1b[2Jgone" } }]));
  expect(describeProblem("a", problems[0])).toContain(" [2Jgone");
});

test("no CSV cell is a formula, and numbers stay numbers", async () => {
  const texts = ["=1+1", "+1", "-1", "@A1", "\t=1", "\r=1", "＝1"];
  expect(parse(await asCsv([[...texts, 'a","=1', -1]]), { bom: true })).toEqual([
    [...texts.map((text) => `'${text}`), 'a","=1', "-1"],
  ]);
});
