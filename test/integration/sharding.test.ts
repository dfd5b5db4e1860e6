// The three commands in a row, against a server that repeats the last message.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { unlost } from "../support/cli";
import { mockOllama } from "../support/mock-models";
import { stream } from "../support/mock-server";
import { linesOf, scratch } from "../support/scratch";

test("questions become tasks, which are verified and sharded gradually", async () => {
  const folder = scratch();
  const [questions, tasks] = [join(folder, "q.csv"), join(folder, "q.tasks.jsonl")];
  writeFileSync(questions, "Ask,Colour\nIt is green. It is big. What is it like?,green\nHow odd?,#REF!\n");
  expect(await unlost(["shard", questions])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("--question"),
  });
  expect(await unlost(["shard", questions, "--question", "Ask", "--answer", "Colour"])).toMatchObject({
    status: 1,
    json: { tasks: 1, byModel: 0, skipped: [{ where: `${questions}:3` }] },
  });
  expect(linesOf(tasks)).toMatchObject([{ expect: { contains: "green" }, made: { by: "sentences" } }]);

  const mock = await mockOllama.start((response, request) => {
    const { content } = (request.body.messages as { content: string }[]).at(-1) ?? { content: "" };
    stream([mockOllama.piece(content), mockOllama.end("stop", 500)])(response, request);
  });
  const play = (command: string) =>
    unlost([command, tasks, "--model", "ollama:tiny", "--url", mock.url, "--out", join(folder, command)]);
  expect(await play("verify")).toMatchObject({ status: 0, json: { counts: { passed: 1 } } });
  const curve = { status: 0, json: { points: [{ score: 100 }, { score: 100 }, { turns: 3, score: 0 }] } };
  expect(await play("gradual")).toMatchObject(curve);

  const asked = mock.chats().length;
  expect(await play("gradual")).toMatchObject(curve);
  expect(mock.chats()).toHaveLength(asked);
});
