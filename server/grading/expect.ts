import { z } from "zod";
import { messageOf } from "../failure";
import { compilePattern } from "./pattern";

/** A text with something in it. */
export const filledText = z.string().regex(/\S/, "is empty. Write some text, or remove it.");

const texts = z.union([filledText, z.array(filledText).min(1, "is empty. Add a text, or remove it.")], {
  error: "must be a text or a list of texts, in double quotes.",
});

const pattern = filledText.superRefine((source, context) => {
  try {
    compilePattern(source);
  } catch (error) {
    context.addIssue(`does not compile. ${messageOf(error)}. Use JavaScript's syntax, in Unicode mode.`);
  }
});

export const expectSchema = z
  .strictObject({
    number: z
      .number()
      .optional()
      .describe("The reply's final answer is this number. A marked answer wins over the last number."),
    equals: filledText.optional().describe("The whole reply is this text, ignoring case and outer space."),
    contains: texts.optional().describe("The reply contains this text, or each of these, ignoring case."),
    excludes: texts.optional().describe("The reply contains none of these texts, ignoring case."),
    regex: pattern
      .optional()
      .describe("This JavaScript pattern matches in the reply. Begin it with (?i) to ignore case."),
    json: z
      .record(z.string(), z.json())
      .optional()
      .describe('The last JSON object in the reply has these fields. Case is ignored, and 3 equals "3".'),
    rubric: filledText.optional().describe("A judge model says that the reply meets this requirement."),
  })
  .refine((checks) => Object.keys(checks).length > 0, {
    error: 'has no check. Add one, such as {"contains": "chair"}, or remove it.',
    when: ({ issues }) => issues.length === 0,
  });
export type Expect = z.infer<typeof expectSchema>;

export const gradeSchema = z.object({
  score: z.number().min(0).max(1),
  /** Null when the reply gave no answer, which is counted apart from a wrong one. */
  answer: z.string().nullable(),
  reason: z.string(),
});
export type Grade = z.infer<typeof gradeSchema>;
