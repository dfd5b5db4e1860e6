// A correction names the old value beside the new, so that it leans on no reply.
import type { Random } from "../../random";
import type { Difficulty, Draft, Family } from "./family";
import { filledForm, otherValue, stated } from "./forms";
import { listed, say, some, words } from "./words";

interface Level {
  facts: number;
  changes: number;
}

const levels: Record<Difficulty, Level> = {
  1: { facts: 2, changes: 1 },
  2: { facts: 3, changes: 1 },
  3: { facts: 3, changes: 2 },
  4: { facts: 4, changes: 3 },
  5: { facts: 5, changes: 5 },
};

function correctedForm(random: Random, { facts, changes }: Level): Draft {
  const { intent, entries, ...form } = filledForm(random, facts);
  const mistakes = new Map(some(random, entries, changes).map((entry) => [entry, otherValue(random, entry)]));
  const told = entries.map((entry) => stated({ ...entry, value: mistakes.get(entry) ?? entry.value }));
  const corrected = [...mistakes].map(([{ field, value }, old]) =>
    random.pick([
      `Actually, make the ${field.key} ${value}, not ${old}.`,
      `Sorry, change the ${field.key} from ${old} to ${value}.`,
      `Wait, ${old} was a mistake: the ${field.key} should be ${value}.`,
      `Correction: instead of ${old}, set the ${field.key} to ${value}.`,
    ]),
  );
  return { shards: [intent, ...told, ...corrected], ...form };
}

/** The checks look for substrings, so items are singular and none is part of a likely word. */
const lists = Object.entries({
  "shopping list": "bread cheese butter yogurt garlic flour sugar pasta honey coffee spinach milk",
  "packing list":
    "jacket shampoo sunscreen passport charger towel umbrella toothbrush scarf camera swimsuit pillow",
  "guest list": "Amara Boris Carlos Chloe Diego Fiona Hugo Ingrid Jamal Kenji Priya Yusuf",
  "list of cities to visit":
    "Athens Berlin Cairo Dublin Helsinki Lisbon Madrid Nairobi Prague Seoul Tokyo Vienna",
  "list of tools to borrow":
    "hammer wrench drill ladder chisel shovel screwdriver crowbar clamp mallet sander trowel",
  "list of animals to draw":
    "zebra giraffe penguin otter dolphin tiger rabbit camel walrus koala falcon turtle",
});

const listIntents = [
  "Help me with my #.",
  "I'm putting together a #.",
  "Keep a # for me.",
  "Let's start a #.",
];
const additions = ["Add #.", "Put # on it.", "It should include #.", "Write down #.", "Don't forget #."];

function correctedList(random: Random, { facts, changes }: Level): Draft {
  const [subject, pool] = random.pick(lists);
  const items = some(random, words(pool), facts + changes);
  const [told, replacements] = [items.slice(0, facts), items.slice(facts)];
  const removed = some(random, told, changes);
  const corrected = removed.map((old, index) =>
    say(
      random,
      [
        `Actually, replace ${old} with #.`,
        `Sorry, I meant #, not ${old}.`,
        `Change of plan: take ${old} off and add #.`,
        `Wait, make it # instead of ${old}.`,
      ],
      replacements[index] ?? old,
    ),
  );
  const kept = items.filter((item) => !removed.includes(item));
  const intent = say(random, listIntents, subject);
  return {
    kind: "list",
    system: "You keep lists. Reply with the list only.",
    shards: [intent, ...told.map((item) => say(random, additions, item)), ...corrected],
    full: `${intent} It should have ${listed(kept)}.`,
    closing: "Write out the final list, naming only what is on it.",
    expect: { contains: kept, excludes: removed },
  };
}

export const corrections: Family = {
  name: "corrections",
  description: 'Keep up with a user who takes facts back: "actually, make it blue"',
  draft: (random, difficulty) =>
    (random.chance(0.7) ? correctedForm : correctedList)(random, levels[difficulty]),
};
