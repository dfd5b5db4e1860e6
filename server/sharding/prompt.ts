// What the sharding model is asked. The examples come first and never change, so servers cache them.
import { assistant, type Message, opening, user } from "../conversation/messages";
import { missingNumbers } from "./faults";
import { passagesOf } from "./sentences";

const instructions =
  "You split a request into short chat messages that together say exactly the same. Never answer it, and " +
  'never calculate. Reply in JSON. "intent" says in brief what is wanted. Then quote each passage of the ' +
  "request, and list its details, one to a message. Keep every number, name and condition, and add none. " +
  "Each message must be clear alone, so use names in place of he, she, it or they.";

/** `facts` has a list for each passage. */
const examples = [
  {
    prompt:
      "Priya has $40 in her till and bakes 6 trays of buns, 2 cakes, and 4 pies. Each tray holds 14, and she " +
      "keeps five for her family. She sells the rest at $1.50 each. How much is in her till then?",
    intent: "How much is in Priya's till after she sells her buns?",
    facts: [
      [
        "Priya has $40 in her till at first.",
        "Priya bakes 6 trays of buns.",
        "Priya bakes 2 cakes.",
        "Priya bakes 4 pies.",
      ],
      ["Each tray holds 14 buns."],
      ["Priya keeps five buns for her family."],
      ["Priya sells the rest of the buns at $1.50 each."],
    ],
  },
  {
    prompt: "Write a polite email to Mr. Okafor that moves our meeting to Friday. Keep it under 80 words.",
    intent: "Write an email for me.",
    facts: [
      [
        "The email should be polite.",
        "The email goes to Mr. Okafor.",
        "The email moves our meeting to Friday.",
      ],
      ["Keep the email under 80 words."],
    ],
  },
  {
    prompt:
      "A ferry carries 120 people on its first trip and half as many on its second. Tom checks all their " +
      "tickets. If he needs 3 seconds for each, how many minutes does he spend on them?",
    intent: "How many minutes does Tom spend on the tickets?",
    facts: [
      [
        "A ferry carries 120 people on its first trip.",
        "The ferry carries half as many people on its second trip as on its first.",
      ],
      ["Tom checks the tickets of all the people on the ferry."],
      ["Tom needs 3 seconds for each ticket."],
    ],
  },
];

const quote = (text: string) => JSON.stringify(text);

/** In the layout that the engine enforces. */
function replyFor({ prompt, intent, facts }: (typeof examples)[number]): string {
  const lists = passagesOf(prompt).map(
    (passage, index) => `${quote(passage)}: [${(facts[index] ?? []).map(quote).join(", ")}]`,
  );
  return `{"intent": ${quote(intent)}, ${lists.join(", ")}}`;
}

export const shardingMessages = (prompt: string): Message[] => [
  ...opening(instructions),
  ...examples.flatMap((example) => [user(example.prompt), assistant(replyFor(example))]),
  user(prompt),
];

const WORDS_FOR_A_FACT = 14;

/** With room to spare a small model starts to calculate, and with no floor it cuts a list short. */
function factsSchema(passage: string) {
  const amounts = passage.split(/, | and /).filter((part) => missingNumbers(part, []).length > 0).length;
  const clauses = passage.split(/[,:、，] ?(?!\d{3})|\b(?:and|but|that|which|with)\b/).length;
  const minItems = Math.max(1, amounts);
  const maxItems = Math.max(minItems, clauses + Math.floor(passage.split(" ").length / WORDS_FOR_A_FACT));
  return { type: "array", items: { type: "string" }, minItems, maxItems };
}

/**
 * Each passage is a required key. Left to itself a small model skips some; this way it has to quote each
 * one just before it segments and rephrases it.
 */
export const shardingSchema = (passages: string[]): Record<string, unknown> => ({
  type: "object",
  properties: {
    intent: { type: "string" },
    ...Object.fromEntries(passages.map((key) => [key, factsSchema(key)])),
  },
  required: ["intent", ...passages],
  additionalProperties: false,
});
