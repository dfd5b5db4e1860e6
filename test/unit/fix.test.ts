import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { transformSync } from "esbuild";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import which from "which";
import { FixFolder } from "../../server/comparison/fix/folder";
import { planOf, setUpFix } from "../../server/comparison/fix/plan";
import { searchWith } from "../../server/comparison/fix/play";
import { builtInRemedies } from "../../server/comparison/fix/remedies";
import { reportOnFix } from "../../server/comparison/fix/report";
import { divide, stagesOf } from "../../server/comparison/fix/search";
import { snippetsFor } from "../../server/comparison/fix/snippets";
import { fingerprint } from "../../server/random";
import { scratch, taskFile } from "../support/scratch";
import {
  hasReplied,
  played,
  type Respond,
  RIGHT,
  scripted,
  sums,
  taskNumber,
  WRONG,
} from "../support/scripted-runs";
import { simulateSearches } from "../support/simulated-choices";

const isTold = (text: string, { messages }) => messages.some(({ content }) => content.includes(text));
/** Right only when told not to guess. */
const obedient: Respond = (request) => (isTold("Never invent", request) ? RIGHT : WRONG);

function searching({
  tasks = sums(60),
  path = join(scratch(), "fix"),
  remedies = ["cleaned", "be-brief", "ask-dont-guess"],
  ...settings
} = {}) {
  const request = { experiment: { tasks: taskFile(tasks), settings: { samples: 1, ...settings } }, remedies };
  const setUp = () => setUpFix(request, () => path);
  const report = async () => reportOnFix(await FixFolder.open(path));
  const run = async (respond: Respond, { signal = new AbortController().signal, digest = "1" } = {}) => {
    const { players, requests } = scripted(respond, digest);
    const folder = await setUp();
    await folder.save(signal);
    await searchWith(players, folder, {}, { signal });
    return { requests, ...(await report()) };
  };
  return { path, setUp, run, report };
}

describe("a search for a fix", () => {
  test("drops the losers, and confirms the winner on tasks that it did not choose on", async () => {
    const { path, setUp, run } = searching();
    const { finding, winner, ranking, requests, snippets } = await run(obedient);
    expect(finding).toBe("confirmed");
    expect(winner).toMatchObject({ name: "ask-dont-guess", trial: { tasks: 30, gain: { difference: 100 } } });
    expect(ranking.map(({ dropped }) => dropped)).toEqual([undefined, 1, 1]);
    expect(snippets?.python).toContain("Never invent");
    expect(readdirSync(join(path, "confirmation")).sort()).toEqual(["ask-dont-guess", "baseline"]);
    expect(requests.length).toBeLessThan(planOf(await setUp()).mostCalls);
    const tasksOf = (stage: string) =>
      readFileSync(join(path, stage, "baseline", "snapshot.jsonl"), "utf8")
        .trim()
        .split("\n");
    expect(tasksOf("confirmation").filter((task) => tasksOf("round-1").includes(task))).toEqual([]);
    expect(requests.every(({ messages }) => messages[0].content.startsWith("End with a number."))).toBe(true);
  });

  test("does not confirm a winner that helps only on the tasks that chose it", async () => {
    const { setUp, run } = searching();
    const heldOut = new Set((await setUp()).stages.at(-1)?.tasks.map(({ id }) => id));
    const { finding, verdict } = await run((request) =>
      heldOut.has(`t${taskNumber(request)}`) ? WRONG : obedient(request),
    );
    expect(finding).toBe("not-confirmed");
    expect(verdict).toMatch(/^Not confirmed: ask-dont-guess/);
  });

  test("does not give up on the last remedy because the first round showed no gain", async () => {
    const { setUp, run } = searching({ remedies: ["ask-dont-guess"] });
    const first = new Set((await setUp()).stages[0].tasks.map(({ id }) => id));
    const { finding } = await run((request) =>
      first.has(`t${taskNumber(request)}`) ? RIGHT : obedient(request),
    );
    expect(finding).toBe("confirmed");
  });

  test("says when tasks are too few, and when nothing helps", async () => {
    const few = [
      ...sums(19),
      ...sums(19).map((task) => ({ ...task, id: `${task.id} again` })),
      { id: "x", shards: ["Hi."] },
    ];
    expect(await searching({ tasks: few }).run(obedient)).toMatchObject({
      finding: "too-few-tasks",
      winner: { name: "ask-dont-guess", trial: undefined },
      notes: [
        expect.stringContaining('1 task without an "expect"'),
        expect.stringContaining("19 tasks saying the same"),
      ],
    });
    expect(await searching({ tasks: sums(20) }).run(() => WRONG)).toMatchObject({
      finding: "nothing-helped",
      winner: undefined,
      snippets: undefined,
    });
  });

  test("resumes where it stopped, and refuses other settings or weights", async () => {
    const whole = await searching().run(obedient);
    const { path, run, report } = searching();
    const stop = new AbortController();
    let calls = 0;
    const stopping: Respond = (request) => (++calls === 150 && stop.abort(), obedient(request));
    await expect(run(stopping, stop)).rejects.toThrow("aborted");
    expect(await report()).toMatchObject({
      state: "stopped",
      finding: undefined,
      verdict: expect.stringContaining("yet to be confirmed"),
    });

    await expect(searching({ path, temperature: 0 }).run(obedient)).rejects.toThrow(
      "temperature was 1 and is now 0",
    );
    await expect(searching({ path, remedies: ["recap"] }).run(obedient)).rejects.toThrow(
      "the list of remedies",
    );
    await expect(run(obedient, { digest: "2" })).rejects.toThrow("digest");
    const resumed = await run(obedient);
    expect(resumed.verdict).toBe(whole.verdict);
    expect(resumed.requests.length).toBeLessThan(whole.requests.length - 130);
    expect((await run(obedient)).requests).toEqual([]);
  });

  test("retries the errors of its last stage only, so that a resume cannot choose again", async () => {
    const { run } = searching();
    const failing: Respond = (request) => {
      if (!hasReplied(request) && isTold("Add 5", request)) throw new Error("overloaded");
      return obedient(request);
    };
    expect(await run(failing)).toMatchObject({ failed: 10, winner: { name: "ask-dont-guess" } });
    expect(await run(() => RIGHT)).toMatchObject({ failed: 10, requests: [], finding: "confirmed" });

    const broken = searching();
    const down = () => {
      throw new Error("overloaded");
    };
    expect(await broken.run(down)).toMatchObject({ verdict: "No remedy could be scored.", failed: 40 });
    expect(await broken.run(obedient)).toMatchObject({ failed: 0, finding: "confirmed" });
  });

  test("replaces a search that never reached its model, and refuses a newer format", async () => {
    const { path, setUp, report } = searching({ model: "ollama:typo" });
    await (await setUp()).save(new AbortController().signal);
    expect((await searching({ path }).run(obedient)).finding).toBe("confirmed");
    writeFileSync(join(path, "fix.json"), '{"format":2}');
    await expect(report()).rejects.toThrow("newer Unlost");
  });

  test("puts each different task in one stage, and never two that say the same", () => {
    const numbers = fc.array(fc.nat(150), { minLength: 1, maxLength: 200, size: "max" });
    const property = fc.property(numbers, fc.nat(), (chosen, seed) => {
      const tasks = chosen.map((number, index) => ({
        id: `${index}`,
        shards: [`Task ${number}`, index % 2 ? "Go!" : "go"],
        expect: { number },
      }));
      const staged = stagesOf(divide(tasks, seed))
        .flat()
        .flatMap((stage) => stage.tasks.map((task) => task.expect?.number));
      expect(staged.toSorted()).toEqual([...new Set(chosen)].toSorted());
    });
    fc.assert(property, { seed: 1, numRuns: 40 });
  });
});

describe("in simulation, among eight remedies on 100 tasks × 4 samples, a search", () => {
  test("confirms at most 5% of the time when none helps", async () => {
    expect((await simulateSearches({ remedies: {} }, 300)).confirmed).toBeLessThanOrEqual(0.05);
  });

  test("finds and confirms the one that recovers 30 points, in half the conversations", async () => {
    const { chose, confirmed, played } = await simulateSearches(
      { remedies: { recap: { gain: 30 }, cleaned: { gain: 10 } } },
      100,
    );
    expect(chose("recap")).toBeGreaterThanOrEqual(0.95);
    expect(confirmed).toBeGreaterThanOrEqual(0.95);
    expect(played).toBeLessThan(0.5);
  });

  test("prefers the cheaper of two that help alike", async () => {
    const { chose } = await simulateSearches(
      { remedies: { recap: { gain: 30, cost: 4 }, "be-brief": { gain: 30 } } },
      100,
    );
    expect(chose("be-brief")).toBeGreaterThanOrEqual(0.9);
  });
});

describe("a snippet sends the very messages that were measured", () => {
  const awkward = 'Say "hi" \\n ${x} `y` {z}\n\u2028 é 😀 """';
  const remedies = [
    ...builtInRemedies,
    { name: "own", summary: "", view: "sharded" as const, prompt: awkward },
  ];
  const tasks = [
    { id: "plain", shards: ["Order.", "Two\nlines.", awkward] },
    { id: "framed", system: "Reply in JSON.", shards: ["Book.", "For 3."], closing: "Now answer." },
  ];
  const replyTo = (messages: unknown) => `Reply ${fingerprint(messages).slice(0, 6)}`;

  /** For each task: what the run sent, and the calls by which an application would send the same. */
  const measured = ({ view, prompt }: (typeof remedies)[number]) =>
    Promise.all(
      tasks.map(async (task) => {
        const sent = [];
        await played(({ messages }) => (sent.push(messages), replyTo(messages)), {
          tasks: [task],
          views: [view],
          addedSystem: prompt,
        });
        const closing = view === "consolidated" ? task.closing : undefined;
        const turns = task.shards.map((shard, turn) =>
          turn === task.shards.length - 1 && task.closing && !closing ? `${shard}\n\n${task.closing}` : shard,
        );
        const history = task.system ? [{ role: "system", content: task.system }] : [];
        const calls = [];
        for (const [turn, content] of turns.entries()) {
          history.push({ role: "user", content });
          const everyTurn = view === "sharded" || view === "snowball";
          if (everyTurn || turn === turns.length - 1)
            calls.push([[...history], ...(closing ? [closing] : [])]);
          history.push({ role: "assistant", content: replyTo(sent[turn] ?? "unseen") });
        }
        // Before the last turn, recap leaves the application to itself.
        const expected = view === "recap" ? sent.slice(-2) : sent;
        return { calls, expected, replies: expected.map(replyTo) };
      }),
    );

  test.each(remedies)("in TypeScript, for $name", async (remedy) => {
    const module = { exports: {} as { answer } };
    new Function(
      "module",
      transformSync(snippetsFor(remedy).typescript, { loader: "ts", format: "cjs" }).code,
    )(module);
    for (const { calls, expected, replies } of await measured(remedy)) {
      const sent = [];
      const chat = async (messages) => replies[sent.push(messages) - 1];
      let answer;
      for (const [history, ...rest] of calls) answer = await module.exports.answer(history, chat, ...rest);
      expect(sent).toEqual(expected);
      expect(answer).toBe(replies.at(-1));
    }
  });

  const python = which.sync("python3", { nothrow: true });
  const driver = `
import json, sys
results = []
for case in json.load(sys.stdin.buffer):
    sent = []
    def chat(messages):
        sent.append(messages)
        return case["replies"][len(sent) - 1]
    answers = [answer(history, chat, *rest) for history, *rest in case["calls"]]
    results.append([sent, answers[-1]])
print(json.dumps(results))`;

  test.skipIf(!python).each(remedies)("in Python, for $name", async (remedy) => {
    const cases = await measured(remedy);
    const file = join(scratch(), "fix.py");
    writeFileSync(file, snippetsFor(remedy).python + driver);
    const output = execFileSync(python, [file], { input: JSON.stringify(cases), encoding: "utf8" });
    expect(JSON.parse(output)).toEqual(cases.map(({ expected, replies }) => [expected, replies.at(-1)]));
  });
});
