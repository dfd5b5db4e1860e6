import type { Random } from "../../random";
import type { Difficulty, Draft, Family } from "./family";
import type { Field } from "./fields";
import { orders } from "./orders";
import { records } from "./records";
import { fill, say, some } from "./words";

export interface Entry {
  field: Field;
  value: string | number;
  /** Kept for the one-message form too, so that the two differ in nothing but the turns. */
  phrasing: string;
}

const kinds = [...orders, ...records];

const levels: Record<Difficulty, { fields: number; inOrder: boolean; asides: number }> = {
  1: { fields: 2, inOrder: true, asides: 0 },
  2: { fields: 3, inOrder: true, asides: 0 },
  3: { fields: 4, inOrder: false, asides: 0 },
  4: { fields: 5, inOrder: false, asides: 1 },
  5: { fields: 5, inOrder: false, asides: 3 },
};

const keyRequests = [
  "Use the JSON keys #.",
  "Give me JSON with the keys #.",
  "Write it as JSON with the keys #.",
  "I need a JSON object with the keys #.",
];

// They settle what the check would otherwise assume: no wrapper object, "chair" for "a chair", 3 for "3 nights".
const closings = [
  "Each value is a single word or number. Now give one flat JSON object with just the keys #.",
  "Every value is one word or number. Now write one flat JSON object with only the keys #.",
];

/** Each holds a value that would fit a field, and says that it does not belong in the form. */
const asides = [
  "Not for the form, but a friend's one said #.",
  "On an old form I once wrote #, which has nothing to do with this one.",
  "Someone suggested #, but ignore that.",
];

function entryFor(random: Random, field: Field): Entry {
  const plain = [`For ${field.key}, put #.`, `Set ${field.key} to #.`];
  const phrasing = random.pick(random.chance(0.15) ? plain : field.phrasings);
  return { field, value: random.pick(field.values), phrasing };
}

export const stated = ({ phrasing, value }: Entry): string => fill(phrasing, value);

export const otherValue = (random: Random, { field, value }: Entry): Entry["value"] =>
  random.pick(field.values.filter((other) => other !== value));

/** A form with its right values, and every part of a task that does not depend on how they are told. */
export function filledForm(
  random: Random,
  fieldCount: number,
): Omit<Draft, "shards"> & { intent: string; entries: Entry[] } {
  const { name, intents, fields } = random.pick(kinds);
  const chosen = some(random, fields, fieldCount);
  const entries = fields.filter((field) => chosen.includes(field)).map((field) => entryFor(random, field));
  const keys = entries.map(({ field }) => field.key).join(", ");
  const intent = `${random.pick(intents)} ${say(random, keyRequests, keys)}`;
  return {
    kind: name,
    intent,
    entries,
    system: "You turn requests into one flat JSON object. Reply with the JSON only.",
    full: [intent, ...entries.map(stated)].join(" "),
    closing: say(random, closings, keys),
    expect: { json: Object.fromEntries(entries.map(({ field, value }) => [field.key, value])) },
  };
}

export const forms: Family = {
  name: "forms",
  description: "Fill in a JSON form from facts that arrive one a turn",
  draft(random, difficulty) {
    const level = levels[difficulty];
    const { intent, entries, ...form } = filledForm(random, level.fields);
    const facts = [
      ...entries.map(stated),
      ...some(random, entries, level.asides).map((entry) => say(random, asides, otherValue(random, entry))),
    ];
    return { shards: [intent, ...(level.inOrder ? facts : random.shuffled(facts))], ...form };
  },
};
