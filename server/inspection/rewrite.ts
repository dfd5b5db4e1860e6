// Asks a model to make a user turn stand without the reply that it leans on.
import type { Backend } from "../backends/backend";
import { assistant, opening, user } from "../conversation/messages";
import { Failure } from "../failure";
import { lastObject } from "../grading/last-object";
import { quote } from "../grading/verdict";
import { judgeWith } from "../runs/players";
import { missingFacts } from "../tasks/facts";
import { leaningWords } from "./leaning";

// What the user means comes first, so that the message can be built from it.
const schema = {
  type: "object",
  properties: { meant: { type: "string", maxLength: 200 }, message: { type: "string" } },
  required: ["meant", "message"],
  additionalProperties: false,
};

const instructions =
  "A user's message points at something in an assistant's reply. Rewrite the message so that a reader who " +
  "never sees the reply understands it. Write as the user, keep every fact of the message, and add nothing " +
  'else. Answer with one JSON object. Its key "meant" is the thing that the user means, in a few words. Its ' +
  'key "message" is the new message, which names that thing.';

const question = (reply: string, message: string): string => `Assistant: ${reply}\n\nUser: ${message}`;

const examples = [
  ["Will you go by bus or by ferry?", "No, the second one.", "ferry", "I want to go by ferry."],
  ["Shall I add a title page?", "Yes please", "a title page", "I want a title page."],
  [
    "The meeting is on Monday.",
    "That's wrong, it is on Thursday.",
    "Thursday",
    "The meeting is on Thursday.",
  ],
  ["Some names:\n1. Bluebell\n2. Harbour", "Go with option 1.", "Bluebell", "I want the name Bluebell."],
  ["Which size do you need?", "Large", "size large", "I want size large."],
] as const;

const lesson = examples.flatMap(([reply, message, meant, rewritten]) => [
  user(question(reply, message)),
  assistant(`{"meant": ${JSON.stringify(meant)}, "message": ${JSON.stringify(rewritten)}}`),
]);

/** Throws a Failure that says what is wrong with the model's try. */
export async function rewriteTurn(
  model: Backend,
  message: string,
  reply: string,
  signal: AbortSignal,
): Promise<string> {
  const messages = [...opening(instructions), ...lesson, user(question(reply, message))];
  const written = lastObject(await judgeWith(model, signal)(messages, schema))?.message;
  if (typeof written !== "string" || !written.trim())
    throw new Failure("The model gave no rewrite. Write one, or choose a stronger model.");

  const text = written.trim();
  const reject = (fault: string) =>
    new Failure(`The model wrote ${quote(text)}, which ${fault}. Write your own.`);
  if (text === message.trim() || leaningWords(text, "")) throw reject("still leans on the reply");
  const [lost] = missingFacts(message.replace(leaningWords(message, "") ?? "", ""), [text]);
  if (lost) throw reject(`loses ${quote(lost.text)}`);
  const [invented] = missingFacts(text, [message, reply]);
  if (invented) throw reject(`makes up ${quote(invented.text)}`);
  return text;
}
