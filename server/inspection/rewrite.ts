// Asks a model to make a user turn stand without the reply that it leans on.
import type { Backend } from "../backends/backend";
import { assistant, opening, user } from "../conversation/messages";
import { Failure } from "../failure";
import { lastObject } from "../grading/last-object";
import { quote } from "../grading/verdict";
import { judgeWith } from "../runs/players";
import { missingFacts } from "../tasks/facts";
import { leaningWords } from "./leaning";

const schema = {
  type: "object",
  properties: { message: { type: "string" } },
  required: ["message"],
  additionalProperties: false,
};

const instructions =
  "A user's message points at something in an assistant's reply. Rewrite the message so that a reader who " +
  "never sees the reply understands it: name the thing that it points at. Write as the user, keep every fact " +
  'of the message, and add nothing else. Answer with one JSON object whose key "message" is the new message.';

const question = (reply: string, message: string): string =>
  `The assistant's reply:\n${reply}\n\nThe user's message:\n${message}`;

const examples = [
  ["You could go by bus, by ferry or by bike.", "No, the second one.", "I want to go by ferry."],
  ["Shall I add a title page?", "Yes please", "Please add a title page."],
  [
    "I have set the meeting for Monday at 9.",
    "That's wrong, it is on Thursday.",
    "The meeting is on Thursday.",
  ],
  [
    "Two names come to mind:\n1. Bluebell\n2. Harbour Light",
    "Go with option 1, in capitals.",
    "Use the name Bluebell, in capitals.",
  ],
] as const;

const lesson = examples.flatMap(([reply, message, rewritten]) => [
  user(question(reply, message)),
  assistant(`{"message": ${JSON.stringify(rewritten)}}`),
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
