import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Failure } from "../../server/failure";
import { estimate } from "../../server/training/estimate";
import { evaluate } from "../../server/training/evaluate";
import { choicesSchema, jobSchema, PUBLISHED } from "../../server/training/format";
import { recipeFor } from "../../server/training/presets";
import { batchAt, isPreservation } from "../../server/training/schedule";
import { collapse, select } from "../../server/training/selection";
import { split } from "../../server/training/splits";
import { takeStep } from "../../server/training/step";
import { verdictOn } from "../../server/training/verdict";

const choices = choicesSchema.parse({ preset: "paper-objective" });
const recipe = recipeFor(choices, "cpu", 960);
const range = (length: number) => Array.from({ length }, (_, index) => index);

/** Takes one step on a student whose every reply is marked, and returns what the engine was asked to learn. */
async function lessonsOf(task, changes, { step = 1, silent = [], overflow = () => false } = {}) {
  const written = [];
  const [dialogues, rates] = [[], []];
  const trainer = {
    async rollOut({ messages, sampling, seed }) {
      if (overflow(seed)) throw new Failure("Overflow.");
      const turn = messages.filter(({ role }) => role === "user").length - 1;
      written.push({ turn, messages, limit: sampling.maxTokens });
      return {
        text: silent.includes(turn) ? " " : `<reply ${turn}>`,
        handle: written.length - 1,
        replyTokens: 1,
      };
    },
    async distil(asked) {
      dialogues.push(...asked);
      return asked.map((each) => each.map(() => ({ divergence: 2, delta: 0.1, weight: 0.5, entropy: 1 })));
    },
    step: async (rate) => rates.push(rate) > 0,
    release: async () => null,
  };
  const job = { choices, recipe: { ...recipe, batch: 2, preservation: 0, ...changes } };
  const figures = await takeStep({ job, trainer, signal: new AbortController().signal }, [task], step);
  return {
    figures,
    rates,
    dialogues: dialogues.map((each) => each.map((lesson) => ({ ...lesson, ...written[lesson.handle] }))),
  };
}

const taskWith = (turns: number) => ({
  id: "t",
  system: "<system>",
  shards: range(turns).map((turn) => `<shard ${turn}>`),
  full: "<full>",
  closing: "<closing>",
});
const marksIn = (messages) => messages.flatMap(({ content }) => content.match(/<[^>]+>/g));

describe("references", () => {
  test("a middle turn's holds the shards so far, and no reply, later shard or full task", async () => {
    const property = fc.asyncProperty(
      fc.integer({ min: 1, max: 9 }),
      fc.constantFrom("joined", "separate"),
      fc.subarray(range(9)),
      fc.integer({ min: 1, max: 1000 }),
      async (turns, teacherTurns, silent, step) => {
        const task = taskWith(turns);
        const spoken = range(turns - 1).filter((turn) => !silent.includes(turn));
        for (const lessons of (await lessonsOf(task, { teacherTurns }, { step, silent })).dialogues) {
          const answer = lessons.pop();
          expect(marksIn(answer.reference)).toEqual([
            "<system>",
            ...task.shards,
            "<closing>",
            "<full>",
            "<closing>",
          ]);
          expect(answer).toMatchObject({
            turn: turns - 1,
            beta: 1,
            weighted: false,
            share: 0.5,
            limit: recipe.answerTokens,
          });

          expect(lessons.length > 0).toBe(spoken.length > 0);
          expect(lessons.map(({ turn }) => turn)).toEqual(spoken.slice(0, lessons.length));
          for (const middle of lessons) {
            expect(marksIn(middle.reference)).toEqual(["<system>", ...task.shards.slice(0, middle.turn + 1)]);
            expect(middle.reference).toHaveLength(teacherTurns === "joined" ? 2 : middle.turn + 2);
            const share = middle === lessons.at(-1) ? 0.5 : 0;
            expect(middle).toMatchObject({ beta: 0.5, weighted: true, share, limit: recipe.middleTokens });
          }
        }
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 200 });
  });

  test("the middle turn is drawn uniformly", async () => {
    const { dialogues } = await lessonsOf(taskWith(4), { batch: 900 });
    for (const turn of range(3)) {
      expect(Math.abs(dialogues.filter((lessons) => lessons.at(-2).turn === turn).length - 300)).toBeLessThan(
        45,
      );
    }
  });

  test.each([
    [{ middleTurns: "all" }, [0.25, 0.25, 0.5]],
    [{ middleTurns: "none" }, [0.5]],
  ])("%j shares the loss as %j", async (changes, shares) => {
    const [lessons] = (await lessonsOf(taskWith(3), changes)).dialogues;
    expect(lessons.map(({ share }) => share)).toEqual(shares);
  });

  test("the recipe's departures from the paper reach the engine", async () => {
    const changes = {
      weighting: "uniform",
      reference: "full",
      teacherTemperature: 0.5,
      middleLoss: "reverse-kl",
    };
    const [[middle, answer]] = (await lessonsOf(taskWith(2), changes)).dialogues;
    expect(middle).toMatchObject({ weighted: false, temperature: 0.5, beta: 1 });
    expect(marksIn(answer.reference)).toEqual(["<system>", "<full>", "<closing>"]);
  });

  test("preservation shows both sides the full task", async () => {
    const { dialogues, figures } = await lessonsOf(taskWith(3), { preservation: 1 });
    const [[lesson, ...others]] = dialogues;
    expect([marksIn(lesson.messages), others]).toEqual([["<system>", "<full>", "<closing>"], []]);
    expect(lesson).toMatchObject({ reference: lesson.messages, beta: 1, weighted: false, share: 0.5 });
    expect(figures.loss).toEqual({ preservation: 1 });
  });

  test("a conversation that overflows is left out, unless all do", async () => {
    let calls = 0;
    const { dialogues, figures } = await lessonsOf(taskWith(2), {}, { overflow: () => calls++ === 0 });
    expect([dialogues.length, dialogues[0].at(-1).share, figures.skipped]).toEqual([1, 1, 1]);
    await expect(lessonsOf(taskWith(2), {}, { overflow: () => true })).rejects.toThrow("Overflow.");
  });
});

describe("the schedule", () => {
  test("uses every task once in each round, in a new order", () => {
    const order = range(5).flatMap((step) => batchAt(step + 1, 0, { ...recipe, batch: 4 }, range(10)));
    expect([order.slice(0, 10).toSorted(), order.slice(10).toSorted()]).toEqual([range(10), range(10)]);
    expect(order.slice(0, 10)).not.toEqual(order.slice(10));
  });

  test("learns from a step in several updates, at a falling rate", async () => {
    const changes = { steps: 2, batch: 4, updates: 2, learningRate: 8, schedule: "linear" };
    const { rates, dialogues } = await lessonsOf(taskWith(1), changes, { step: 2 });
    expect([rates, dialogues.map(([{ share }]) => share)]).toEqual([
      [4, 2],
      [0.5, 0.5, 0.5, 0.5],
    ]);
  });

  test("a job that states none of the later settings has the published objective", () => {
    const stored = Object.fromEntries(Object.entries(recipe).filter(([name]) => !(name in PUBLISHED)));
    expect(jobSchema.shape.recipe.parse(stored)).toEqual({ ...stored, ...PUBLISHED });
    expect(recipeFor(choicesSchema.parse({ preset: "paper" }), "cuda", 3584)).toMatchObject(PUBLISHED);
  });

  test.each(["cpu", "cuda"])("on %s, the paper's objective gets the default's budget", (device) => {
    const [ours, theirs] = [{}, choices].map((each) => recipeFor(choicesSchema.parse(each), device, 960));
    const budget = ({ steps, batch, middleTokens, answerTokens }) => [
      steps * batch,
      middleTokens,
      answerTokens,
    ];
    expect(budget(theirs)).toEqual(budget(ours));
    expect(theirs).toMatchObject(PUBLISHED);
    expect(ours).not.toMatchObject(PUBLISHED);
  });

  test("preserves in a fifth of the steps", () => {
    expect(range(2000).filter((step) => isPreservation(step, 0, recipe)).length / 2000).toBeCloseTo(0.2, 1);
  });
});

describe("splits", () => {
  const variants = (family: number) => [
    { shards: [`Ask ${family}.`, "One", "Two"] },
    { shards: [`ASK  ${family}`, "two!", "one"] },
    { shards: [`Ask ${family}.`, "One", "Two"], full: `Question ${family}?` },
    { shards: [`Other words for ${family}`, "Both"], full: `question ${family}` },
  ];

  test("duplicates never straddle them, however they are linked", () => {
    const tasks = range(30).flatMap((family) =>
      variants(family).map((task, index) => ({ ...task, id: `${family}-${index}` })),
    );
    const property = fc.property(
      fc.shuffledSubarray(tasks, { minLength: 120 }),
      fc.nat(),
      (shuffled, seed) => {
        const splits = Object.values(split(shuffled, undefined, { ...choices, seed }));
        expect(splits.map(({ length }) => length)).toEqual([36, 20, 64]);
        expect(splits.map((each) => new Set(each.map(({ id }) => parseInt(id))).size)).toEqual([9, 5, 16]);
      },
    );
    fc.assert(property, { seed: 2, numRuns: 50 });
  });

  test("a test file's tasks are not trained or validated on", () => {
    const [test, tasks] = [[variants(0)[1]], range(3).flatMap(variants)];
    const splits = split(tasks, test, choices);
    expect([splits.test, splits.training.length + splits.validation.length]).toEqual([test, 8]);
  });

  test("too few different tasks are refused", () => {
    expect(() => split(range(2).flatMap(variants), undefined, choices)).toThrow(
      /at least 3 different tasks.*has 2/,
    );
  });
});

describe("choosing a checkpoint", () => {
  const validations = (...measures) => measures.map((each, step) => ({ step, seconds: 1, measures: each }));
  const scores = (...pairs) => validations(...pairs.map(([full, sharded]) => ({ full, sharded })));

  test.each([
    [
      "the best that kept its skill",
      scores([80, 20], [80, 50], [76, 60], [70, 90]),
      { step: 2, keptSkill: true },
    ],
    ["the least loss when all lost", scores([80, 20], [60, 90], [70, 30]), { step: 2, keptSkill: false }],
    ["nothing before the first", scores([80, 20]), undefined],
    [
      "by δ within the tolerated drift",
      validations(
        { delta: 0.4, drift: 0 },
        { delta: 0.3, drift: 0.01 },
        { delta: 0.2, drift: 0.02 },
        { delta: 0, drift: 1 },
      ),
      { step: 2, keptSkill: true },
    ],
  ])("%s", (_, measured, expected) => expect(select(measured)).toEqual(expected));

  test.each([
    [[0, 0, 0, 1, 1, 1].map((empty) => ({ empty, cut: 0, loss: {} })), [], /became empty/],
    [[0, 0, 0, 1, 1, 1].map((cut) => ({ empty: 0, cut, loss: {} })), [], /stopped ending/],
    [[0, 0, 0, 1, 1, 1].map((cut) => ({ empty: 0, cut, loss: cut ? { preservation: 0 } : {} })), [], /^$/],
    [
      [1, 0, 0, 0, 1, 1, 1].map((cut, step) => ({ empty: 0, cut, loss: step ? {} : { preservation: 0 } })),
      [],
      /^$/,
    ],
    [[], scores([80, 20], [30, 30]), /fell by more than half/],
    [range(9).map(() => ({ empty: 0, cut: 1, loss: {} })), scores([10, 0], [2, 0]), /^$/],
  ])("collapse %#", (steps, measured, reason) => expect(collapse(steps, measured, 8) ?? "").toMatch(reason));

  test("one large step is enough to show a collapse", () => {
    const steps = [0, 1].map((empty) => ({ empty, cut: 0, loss: {} }));
    expect([collapse(steps, [], 32), collapse(steps, [], 8)]).toEqual([
      expect.stringMatching(/empty/),
      undefined,
    ]);
  });
});

test.each([
  [100, [80, 70], "helped", /Training helped.*from 30 to 70 \(\+40, 95% interval \+\d+ to \+\d+\)/],
  [100, [80, 30], "did-not-help", /^Training did not help/],
  [100, [50, 70], "harmed", /^Training did harm/],
  [10, [80, 50], "unproven", /no clear gain.*More test tasks/],
])("the verdict on %i tasks that go from 80 and 30 to %j is %s", (count, after, finding, text) => {
  const evaluation = ([full, sharded]) => {
    const passes = (task, score) => (task < (count * score) / 100 ? 100 : 0);
    const tasks = range(count).map((task) => [
      task,
      { full: passes(task, full), sharded: passes(task, sharded) },
    ]);
    return { measures: { full, sharded }, tasks: new Map(tasks), errors: 0 };
  };
  const verdict = verdictOn(evaluation([80, 30]), evaluation(after), { step: 1, keptSkill: true }, undefined);
  expect(verdict).toMatchObject({ finding, text: expect.stringMatching(text) });
});

test("a student that is only as sharp as it was taught to be has not drifted", async () => {
  const trainer = {
    rollOut: async () => ({ text: "reply", handle: 0 }),
    distil: async (dialogues) =>
      dialogues.map((each) =>
        each.map(({ temperature }) => ({ divergence: Math.abs(temperature - 0.75), delta: 0 })),
      ),
    release: async () => null,
  };
  const driftAt = async (teacherTemperature) => {
    const job = { choices, recipe: { ...recipe, teacherTemperature }, graded: false };
    return (await evaluate({ job, trainer, signal: new AbortController().signal }, [taskWith(2)], {}))
      .measures.drift;
  };
  expect([await driftAt(0.5), await driftAt(1)]).toEqual([0, 0.25]);
});

test("the default for a 7B model is estimated to fit a 24 GB GPU", () => {
  const shape = { hidden_size: 3584, intermediate_size: 18_944, num_hidden_layers: 28, parameters: 7.6e9 };
  const gpu = { bytesPerWeight: 2, operationsPerSecond: 1.6e14, bytesPerSecond: 1e12 };
  const splits = { training: [taskWith(6)], validation: [], test: [] };
  const { leastMemoryBytes } = estimate(recipeFor(choices, "cuda", 3584), splits, shape, gpu);
  expect(leastMemoryBytes).toBeGreaterThan(15.2e9);
  expect(leastMemoryBytes).toBeLessThan(22e9);
});
