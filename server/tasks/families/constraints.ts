import type { Random } from "../../random";
import type { Difficulty, Draft, Family } from "./family";
import { cities, days, names, say, some, words } from "./words";

/** What one sentence of the user's adds to the check. A `pattern` must match from the reply's start. */
interface Rule {
  sentence: string;
  contains?: string;
  excludes?: string;
  pattern?: string;
}

/** Each with words that such a text tends to use, and that no other rule asks for. */
const subjects = Object.entries({
  "party invitation": "celebrate awesome",
  "thank-you note": "grateful appreciate",
  "meeting reminder": "forget important",
  "postcard message": "beautiful wonderful",
  "concert announcement": "exciting amazing",
  "birthday greeting": "wonderful special",
  "apology for a delay": "unfortunately inconvenience",
  "advert for a bakery": "delicious tasty",
  "welcome message": "thrilled excited",
  "farewell note": "goodbye memories",
  "weather report": "temperature forecast",
  "travel update": "journey arrived",
  "news headline": "breaking shocking",
  "note of congratulation": "proud achievement",
});

const mentions = [
  { values: names, phrasings: ["Mention # by name.", "It must include the name #.", "Work in the name #."] },
  {
    values: cities,
    phrasings: ["Mention the city of #.", "It must name the city #.", "Include the place name #."],
  },
  { values: days, phrasings: ["Mention #.", "It must include the word #.", "Name the day, which is #."] },
];

type RuleMaker = (random: Random, tempting: string[]) => Rule;

const ban: RuleMaker = (random, tempting) => {
  const word = random.pick(tempting);
  const phrasings = ['Do not use the word "#".', 'Avoid the word "#".', 'The word "#" is not allowed.'];
  return { sentence: say(random, phrasings, word), excludes: word };
};

const limit: RuleMaker = (random) => {
  const most = random.pick([25, 30, 35, 40]);
  return {
    sentence: say(
      random,
      ["Use at most # words.", "Keep it to # words or fewer.", "No more than # words."],
      most,
    ),
    // A dash between spaces is not a word.
    pattern: String.raw`(?!(?:[^\w]*\w\S*\s){${most}}[^\w]*\w)`,
  };
};

const noCommas: RuleMaker = (random) => ({
  sentence: random.pick(["Do not use any commas.", "Write it without commas."]),
  excludes: ",",
});

const opener: RuleMaker = (random) => {
  const word = random.pick(words("Hello Attention Greetings Listen Friends"));
  return {
    sentence: say(random, ['Begin with the word "#".', 'The first word must be "#".'], word),
    pattern: String.raw`(?=\W*(?:${word}|${word.toUpperCase()})\b)`,
  };
};

const exclamation: RuleMaker = (random) => ({
  sentence: random.pick(["End with an exclamation mark.", "Finish it with an exclamation mark."]),
  pattern: String.raw`(?=[\s\S]*!["”*\s]*$)`,
});

const everyRule = [ban, limit, noCommas, opener, exclamation];

const levels: Record<Difficulty, { mentions: number; rules: number; from: RuleMaker[]; labels: boolean }> = {
  1: { mentions: 2, rules: 0, from: [], labels: false },
  2: { mentions: 2, rules: 1, from: [ban, limit], labels: false },
  3: { mentions: 2, rules: 2, from: everyRule, labels: true },
  4: { mentions: 3, rules: 3, from: everyRule, labels: true },
  5: { mentions: 3, rules: 5, from: everyRule, labels: true },
};

const intents = [
  "Write a one-sentence #.",
  "I need a one-sentence #.",
  "Draft a very short #.",
  "Can you write a one-line #?",
];

function shortText(random: Random, difficulty: Difficulty): Draft {
  const level = levels[difficulty];
  const [subject, tempting] = random.pick(subjects);
  const rules = random.shuffled<Rule>([
    ...some(random, mentions, level.mentions).map(({ values, phrasings }) => {
      const contains = random.pick(values);
      return { sentence: say(random, phrasings, contains), contains };
    }),
    ...some(random, level.from, level.rules).map((make) => make(random, words(tempting))),
  ]);
  const excludes = rules.flatMap((rule) => rule.excludes ?? []);
  const patterns = rules.flatMap((rule) => rule.pattern ?? []);
  const shards = [say(random, intents, subject), ...rules.map(({ sentence }) => sentence)];
  return {
    kind: "short-text",
    system: "You write short texts that follow every instruction.",
    shards,
    full: shards.join(" "),
    closing: "Now write the final text, and nothing else.",
    expect: {
      contains: rules.flatMap((rule) => rule.contains ?? []),
      ...(excludes.length > 0 && { excludes }),
      ...(patterns.length > 0 && { regex: `^${patterns.join("")}` }),
    },
  };
}

const ordinals = words("first second third fourth fifth");
const separators = Object.entries({ hyphens: "-", underscores: "_", dots: "." });
const labelParts = words(
  "amber brook cedar delta ember fjord grove harbor iris jade kite lunar maple north opal pine quartz river",
);

/** Its rules leave exactly one right reply. */
function label(random: Random, difficulty: Difficulty): Draft {
  const parts = some(random, labelParts, difficulty);
  const [separatorName, separator] = random.pick(separators);
  const subject = random.pick(["file name", "username", "branch name", "product code", "server name"]);
  const intent = say(
    random,
    [`Build a # out of ${parts.length} words.`, `I need a # made of ${parts.length} words.`],
    subject,
  );
  const rules = [
    ...ordinals.flatMap((place, index) =>
      parts
        .slice(index, index + 1)
        .map((part) => say(random, [`The ${place} word is #.`, `Use # as the ${place} word.`], part)),
    ),
    say(random, ["Join the words with #.", "Put # between the words, and no spaces."], separatorName),
  ];
  return {
    kind: "label",
    system: "You build names that follow every instruction.",
    shards: [intent, ...random.shuffled(rules)],
    full: [intent, ...rules].join(" "),
    closing: `Reply with the ${subject} alone, with no quotes, formatting or anything added.`,
    expect: { equals: parts.join(separator) },
  };
}

export const constraints: Family = {
  name: "constraints",
  description: "Write a short text under rules that arrive one a turn",
  draft: (random, difficulty) =>
    (levels[difficulty].labels && random.chance(0.2) ? label : shortText)(random, difficulty),
};
