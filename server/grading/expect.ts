import { z } from "zod";

const texts = z.union([z.string(), z.array(z.string())]);

export const expectSchema = z.strictObject({
  number: z.number().optional(),
  equals: z.string().optional(),
  contains: texts.optional(),
  excludes: texts.optional(),
  regex: z.string().optional(),
  json: z.record(z.string(), z.json()).optional(),
  rubric: z.string().optional(),
});
export type Expect = z.infer<typeof expectSchema>;

export const gradeSchema = z.object({
  score: z.number().min(0).max(1),
  /** Null when the reply gave no answer, which is counted apart from a wrong one. */
  answer: z.string().nullable(),
  reason: z.string(),
});
export type Grade = z.infer<typeof gradeSchema>;
