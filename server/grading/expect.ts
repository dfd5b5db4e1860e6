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

/** Values come from JSON.parse, so they need no walk, which z.json() would make of each. */
const anyJson = z.custom<unknown>((value) => value !== undefined, "is missing. Add it.");

const filledList = <Item extends z.ZodType>(item: Item) => z.array(item).min(1, "is empty. Add an item.");

const allowedValues = z.array(anyJson, {
  error: 'must be a list of allowed values, such as [3] or ["m", ""].',
});

export const callsSchema = filledList(
  z
    .record(z.string(), z.record(z.string(), allowedValues))
    .refine(
      (call) => Object.keys(call).length === 1,
      'must name one function, as in {"area": {"side": [3]}}.',
    ),
);
export type CallsCheck = z.infer<typeof callsSchema>;

const sqlSchema = z.strictObject({
  database: filledText.describe("A SQLite file, or a folder of *.sqlite files, relative to the task file."),
  query: filledText.describe("A query that gives the right rows."),
});
export type SqlCheck = z.infer<typeof sqlSchema>;

/** The benchmark's form. As text, 3.0 stays a float and a long integer keeps its digits. */
export const textTestSchema = z.object({
  input: z.string().describe("The arguments as JSON text, one on each line."),
  output: z.string().describe("The right result as JSON text."),
});
export type TextTest = z.infer<typeof textTestSchema>;

const pythonSchema = z.strictObject({
  function: filledText.describe(
    "The function to call. If the reply names it otherwise, its main one is called.",
  ),
  tests: filledList(
    z.union(
      [
        z.strictObject({
          args: z.array(anyJson).describe("The arguments, in order."),
          returns: anyJson.describe("The right result."),
        }),
        textTestSchema,
      ],
      { error: 'must have "args", a list, and "returns", as in {"args": [2, 3], "returns": 5}.' },
    ),
  ).describe("Calls and their results. All of them must pass."),
  packedTests: z
    .string()
    .optional()
    .describe("More tests, packed as the benchmark's private_test_cases are."),
  prelude: z.string().optional().describe("Python that runs before the reply's code, such as imports."),
  seconds: z
    .number()
    .positive()
    .max(600)
    .optional()
    .describe("Processor time for each test. By default, 10."),
});
export type PythonCheck = z.infer<typeof pythonSchema>;

const insightSchema = z.strictObject({
  insight: filledText.describe("A point that the summary should make."),
  documents: filledList(z.int().min(0)).describe("The numbers of the documents that it should cite, as [3]."),
});
export type Insight = z.infer<typeof insightSchema>;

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
      .record(z.string(), anyJson)
      .optional()
      .describe('The last JSON object in the reply has these fields. Case is ignored, and 3 equals "3".'),
    calls: callsSchema
      .optional()
      .meta({ examples: [[{ get_weather: { city: ["Oslo"] } }]] })
      .describe(
        'The reply makes these calls and no others, in any order: [{"fn": {"param": [allowed values]}}]. "" among the values makes a parameter optional.',
      ),
    sql: sqlSchema
      .optional()
      .meta({ examples: [{ database: "shop.sqlite", query: "SELECT name FROM items" }] })
      .describe("The reply's query gives the same rows as this one, on this database."),
    python: pythonSchema
      .optional()
      .meta({ examples: [{ function: "add", tests: [{ args: [2, 3], returns: 5 }] }] })
      .describe("The reply's Python function passes these tests, in a sandbox."),
    bleu: filledList(filledText)
      .optional()
      .meta({ examples: [["A good answer."]] })
      .describe("Reference texts. The score is the reply's BLEU against them, from 0 to 1."),
    insights: filledList(insightSchema)
      .optional()
      .meta({ examples: [[{ insight: "A point to make.", documents: [1] }]] })
      .describe("Points for a summary to make. The score is coverage × citation F1, with a judge model."),
    rubric: filledText.optional().describe("A judge model says that the reply meets this requirement."),
  })
  .refine((checks) => Object.keys(checks).length > 0, {
    error: 'has no check. Add one, such as {"contains": "chair"}, or remove it.',
    when: ({ issues }) => issues.length === 0,
  });
export type Expect = z.infer<typeof expectSchema>;

/** The most calls that grading one reply makes to the judge model. */
export const judgeCalls = (expect: Expect | undefined): number =>
  (expect?.rubric === undefined ? 0 : 1) + (expect?.insights?.length ?? 0);

export const gradeSchema = z.object({
  score: z.number().min(0).max(1),
  /** Null when the reply gave no answer, which is counted apart from a wrong one. */
  answer: z.string().nullable(),
  reason: z.string(),
});
export type Grade = z.infer<typeof gradeSchema>;
