// What the worker does for the Test Explorer and the lenses, and for a file of questions.
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { asLines } from "../../server/jsonl";
import { settingsSchema } from "../../server/runs/format";
import { runWith } from "../../server/runs/run";
import { shardFile } from "../../server/sharding/bulk";
import { readQuestions } from "../../server/sharding/questions";
import { Standings } from "../../server/sharding/standings";
import { TestFollower } from "../../server/sharding/test-outcomes";
import { readTaskFile } from "../../server/tasks/read";
import { timed } from "./timing";

const TASKS = 10_000;
const hooks = { signal: new AbortController().signal };
const model = {
  info: { digest: "1", server: "scripted", context: null },
  concurrency: 16,
  generate: async () => ({ text: "It is 7.", cut: false, promptTokens: 1, replyTokens: 1 }),
  close() {},
};

export default async function standings(folder: string) {
  const [questions, out, runs] = ["q.jsonl", "q.tasks.jsonl", "runs"].map((name) => join(folder, name));
  const row = (_: unknown, n: number) => ({ question: `Ann has ${n} cats. How many are there?`, answer: n });
  await writeFile(questions, asLines(Array.from({ length: TASKS }, row)));
  const [splitting] = await timed(async () =>
    shardFile(await readQuestions(questions), out, undefined, hooks),
  );

  const { entries } = await readTaskFile(out);
  const settings = settingsSchema.parse({ samples: 1, views: ["sharded", "cleaned"] });
  const setup = { source: "q.tasks.jsonl", tasks: entries.map(({ task }) => task), settings };
  await runWith({ model, helper: model }, setup, join(runs, "run"), {}, hooks);
  const [results] = await timed(async () => new TestFollower(join(runs, "run")).news("sharded"));
  const known = new Standings();
  const [first, { tasks }] = await timed(() => known.of(setup.source, entries, runs));
  const [again] = await timed(() => known.of(setup.source, entries, runs));
  return [
    {
      tasks: tasks.length,
      "split by sentence": splitting,
      "test results": results,
      "scores, first": first,
      "after an edit": again,
    },
  ];
}
