// Grades a second for each kind of check, and the longest that the main thread, which also drives generation, waits.
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { monitorEventLoopDelay } from "node:perf_hooks";
import { setTimeout as sleep } from "node:timers/promises";
import type { Backend } from "../../server/backends/backend";
import { locateDatabases } from "../../server/grading/databases";
import type { Expect } from "../../server/grading/expect";
import { settingsSchema } from "../../server/runs/format";
import { runWith } from "../../server/runs/run";
import { benchmarkTasks, fence, gradeOf, writeDatabase } from "../support/grading";
import { hasSharedData } from "../support/shared-data";
import { timed } from "./timing";

type Case = [Expect, string];

async function measure(check: string, count: number, cases: Case[], { atOnce = 1 } = {}) {
  // The first grades start threads and, once for each installation, make Python's snapshot.
  const warmUp = Array.from({ length: availableParallelism() }, () => gradeOf(...cases[0]));
  const [start] = await timed(() => Promise.all(warmUp));
  const delay = monitorEventLoopDelay({ resolution: 1 });
  delay.enable();
  let [next, passed] = [0, 0];
  const work = async () => {
    while (next < count) {
      const { score } = await gradeOf(...cases[next++ % cases.length]);
      passed += score;
    }
  };
  const [seconds] = await timed(() => Promise.all(Array.from({ length: atOnce }, work)));
  delay.disable();
  const wait = atOnce > 1 ? delay.max / 1e6 : (1000 * seconds) / count;
  return {
    check,
    start,
    grades: count,
    passed,
    "a second": +(count / seconds).toFixed(1),
    "main thread waits (ms)": +wait.toFixed(2),
  };
}

const working = (boxes: number) =>
  `Let's work it out.\n\n1. She has ${boxes} boxes of 12 eggs: ${boxes} * 12 = ${boxes * 12} eggs.\n` +
  `2. She drops 5 of them, which leaves ${boxes * 12} - 5 = ${boxes * 12 - 5}.\n` +
  `3. Each sells for $2, so she earns ${boxes * 12 - 5} * 2 = $${boxes * 24 - 10}.\n\n` +
  `So she earns $${boxes * 24 - 10} from the ${boxes} boxes. Let me know if step 2 is unclear!`;

const primes = `def primes(limit):
    return [n for n in range(2, limit) if all(n % d for d in range(2, int(n ** 0.5) + 1))]`;

/** Seconds until a model that takes 50 ms for each reply has written the last of a run's 16. */
async function generationTime(folder: string, expect: Expect) {
  let finished = 0;
  const model: Backend = {
    info: { digest: null, server: "stand-in", context: null },
    concurrency: 2,
    close: () => undefined,
    async generate() {
      await sleep(50);
      finished = performance.now();
      return { text: fence("python", primes), cut: false, promptTokens: 1, replyTokens: 1 };
    },
  };
  const tasks = Array.from({ length: 16 }, (_, id) => ({ id: String(id), shards: ["Go."], expect }));
  const setup = {
    source: "some.tasks.jsonl",
    tasks,
    settings: settingsSchema.parse({ views: ["full"], samples: 1 }),
  };
  const started = performance.now();
  await runWith({ model, helper: model }, setup, folder, {}, { signal: new AbortController().signal });
  const seconds = (until: number) => Math.round(until - started) / 1000;
  return {
    check: Object.keys(expect)[0],
    "all generated": seconds(finished),
    "all graded": seconds(performance.now()),
  };
}

export default async function grading(folder: string) {
  const many = (make: (n: number) => Case) => Array.from({ length: 100 }, (_, n) => make(n + 1));
  await writeDatabase(
    join(folder, "shop.sqlite"),
    `CREATE TABLE sales AS WITH RECURSIVE n(id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM n LIMIT 2000)
     SELECT id, id % 20 AS shop, id * 7 % 300 AS price FROM n`,
  );
  const totals = (n: number) => `SELECT shop, sum(price) FROM sales WHERE price > ${n} GROUP BY shop`;
  const queries = many((n) => [
    { sql: { database: "shop.sqlite", query: totals(n) } },
    fence("sql", `${totals(n)} ORDER BY 2`),
  ]);
  await locateDatabases(
    queries.map(([expect]) => ({ expect })),
    join(folder, "some.tasks.jsonl"),
  );
  const spider = hasSharedData ? await benchmarkTasks("database") : [];
  const tests = [
    { args: [3], returns: [2] },
    { args: [12], returns: [2, 3, 5, 7, 11] },
  ];

  console.table([
    await generationTime(join(folder, "quick"), { contains: "primes" }),
    await generationTime(join(folder, "slow"), { python: { function: "primes", tests } }),
  ]);
  return [
    await measure(
      "number",
      50_000,
      many((n) => [{ number: n * 24 - 10 }, working(n)]),
    ),
    await measure(
      "json",
      50_000,
      many((n) => [
        { json: { item: "chair", count: n } },
        `Here it is:\n${fence("json", `{"item": "Chair", "count": ${n}}`)}`,
      ]),
    ),
    await measure(
      "calls",
      5000,
      many((n) => [
        { calls: [{ area: { side: [n] } }, { area: { side: [0] } }] },
        `[area(side=0), area(side=${n})]`,
      ]),
    ),
    await measure("sql, 2,000 rows", 2000, queries, { atOnce: 16 }),
    ...(hasSharedData
      ? [
          await measure(
            "sql, Spider",
            1070,
            spider.map(({ expect }) => [expect, expect.sql.query]),
            { atOnce: 16 },
          ),
        ]
      : []),
    await measure("python", 40, [[{ python: { function: "primes", tests } }, fence("python", primes)]], {
      atOnce: 16,
    }),
  ];
}
