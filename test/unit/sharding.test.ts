import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { grade } from "../../server/grading/grade";
import { checkFor } from "../../server/sharding/answers";
import { shardFile } from "../../server/sharding/bulk";
import { faultsIn, lostNumbers } from "../../server/sharding/faults";
import { shardingMessages } from "../../server/sharding/prompt";
import { readQuestions, surveyQuestions } from "../../server/sharding/questions";
import { passagesOf, splitBySentence } from "../../server/sharding/sentences";
import { shardPrompt } from "../../server/sharding/shard";
import { mockOllama } from "../support/mock-models";
import { answer, stream } from "../support/mock-server";
import { linesOf, scratch } from "../support/scratch";
import { scriptedModel } from "../support/scripted-model";

const seeded = { seed: 1, numRuns: 100 };
const signal = new AbortController().signal;

function file(name: string, content: string | Buffer) {
  const path = join(scratch(), name);
  writeFileSync(path, content);
  return path;
}

describe("splitting by sentence", () => {
  test.each([
    ["Mr. Li pays $1.50. He buys 3. What is due?", ["What is due?", "Mr. Li pays $1.50.", "He buys 3."]],
    ["I got 9 piles. 6 piles are red. Why?", ["Why?", "I got 9 piles.", "6 piles are red."]],
    ["A box has 4. Calculate the rest.", ["Calculate the rest.", "A box has 4."]],
    ["Plan a trip:\n1. Four days\n2. By train", ["Plan a trip:", "1. Four days", "2. By train"]],
    ["Ann has\nthree cats. Why?", ["Why?", "Ann has three cats."]],
    ["Fix it.\n```\na = 1. B = 2\n```\nBe brief.", ["Fix it.", "```\na = 1. B = 2\n```", "Be brief."]],
    ["小明有3个苹果。他还剩几个？", ["他还剩几个？", "小明有3个苹果。"]],
  ])("%j", (text, shards) => expect(splitBySentence(text)).toEqual(shards));

  test("loses nothing but white space", () => {
    const pieces = fc.constantFrom("Mr. ", "A", "b ", "1", ". ", "? ", "\n", "```", "- ", "é", "😀");
    const letters = (text: string) => [...text.replace(/\s/g, "")].sort();
    fc.assert(
      fc.property(fc.string({ unit: pieces, maxLength: 30 }), (text) => {
        expect(letters(splitBySentence(text).join(""))).toEqual(letters(text));
      }),
      seeded,
    );
  });
});

describe("a model's shards", () => {
  const prompt =
    "Ann buys 2 pens, and she gives Bob 5 coins. Later she buys 2 more pens. How many pens has she?";
  const good = {
    intent: "How many pens does Ann have?",
    "Ann buys 2 pens.": ["Ann buys two pens."],
    "She gives Bob 5 coins.": ["Ann gives Bob 5 coins."],
    "Later she buys 2 more pens.": ["Later Ann buys 2 more pens."],
  };
  const shardedAs = async (reply: object | string) => {
    const backend = scriptedModel(() => (typeof reply === "string" ? reply : JSON.stringify(reply)));
    const task = await shardPrompt({ prompt, expect: { number: 4 } }, { model: "hf:m", backend }, signal);
    return { ...task, request: backend.requests[0] };
  };

  test("are asked for passage by passage, and kept when nothing is wrong", async () => {
    const { shards, made, full, request } = await shardedAs(good);
    expect(request.schema?.required).toEqual(Object.keys(good));
    expect({ shards, made, full }).toEqual({
      shards: Object.values(good).flat(),
      made: { by: "model", model: "hf:m" },
      full: prompt,
    });
  });

  test.each([
    [{ "She gives Bob 5 coins.": ["Ann gives Bob coins."] }, 'lose "5"'],
    [{ "She gives Bob 5 coins.": ["Ann gives away 5 coins."] }, 'lose "Bob"'],
    [{ "Later she buys 2 more pens.": ["Later Ann buys more pens."] }, 'lose "2"'],
    [{ "Ann buys 2 pens.": ["Ann buys 2 pens for $7."] }, 'add "7"'],
    [{ "Ann buys 2 pens.": ["Ann buys 2 pens.", "Each tray holds warm rolls."] }, 'add "Each tray'],
    [{ "Ann buys 2 pens.": ["Ann buys 2 pens, so 4 pens."] }, "give the answer away"],
    [{ "Ann buys 2 pens.": ["Ann buys 2 pens.", "Ann has 2 + 2 pens."] }, 'add "Ann has 2 + 2'],
    [{ intent: "Ann has pens." }, "do not open with what is asked"],
  ])("give way to the sentences, which say why: %j", async (change, reason) => {
    const { shards, made } = await shardedAs({ ...good, ...change });
    expect(shards).toEqual(splitBySentence(prompt));
    expect(made).toEqual({ by: "sentences", because: expect.stringContaining(reason) });
  });

  test("give way when they are too few, or no JSON", async () => {
    const lumped = {
      intent: good.intent,
      all: ["Ann buys 2 pens, gives Bob 5 coins, and later buys 2 more."],
    };
    expect((await shardedAs(lumped)).made).toMatchObject({
      because: expect.stringContaining("fewer than 3"),
    });
    expect((await shardedAs("She has 4.")).made).toMatchObject({ because: expect.stringContaining("JSON") });
  });

  test("must keep a number as often as a passage has it", () => {
    const passage = "Of 20 pupils, 20% dance.";
    expect(lostNumbers(passage, ["20% of the pupils dance."])).toEqual(["20"]);
    expect(lostNumbers(passage, ["There are 20 pupils.", "20 percent dance."])).toEqual([]);
  });

  test("must keep a denial, and a sentence with no number", () => {
    const faults = faultsIn("Plan a trip. Do not fly. Hotels should allow dogs.", [
      "Plan a trip.",
      "Fly.",
      "Plan.",
    ]);
    expect(faults).toEqual(['lose "not", "Hotels should allow dogs."']);
  });

  test("the prompt's own examples are sound", () => {
    const [, ...turns] = shardingMessages("").map(({ content }) => content);
    for (let turn = 0; turn + 1 < turns.length; turn += 2) {
      const { intent, ...lists } = JSON.parse(turns[turn + 1]);
      expect(Object.keys(lists)).toEqual(passagesOf(turns[turn]));
      expect(faultsIn(turns[turn], [intent, ...Object.values(lists).flat()])).toEqual([]);
    }
  });
});

describe("an answer", () => {
  test.each([
    ["9 * 2 = 18\n#### 18", { number: 18 }],
    ["#### 1,200", { number: 1200 }],
    ["So $\\boxed{-3}$.", { number: -3 }],
    ["-$1,234.50", { number: -1234.5 }],
    ["($12)", { number: -12 }],
    ["3 months", { number: 3 }],
    ["(B)", { regex: expect.stringContaining("B") }],
    ["2.25-", { number: -2.25 }],
    ["７", { number: 7 }],
    ["18 eggs", { number: 18 }],
    ["3 May", { contains: "3 May" }],
    ["25%", { number: 25 }],
    ["$1.1 million", { number: 1_100_000 }],
    ["2,5", { number: 2.5 }],
    ["1.5E+3", { number: 1500 }],
    [7, { number: 7 }],
    ["00731", { contains: "00731" }],
    ["12345678901234567890", { contains: "12345678901234567890" }],
    ["Paris.", { contains: "Paris" }],
    [{ item: "lamp" }, { json: { item: "lamp" } }],
    ["It rose because the river was dammed upstream.", { rubric: expect.stringContaining("dammed") }],
    [" ", undefined],
    ["N/A", undefined],
  ])("%j becomes %j", (known, check) => expect(checkFor(known)).toEqual(check));

  test.each(["2 thirds", "3 dozen", "5 hundredths", "2 millions", "(2)", "2)", "(1,2)"])(
    "%j is not guessed at",
    (known) => expect(() => checkFor(known)).toThrow(`Cannot tell which number the answer ${known} is`),
  );

  test.each([
    ["no", "No, it is not.", "I know it is."],
    ["A", "The answer is A.", "It is a B."],
    [["NYC", "New York"], "in new york", "in York"],
  ])("%j is matched as whole words", async (known, right, wrong) => {
    const score = async (reply: string) =>
      (await grade(checkFor(known) ?? {}, reply, { turns: [], judge: async () => "" })).score;
    expect([await score(right), await score(wrong)]).toEqual([1, 0]);
  });
});

describe("a file of questions", () => {
  const read = async (text: string, told = {}, name = "q.csv") => {
    const { questions, skipped } = await readQuestions(file(name, text), told);
    return {
      found: questions.map(({ prompt, expect }) => [prompt, expect?.number]),
      skipped: skipped.map(({ where, reason }) => `${where.split(":").at(-1)} ${reason}`),
    };
  };

  test.each([
    ["plain", 'question,answer\n"Add 1,\nand more?",1.5\nAnd so?,1200\n'],
    [
      "from Excel",
      '\uFEFFsep=;\r\nQuestion ;Final Answer;\r\n"Add 1,\r\nand more?";1,5;\r\n;;\r\nAnd so?;1.200;\r\n',
    ],
    [
      "under a title",
      'Questions\n\nanswer\tprompt\n1.5\t"Add 1,\nand more?"\nanswer\tprompt\n1,200\tAnd so?',
    ],
    [
      "JSONL",
      '{"question":"Add 1,\\nand more?","answer":1.5}\n\n{"question":"And so?","answer":"#### 1200"}',
    ],
    ["an array", '[{"problem":"Add 1,\\nand more?","gold":1.5},\n{"problem":"And so?","gold":1200}]'],
  ])("reads the same: %s", async (_, text) => {
    const found = [
      ["Add 1,\nand more?", 1.5],
      ["And so?", 1200],
    ];
    expect(await read(text)).toEqual({ found, skipped: [] });
  });

  test("a row that is unclear is skipped by line, and costs no other", async () => {
    const text =
      'question;answer\n"Two\nlines?";1.234\nOne; two?;3\nWhy so?;#DIV/0!\nFine then?;4\nTotal;7\n';
    expect(await read(text)).toEqual({
      found: [["Fine then?", 4]],
      skipped: [/^2 .*1\.234 or 1234/, /^4 .*cells/, /^5 .*#DIV/, /^7 .*Total/].map((shape) =>
        expect.stringMatching(shape),
      ),
    });
    expect((await read(text, { decimal: "comma" })).found[0]).toEqual(["Two\nlines?", 1234]);
  });

  test("columns can be named, and are listed when none is found", async () => {
    const text = "Frage,Antwort\nWie viele?,3\n";
    await expect(read(text)).rejects.toThrow('Its columns are "Frage", "Antwort". Name one with --question');
    expect((await read(text, { question: "frage", answer: "Antwort" })).found).toEqual([["Wie viele?", 3]]);
    expect((await surveyQuestions(file("q.csv", text))).columns[1]).toEqual({
      name: "Antwort",
      example: "3",
    });
  });

  test("an open quote and a doubled column are refused", async () => {
    await expect(read('question,answer\nA b?,1\n"C d?,2\n"E f?",3\n')).rejects.toThrow(
      /q\.csv:3: A double quote/,
    );
    await expect(read("question,answer,answer\nA b?,1,2\n")).rejects.toThrow("two columns");
  });

  test("no text crashes the reader", async () => {
    const path = file("q.csv", "");
    const pieces = fc.constantFrom(
      "question",
      "answer",
      ",",
      ";",
      "\t",
      '"',
      "\n",
      "\r",
      "a b",
      "1",
      "{",
      "[",
    );
    await fc.assert(
      fc.asyncProperty(fc.string({ unit: pieces, maxLength: 25 }), async (text) => {
        writeFileSync(path, `question,answer\n${text}`);
        await readQuestions(path).catch((error) => expect(error).toHaveProperty("fatal"));
      }),
      seeded,
    );
  });
});

describe("bulk work", () => {
  const rows = [1, 2, 3, 4].map((n) => `Ann has ${n} cats. Bob has 9. How many in all?,${n + 9}`);
  const refusal = stream([mockOllama.piece("No."), mockOllama.end()]);
  async function setUp(chat: Parameters<typeof mockOllama.start>[0]) {
    const path = file("cats.csv", ["question,answer", ...rows].join("\n"));
    const out = path.replace(".csv", ".tasks.jsonl");
    const mock = await mockOllama.start(chat);
    const choice = { model: "ollama:tiny", access: { url: mock.url }, concurrency: 2 };
    const shard = async (until = signal) =>
      shardFile(await readQuestions(path), out, choice, { signal: until });
    return { out, mock, shard, ids: () => linesOf(out).map(({ id }) => id) };
  }
  const asksOf = (cats: number, { body }) => body.messages.at(-1).content.includes(`${cats} cats`);

  test("a stop keeps all that was done, and the same call does the rest", async () => {
    const stop = new AbortController();
    const { out, mock, shard, ids } = await setUp((response, request) => {
      if (stop.signal.aborted || asksOf(2, request) || asksOf(3, request)) return refusal(response, request);
      if (asksOf(4, request)) stop.abort();
    });
    expect(await shard(stop.signal)).toMatchObject({ tasks: 2, left: 2 });
    const [before, asked] = [readFileSync(out, "utf8"), mock.chats().length];

    expect(await shard()).toMatchObject({ tasks: 2, present: 2, left: 0 });
    expect(ids()).toEqual(["cats-2", "cats-3", "cats-1", "cats-4"]);
    expect(readFileSync(out, "utf8").startsWith(before)).toBe(true);
    expect(await shard()).toMatchObject({ tasks: 0, present: 4 });
    expect(mock.chats()).toHaveLength(asked + 2);
  });

  test("a failed request is left to do, and not split by sentence", async () => {
    const { shard, ids } = await setUp((response, request) =>
      (asksOf(2, request) ? answer({ error: "the input length exceeds the context length" }, 400) : refusal)(
        response,
        request,
      ),
    );
    expect(await shard()).toMatchObject({ left: 1, skipped: [{ where: expect.stringMatching(/:3$/) }] });
    expect(ids()).toEqual(["cats-1", "cats-3", "cats-4"]);
  });

  test("a file that is no task file is left alone", async () => {
    const { out, shard } = await setUp(refusal);
    expect(existsSync(out)).toBe(false);
    writeFileSync(out, "my notes");
    await expect(shard()).rejects.toThrow("choose another file");
    expect(readFileSync(out, "utf8")).toBe("my notes");
  });
});
