import { z } from "zod";
import type { GenerateRequest, Reply } from "../../backends/backend";
import { opening, user } from "../../conversation/messages";
import { Failure } from "../../failure";
import { lastObject } from "../../grading/last-object";
import { splitReasoning } from "../../grading/reasoning";
import { quote } from "../../grading/verdict";

export type Helper = (request: GenerateRequest) => Promise<Reply>;

interface Question<T> extends Pick<GenerateRequest, "sampling"> {
  /** What the helper was to do, for an error's message. */
  job: string;
  /** The same in every call, and sent first, so that a server can keep it cached. */
  rules: string;
  material: string;
  schema: z.ZodType<T>;
  /** One for each try. */
  seeds: number[];
}

/** As a JSON string, text from a user or a model cannot pass for a part of the question. */
export const labelled = (label: string, text: string): string => `${label}: ${JSON.stringify(text)}`;

export async function ask<T>(helper: Helper, question: Question<T>): Promise<T> {
  const { job, rules, material, sampling, seeds } = question;
  const schema = { ...z.toJSONSchema(question.schema), $schema: undefined };
  let said = "";
  for (const seed of seeds) {
    const reply = await helper({ messages: [...opening(rules), user(material)], schema, sampling, seed });
    said = splitReasoning(reply.text).text;
    const answer = question.schema.safeParse(lastObject(said));
    if (answer.success) return answer.data;
  }
  throw new Failure(
    `The helper model failed to ${job}: its answer ${quote(said)} is not the JSON that was asked for. ` +
      "Choose a stronger helper model.",
  );
}
