// The published records through the built command and the real graders. The model is a stand-in.
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { benchmarkKinds } from "../../server/tasks/benchmark";
import { unlost } from "../support/cli";
import { mockOllama } from "../support/mock-models";
import { stream } from "../support/mock-server";
import { scratch } from "../support/scratch";
import { hasSharedData, sharedData } from "../support/shared-data";

const recordsOf = (kind: string) => JSON.parse(readFileSync(sharedData("lic", `${kind}.json`), "utf8"));

/** As the helper it tells the first fact on offer, and takes every reply for an attempt. */
const saying = (reply: string) =>
  mockOllama.start((response, request) => {
    const id = request.body.format?.properties.shard_id;
    const filled = {
      shard_id: id?.enum?.[0] ?? id?.const,
      response: "More.",
      kind: "answer_attempt",
      answer: "",
    };
    stream([mockOllama.piece(request.body.format ? JSON.stringify(filled) : reply), mockOllama.end()])(
      response,
      request,
    );
  });

const run = (tasks: string, out: string, url: string, ...more: string[]) =>
  unlost(["run", tasks, "--out", out, "--model", "ollama:tiny", "--url", url, "--samples", 1, ...more], {
    UNLOST_DATABASES: "",
  });

describe.skipIf(!hasSharedData)("the benchmark", () => {
  test("runs every kind of one file under its own protocol", async () => {
    const folder = scratch();
    const tasks = join(folder, "all.json");
    writeFileSync(tasks, JSON.stringify(benchmarkKinds.flatMap((kind) => recordsOf(kind).slice(0, 2))));
    const { status, json } = await run(
      tasks,
      join(folder, "run"),
      (await saying("I do not know.")).url,
      "--protocol",
      "lic",
      "--tags",
      benchmarkKinds.join(),
      "--limit",
      "1",
      "--databases",
      sharedData("lic", "spider", "databases"),
    );
    expect([status, json.errors]).toEqual([0, []]);
    expect(json.kinds.map(({ name, tasks }) => [name, tasks])).toEqual([
      ...benchmarkKinds.map((kind) => [kind, 1]),
      ["mean", 7],
    ]);
  });

  test("spends no call on a missing database, plays it once supplied, and keeps it for grading again", async () => {
    const folder = scratch();
    const [tasks, out] = [join(folder, "database.json"), join(folder, "run")];
    copyFileSync(sharedData("lic", "database.json"), tasks);
    const server = await saying(recordsOf("database")[0].reference_sql);
    const lacking = await run(tasks, out, server.url, "--limit", "1");
    expect(lacking).toMatchObject({
      status: 1,
      json: { errors: [{ count: 3, message: expect.stringContaining("Spider") }] },
    });
    expect(server.chats()).toEqual([]);

    const supplied = await run(
      tasks,
      out,
      server.url,
      "--limit",
      "1",
      "--databases",
      sharedData("lic", "spider", "databases"),
    );
    expect(supplied).toMatchObject({ status: 0, json: { views: { sharded: { score: 100 } } } });
    server.stop();
    const again = await unlost(["regrade", out, "--out", join(folder, "again")]);
    expect(again).toMatchObject({ status: 0, json: { changed: 0, views: { sharded: { score: 100 } } } });
  });
});
