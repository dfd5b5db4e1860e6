// Each task is solved here from its words alone, by other means than made it, and graded as a reply would be.
import { describe, expect, it } from "vitest";
import { grade } from "../../server/grading/grade";
import { orders } from "../../server/tasks/families/orders";
import { records } from "../../server/tasks/families/records";
import { generateTasks } from "../../server/tasks/generate";
import type { Task } from "../../server/tasks/task";

const kinds = [...orders, ...records];

const tasksOf = (family: string, wanted: (kind: string) => boolean = () => true) => {
  const tasks = [1, 2, 3, 4, 5]
    .flatMap((difficulty) => generateTasks({ family, count: 300, seed: 5, difficulty }))
    .filter(({ tags = [] }) => wanted(tags[1]));
  expect(tasks.length).toBeGreaterThan(100);
  return tasks;
};

async function passes(task: Task, reply: string) {
  const judge = () => Promise.reject(new Error("Generated tasks need no judge."));
  return (await grade(task.expect ?? {}, reply, { turns: task.shards, judge })).score === 1;
}

const wordsIn = (text: string): string[] => text.match(/\w+/g) ?? [];
const sentences = (text = "") => text.split(/(?<=[.?]) /);

describe("forms", () => {
  it("come in more than 20 kinds, with one-word values", () => {
    expect(new Set(tasksOf("forms").map(({ tags }) => tags?.[1])).size).toBeGreaterThan(20);
    for (const { fields } of kinds) {
      expect(new Set(fields.map(({ key }) => key)).size).toBe(5);
      for (const value of fields.flatMap(({ values }) => values)) expect(String(value)).toMatch(/^\w+$/);
    }
  });

  it("default to three keys and one fact a turn", () => {
    for (const { shards, expect: check } of generateTasks({ family: "forms", count: 200, seed: 0 })) {
      expect(shards[0]).toContain(`keys ${Object.keys(check?.json ?? {}).join(", ")}.`);
      expect(
        Object.values(check?.json ?? {}).map((value, i) => wordsIn(shards[i + 1]).includes(`${value}`)),
      ).toEqual([true, true, true]);
    }
  });

  /** Fails where a sentence could be about two of the keys. */
  function readForm({ tags }: Task, lines: string[]) {
    const keys = /keys (.*?)\./.exec(lines.join(" "))?.[1].split(", ") ?? [];
    const fields =
      kinds.find(({ name }) => name === tags?.[1])?.fields.filter(({ key }) => keys.includes(key)) ?? [];
    const form: Record<string, string> = {};
    const corrections: string[][] = [];
    for (const line of lines) {
      const corrected =
        /make the (?<key>\w+) (?<now>\w+), not (?<old>\w+)/.exec(line) ??
        /change the (?<key>\w+) from (?<old>\w+) to (?<now>\w+)/.exec(line) ??
        /(?<old>\w+) was a mistake: the (?<key>\w+) should be (?<now>\w+)/.exec(line) ??
        /instead of (?<old>\w+), set the (?<key>\w+) to (?<now>\w+)/.exec(line);
      if (corrected?.groups)
        corrections.push([corrected.groups.key, corrected.groups.old, corrected.groups.now]);
      const readings = fields.flatMap(({ key, phrasings, values }) =>
        [...phrasings, `For ${key}, put #.`, `Set ${key} to #.`].flatMap((phrasing) => {
          const value = new RegExp(`^${phrasing.replace(/\b(a) #/i, "$1n? #").replace("#", "(\\w+)")}$`).exec(
            line,
          )?.[1];
          return value && values.map(String).includes(value) ? [[key, value]] : [];
        }),
      );
      expect(readings.length, line).toBeLessThan(2);
      for (const [key, value] of readings) form[key] = value;
    }
    for (const [key, old, now] of corrections) {
      expect(form[key]).toBe(old);
      expect(now).not.toBe(old);
      form[key] = now;
    }
    return JSON.stringify(form);
  }

  it.each(["forms", "corrections"])("%s expect what the words say, in any order", async (family) => {
    for (const task of tasksOf(family, (kind) => kind !== "list"))
      for (const lines of [task.shards, task.shards.toReversed(), sentences(task.full)])
        expect(await passes(task, readForm(task, lines)), task.id).toBe(true);
  });
});

it("a corrected list passes with its changes made, and fails with an old item left in", async () => {
  for (const task of tasksOf("corrections", (kind) => kind === "list")) {
    const list = new Set<string>();
    const removed: string[] = [];
    for (const shard of task.shards.slice(1)) {
      const { old, now } =
        (
          /replace (?<old>\w+) with (?<now>\w+)/.exec(shard) ??
          /meant (?<now>\w+), not (?<old>\w+)/.exec(shard) ??
          /take (?<old>\w+) off and add (?<now>\w+)/.exec(shard) ??
          /it (?<now>\w+) instead of (?<old>\w+)/.exec(shard) ??
          /(?<now>\w+)( on it)?\.$/.exec(shard)
        )?.groups ?? {};
      if (old) expect(list.delete(old)).toBe(true);
      if (old) removed.push(old);
      list.add(now);
    }
    expect(await passes(task, [...list].join(", ")), task.id).toBe(true);
    expect(await passes(task, task.full ?? "")).toBe(true);
    expect(await passes(task, [...list, removed[0]].join(", "))).toBe(false);
    expect(await passes(task, [...list].slice(1).join(", "))).toBe(false);
  }
});

it("a word problem expects what counting its things one by one gives", () => {
  function count(lines: string[]) {
    const amounts = (pattern: RegExp) =>
      lines
        .filter((line) => pattern.test(line))
        .flatMap((line) => line.match(/\d+/g) ?? [])
        .map(Number);
    const [start] = amounts(/started with|At first|orders|is buying/);
    const [each = 1] = amounts(/each/i);
    const pile: string[] = [];
    for (let group = 0; group < (start ?? 0); group++) pile.push(..."x".repeat(each));
    for (const taken of amounts(/lost|sold|away|donated|off the bill/))
      expect(pile.splice(0, taken)).toHaveLength(taken);
    for (const added of amounts(/ more | adds |(has|keeps) \d+ \w+ in the/)) pile.push(..."x".repeat(added));
    return pile.length;
  }
  for (const task of tasksOf("arithmetic")) {
    expect(task.expect, task.id).toEqual({ number: count(task.shards) });
    expect(task.expect, task.id).toEqual({ number: count(sentences(task.full)) });
  }
});

it(
  "a short text passes when it keeps every rule, and fails when it breaks any one",
  { timeout: 30_000 },
  async () => {
    for (const task of tasksOf("constraints", (kind) => kind === "short-text").filter(
      (_, i) => i % 3 === 0,
    )) {
      const rules = task.shards.slice(1);
      const find = (pattern: RegExp) => rules.flatMap((rule) => pattern.exec(rule)?.[1] ?? []);
      const mentioned = find(/^[^"]* ([A-Z]\w+)[^"]*$/);
      const [first] = find(/(?:Begin|first word).*"(\w+)"/);
      const [banned] = find(/^(?!Begin|The first).*"(\w+)"/);
      const [most] = find(/(\d+) words/).map(Number);
      const text = [first ?? "So", ...mentioned];
      while (text.length < (most ?? 8)) text.push("la");
      const good = `${text.join(" ")}!`;

      expect(await passes(task, good), task.id).toBe(true);
      expect(await passes(task, `"${good.replace(" ", " - ")}"`), task.id).toBe(true);
      for (const word of mentioned) expect(await passes(task, good.replace(word, "la"))).toBe(false);
      const breaches: [string, unknown][] = [
        [good.replace(" la", ` ${banned}`), banned],
        [good.replace(" la", " la la"), most],
        [good.replace(/\w+/, "Well"), first],
        [good.replace(" la", ", la"), find(/(commas)/)[0]],
        [good.replace("!", "."), find(/(exclamation)/)[0]],
      ];
      for (const [reply, rule] of breaches)
        expect(await passes(task, reply), `${task.id}: ${reply}`).toBe(!rule);
    }
  },
);

it("a label is its words in their stated order", () => {
  for (const { shards, expect: check } of tasksOf("constraints", (kind) => kind === "label")) {
    const told = shards.join(" ");
    const parts = ["first", "second", "third", "fourth", "fifth"].flatMap(
      (place) => new RegExp(`(?<=${place} word is )\\w+|\\w+(?= as the ${place})`).exec(told) ?? [],
    );
    expect(told).toContain(`${parts.length} words`);
    const separator = told.includes("hyphens") ? "-" : told.includes("dots") ? "." : "_";
    expect(check).toEqual({ equals: parts.join(separator) });
  }
});
