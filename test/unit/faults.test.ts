// Files as a crash or a stranger's workspace leaves them. docs/faults.md has the counts.
import {
  appendFileSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { editAnnotations } from "../../server/annotations/edit";
import { asLines } from "../../server/jsonl";
import { makeDataFolder } from "../../server/paths";
import { RunFolder } from "../../server/runs/folder";
import { Checkpoints } from "../../server/training/checkpoints";
import { requestStop, stoppably } from "../../server/training/stoppable";
import { ledgerOf, randomFor } from "../support/faults";
import { linesOf, scratch } from "../support/scratch";
import { hasReplied, played, RIGHT, sums, WRONG } from "../support/scripted-runs";

const play = (folder?: string) =>
  played((request) => (hasReplied(request) ? WRONG : `${RIGHT} ¡Olé!`), {
    tasks: sums(3),
    views: ["full", "sharded", "cleaned", "recap"],
    folder,
  });

describe("a torn last line", () => {
  test("of results, at 30 places, costs only itself", async () => {
    const random = randomFor("torn results");
    const { path, resultsPath } = await play();
    const whole = readFileSync(resultsPath);
    const { views } = await (await RunFolder.open(path)).report();
    for (let tear = 0; tear < 30; tear++) {
      // After a power cut, a file may end in zeros.
      const zeros = Buffer.alloc(random.pick([0, 100]));
      writeFileSync(
        resultsPath,
        Buffer.concat([whole.subarray(0, random.integer(1, whole.length - 1)), zeros]),
      );
      const ledger = ledgerOf(path);
      expect((await (await RunFolder.open(path)).report()).done).toBe(ledger.audit());
      const resumed = await (await play(path)).report();
      expect([ledger.audit(), linesOf(resultsPath).length]).toEqual([12, 12]);
      for (const [view, { score, n }] of Object.entries(views))
        expect(resumed.views[view]).toMatchObject({ score, n });
    }
  });

  test("of annotations, at 30 places, costs only itself", async () => {
    const random = randomFor("torn annotations");
    const folder = scratch();
    const [file, path] = ["chats", "annotations"].map((kind) => join(folder, `a.${kind}.jsonl`));
    writeFileSync(file, asLines([{ id: "a", messages: [{ role: "user", content: "Hi" }] }]));
    const add = async (note: string) =>
      (await editAnnotations({ file, id: "a" }, { type: "add", note })).map(({ note }) => note);
    await add("before");
    const kept = readFileSync(path).length;
    await add('torn: "é" {[');
    const whole = readFileSync(path);
    for (let tear = 0; tear < 30; tear++) {
      writeFileSync(path, whole.subarray(0, random.integer(kept + 1, whole.length - 2)));
      await add("after");
      // Read afresh, as by another window.
      appendFileSync(path, "\n");
      expect((await add("last")).sort()).toEqual(["after", "before", "last"]);
    }
  });

  test("of events sends a job back to a checkpoint whose steps are on record", async () => {
    const root = scratch();
    for (const name of ["step-0", "step-4", "step-8", "step-9.partial"]) mkdirSync(join(root, name));
    expect(await Promise.all([9, 8, 7, 0].map((step) => new Checkpoints(root).latest(step)))).toEqual([
      8, 8, 4, 0,
    ]);
  });
});

test("what a suspended process writes after a takeover replaces no result, and the next resume drops it", async () => {
  const { path, resultsPath } = await play();
  const before = linesOf(resultsPath);
  appendFileSync(resultsPath, asLines([{ ...before[0], error: "The connection was lost." }, before[1]]));
  expect(await (await RunFolder.open(path)).report()).toMatchObject({ done: 12, failed: 0 });
  await play(path);
  expect(linesOf(resultsPath)).toEqual(before);
});

describe.skipIf(process.platform === "win32")("a link in a cloned workspace", () => {
  function linked(path: string, kind: "file" | "folder" | "nothing") {
    const outside = scratch();
    writeFileSync(join(outside, "file"), "mine");
    rmSync(path, { force: true });
    mkdirSync(dirname(path), { recursive: true });
    symlinkSync(kind === "folder" ? outside : join(outside, kind), path);
    return () =>
      expect([readdirSync(outside), readFileSync(join(outside, "file"), "utf8")]).toEqual([["file"], "mine"]);
  }

  test.each([
    ["results.jsonl", "file"],
    ["results.jsonl", "nothing"],
    ["databases", "folder"],
  ] as const)("stops a run: %s to a %s", async (name, kind) => {
    const { path } = await play();
    const expectUntouched = linked(join(path, name), kind);
    await expect(play(path)).rejects.toThrow(`${join(path, name)} is a link`);
    expectUntouched();
  });

  test.each([
    ["events.jsonl", "file"],
    ["log.txt", "file"],
    ["checkpoints", "folder"],
    ["checkpoints/step-3.partial/adapter_config.json", "file"],
    ["evaluations/before", "folder"],
    ["jobs/seed0-0-baseline", "folder"],
  ] as const)("stops a job or an ablation: %s to a %s", async (name, kind) => {
    const folder = scratch();
    linked(join(folder, name), kind);
    const working = stoppably(folder, new AbortController().signal, () => expect.unreachable());
    await expect(working).rejects.toThrow(`${join(folder, name)} is a link`);
    expect(readdirSync(folder)).not.toContain("writer.lock");
  });

  test("is not followed to ask for a stop, or to hide a folder from git", async () => {
    const folder = join(scratch(), ".unlost");
    const checks = [linked(join(folder, "stop"), "file"), linked(join(folder, ".gitignore"), "nothing")];
    await expect(requestStop(folder)).rejects.toThrow("is a link");
    await makeDataFolder(folder);
    for (const expectUntouched of checks) expectUntouched();
  });
});
