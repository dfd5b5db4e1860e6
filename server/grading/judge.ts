// What the checks that ask a model share.
import type { Sampling } from "../backends/backend";
import { type Message, opening, user } from "../conversation/messages";
import { Failure } from "../failure";
import { type JsonObject, lastObject } from "./last-object";
import { splitReasoning } from "./reasoning";
import { quote } from "./verdict";

/** Asks the judge model. A backend may be unable to enforce the schema. */
export type Judge = (messages: Message[], schema: JsonObject) => Promise<string>;

export const JUDGING: Sampling = { temperature: 0, topK: 0, topP: 1, maxTokens: 400, think: false };

/** Text from a user or a model cannot close its section. */
export const section = (
  name: "request" | "reply" | "requirement" | "summary" | "point",
  text: string,
): string =>
  `<${name}>\n${text.replace(/<(\/?(?:request|reply|requirement|summary|point)>)/gi, "&lt;$1")}\n</${name}>`;

export async function askJudge(
  judge: Judge,
  instructions: string,
  question: string,
  schema: JsonObject,
): Promise<{ said: string; verdict: JsonObject }> {
  const said = await judge([...opening(instructions), user(question)], schema);
  return { said, verdict: lastObject(splitReasoning(said).text) ?? {} };
}

export const noVerdict = (check: string, said: string, wanted: string): Failure =>
  new Failure(
    `The judge of the ${check} gave no verdict, so this reply has no grade. It said ${quote(said)} where ` +
      `JSON with ${wanted} was asked for. Choose a stronger helper model.`,
  );
