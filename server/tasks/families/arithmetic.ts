import type { Random } from "../../random";
import type { Difficulty, Family } from "./family";
import { names, say, some, words } from "./words";

interface Level {
  /** How many numbers a story holds. */
  numbers: number;
  largest: number;
}

interface Story {
  kind: string;
  question: string;
  facts: string[];
  answer: number;
}

const levels: Record<Difficulty, Level> = {
  1: { numbers: 2, largest: 5 },
  2: { numbers: 2, largest: 12 },
  3: { numbers: 3, largest: 12 },
  4: { numbers: 4, largest: 50 },
  5: { numbers: 6, largest: 200 },
};

const things = words(
  "apples marbles stickers pencils coins stamps cookies balloons shells buttons candles postcards oranges beads books magnets ribbons crayons muffins badges",
);
const containers = words("boxes bags baskets crates jars trays");
const places = words("kitchen garage attic hallway basement bedroom shed office garden car");

/** Signed amounts, each with its sentence. No order of them takes `start` to zero or below. */
function changes(
  random: Random,
  { numbers, largest }: Level,
  start: number,
  phrasings: { gains: string[]; losses: string[] },
): Pick<Story, "facts" | "answer"> {
  // A phrasing is used once, or two facts could read as one said twice.
  const [gains, losses] = [random.shuffled(phrasings.gains), random.shuffled(phrasings.losses)];
  let [answer, spare] = [start, start - 1];
  const facts = Array.from({ length: numbers }, () => {
    const loses = spare >= 2 && random.chance(0.4);
    const amount = random.integer(2, loses ? Math.min(spare, largest) : largest);
    answer += loses ? -amount : amount;
    if (loses) spare -= amount;
    return say(random, (loses ? losses : gains).splice(0, 1), amount);
  });
  return { facts, answer };
}

const ownerChanges = (who: string, what: string) => ({
  gains: ["bought", "found", "won", "was given", "received"].map((verb) => `${who} ${verb} # more ${what}.`),
  losses: ["lost", "sold", "gave away", "donated", "threw away"].map((verb) => `${who} ${verb} # ${what}.`),
});

const ownerQuestions = (who: string, what: string) => [
  `How many ${what} does ${who} have now?`,
  `Work out how many ${what} ${who} ends up with.`,
  `I need to know how many ${what} ${who} has in the end.`,
];

function stock(random: Random, level: Level): Story {
  const [who, what] = [random.pick(names), random.pick(things)];
  const start = random.integer(3, level.largest);
  const { facts, answer } = changes(
    random,
    { ...level, numbers: level.numbers - 1 },
    start,
    ownerChanges(who, what),
  );
  const opening = say(random, [`${who} started with # ${what}.`, `At first ${who} had # ${what}.`], start);
  return {
    kind: "stock",
    question: random.pick(ownerQuestions(who, what)),
    facts: [opening, ...facts],
    answer,
  };
}

function groups(random: Random, level: Level): Story {
  const [who, what, where] = [random.pick(names), random.pick(things), random.pick(containers)];
  const [count, each] = [random.integer(2, Math.min(9, level.largest)), random.integer(2, level.largest)];
  const rest = changes(
    random,
    { ...level, numbers: level.numbers - 2 },
    count * each,
    ownerChanges(who, what),
  );
  return {
    kind: "groups",
    question: random.pick(ownerQuestions(who, what)),
    facts: [
      say(
        random,
        [`${who} started with # ${where} of ${what}.`, `At first ${who} had # ${where} of ${what}.`],
        count,
      ),
      say(random, [`Each of the ${where} held # ${what}.`, `The ${where} came with # ${what} each.`], each),
      ...rest.facts,
    ],
    answer: rest.answer,
  };
}

function bill(random: Random, level: Level): Story {
  const who = random.pick(names);
  const what = random.pick(
    words("tickets mugs plants posters notebooks towels puzzles scarves lamps pillows"),
  );
  const [count, price] = [random.integer(2, Math.min(9, level.largest)), random.integer(2, level.largest)];
  const rest = changes(random, { ...level, numbers: level.numbers - 2 }, count * price, {
    gains: ["Delivery", "Gift wrapping", "Insurance", "A service fee"].map(
      (fee) => `${fee} adds $# to the bill.`,
    ),
    losses: ["coupon", "gift card", "discount", "voucher"].map(
      (offer) => `A ${offer} takes $# off the bill.`,
    ),
  });
  return {
    kind: "bill",
    question: random.pick([
      `How many dollars does ${who} pay in total?`,
      `Work out the total of ${who}'s bill, in dollars.`,
    ]),
    facts: [
      say(random, [`${who} orders # ${what}.`, `${who} is buying # ${what}.`], count),
      say(random, [`The ${what} cost $# each.`, `Each of the ${what} costs $#.`], price),
      ...rest.facts,
    ],
    answer: rest.answer,
  };
}

function total(random: Random, { numbers, largest }: Level): Story {
  const [who, what] = [random.pick(names), random.pick(things)];
  const piles = some(random, places, numbers).map((place) => ({ place, amount: random.integer(2, largest) }));
  return {
    kind: "total",
    question: random.pick([`How many ${what} does ${who} have in total?`, `Add up all of ${who}'s ${what}.`]),
    facts: piles.map(({ place, amount }) =>
      say(
        random,
        [`${who} has # ${what} in the ${place}.`, `${who} keeps # ${what} in the ${place}.`],
        amount,
      ),
    ),
    answer: piles.reduce((sum, { amount }) => sum + amount, 0),
  };
}

export const arithmetic: Family = {
  name: "arithmetic",
  description: "Solve a word problem whose numbers arrive one a turn",
  draft(random, difficulty) {
    const { kind, question, facts, answer } = random.pick([stock, groups, bill, total])(
      random,
      levels[difficulty],
    );
    return {
      kind,
      system: "You solve word problems. Show the calculation briefly, then the answer.",
      shards: [question, ...facts],
      full: [...facts, question].join(" "),
      closing: random.pick([
        "That is everything. What is the answer?",
        "Those are all the facts. Now work out the answer.",
      ]),
      expect: { number: answer },
    };
  },
};
