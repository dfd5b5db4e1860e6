// One conversion for each kind of record. Output rules, signatures, schemas and functions go in the system prompt,
// so that every view has them.
import { z } from "zod";
import { SPIDER_FOLDER } from "../grading/databases";
import { type CallsCheck, callsSchema, filledText, textTestSchema } from "../grading/expect";
import { SUMMARY_WORDS } from "../grading/insights";
import { isObject, type JsonObject } from "../grading/last-object";
import { documentShardSchema, inOrder, recordSchema, shardTexts } from "./benchmark-shards";
import type { Finding } from "./problems";
import { parseRecord } from "./validate";

type Converter = (record: JsonObject, findings: Finding[]) => JsonObject | undefined;

/** For the kinds whose shards are the user's turns as written. */
const converter =
  <Parsed extends z.infer<typeof recordSchema>>(
    schema: z.ZodType<Parsed>,
    convert: (parsed: Parsed) => JsonObject,
  ): Converter =>
  (record, findings) => {
    const parsed = parseRecord(schema, record, findings);
    return parsed && { id: parsed.task_id, shards: shardTexts(parsed.shards, findings), ...convert(parsed) };
  };

const paragraphs = (...texts: (string | null | undefined)[]): string => texts.filter(Boolean).join("\n\n");
const fenced = (language: string, code: string): string => `\`\`\`${language}\n${code.trim()}\n\`\`\``;

export const MATH_PROMPT =
  "You solve math word problems. Work the problem out in a few short steps, then end with " +
  '"The answer is" and the final number.';

const goldNumber = /^-?\$?(?:[1-9]\d{0,2}(?:,\d{3})+|\d+)(?:\.\d+)?$/;

const goldSchema = z.preprocess(
  (answer) => {
    const gold = typeof answer === "string" && answer.split("####").at(-1)?.trim();
    return gold && goldNumber.test(gold) ? Number(gold.replace(/[$,]/g, "")) : answer;
  },
  z.number({ error: 'must end with the right number, as in "#### 42".' }),
);

const mathSchema = recordSchema.extend({ question: filledText.nullish(), answer: goldSchema }).loose();

const math: Converter = (record, findings) => {
  const parsed = parseRecord(mathSchema, record, findings);
  if (!parsed) return undefined;
  const { task_id: id, question, answer, shards, ...own } = parsed;
  delete own.task;
  return {
    id,
    system: MATH_PROMPT,
    shards: shardTexts(shards, findings),
    full: question,
    expect: { number: answer },
    ...own,
  };
};

/** The records hold some of their JSON inside a text. */
const unwrapped = <Value>(schema: z.ZodType<Value>) =>
  z.preprocess((value) => {
    try {
      return typeof value === "string" ? (JSON.parse(value) as unknown) : value;
    } catch {
      return value;
    }
  }, schema);

const casesSchema = unwrapped(
  z.array(textTestSchema.extend({ testtype: z.literal("functional").optional() }), {
    error: 'must be a JSON list of {"input", "output"}.',
  }),
).transform((cases) => cases.map(({ input, output }) => ({ input, output })));

/** LeetCode's problems take these for granted, and recurse deeply. */
const CONTEST_PRELUDE = [
  "import bisect, collections, functools, heapq, itertools, math, re, string, sys",
  ...["bisect", "collections", "functools", "heapq", "itertools", "typing"].map(
    (name) => `from ${name} import *`,
  ),
  "from math import ceil, comb, factorial, floor, gcd, inf, isqrt, lcm, log, log2, prod, sqrt",
  "sys.setrecursionlimit(100_000)",
].join("\n");

/** LiveCodeBench allows a test 6 s, and the sandbox is up to five times slower than CPython. */
const CONTEST_SECONDS = 30;

function signatureIn(prompt: string, name: string): string | undefined {
  const start = `\n${prompt}`.indexOf(`\ndef ${name}(`);
  return start < 0 ? undefined : /^[^]*?:(?= *(?:[\r\n]|$))/.exec(prompt.slice(start))?.[0];
}

const code = converter(
  recordSchema.extend({
    prompt: z.string().nullish(),
    question_content: z.string().nullish(),
    starter_code: z.string().nullish(),
    public_test_cases: casesSchema,
    private_test_cases: z.union([casesSchema, z.string()]).nullish(),
    metadata: unwrapped(z.object({ func_name: z.string().regex(/^\w+$/) })),
  }),
  ({ prompt, question_content, starter_code, public_test_cases, private_test_cases, metadata }) => {
    const name = metadata.func_name;
    const signature = starter_code?.trim() || signatureIn(prompt ?? "", name);
    const imports = prompt?.match(/^(?:import|from [\w.]+ import) .+/gm)?.join("\n");
    // Unpacked, the private cases of the published file would take several times its size.
    const isPacked = typeof private_test_cases === "string";
    return {
      system: paragraphs(
        "You write Python 3 with the standard library alone. Answer with the whole function in one ```python block. " +
          `It returns its result and reads no input. ${signature ? "It begins:" : `Its name is ${name}.`}`,
        signature && fenced("python", signature),
      ),
      full: prompt
        ? paragraphs("Complete this function.", fenced("python", prompt))
        : paragraphs(question_content, starter_code && fenced("python", starter_code)),
      expect: {
        python: {
          function: name,
          tests: [...public_test_cases, ...(isPacked ? [] : (private_test_cases ?? []))],
          ...(isPacked && private_test_cases && { packedTests: private_test_cases }),
          ...(prompt ? { prelude: imports ?? "" } : { prelude: CONTEST_PRELUDE, seconds: CONTEST_SECONDS }),
        },
      },
    };
  },
);

const database = converter(
  recordSchema.extend({
    fully_specified_question: filledText.nullish(),
    reference_sql: filledText,
    db_id: z.string().regex(/^\w[\w.-]*$/, 'must be the name of a database, such as "pets_1".'),
    schema_sql: filledText,
  }),
  ({ fully_specified_question, reference_sql, db_id, schema_sql }) => ({
    system: paragraphs(
      "You answer questions about a SQLite database by writing a query. Answer with one SELECT statement in one " +
        "```sql block. Select only the columns that are asked for. The tables are:",
      schema_sql.trim(),
    ),
    full: fully_specified_question,
    expect: { sql: { database: `${SPIDER_FOLDER}/${db_id}`, query: reference_sql } },
  }),
);

const functionSchema = z.looseObject({
  name: filledText,
  parameters: z.looseObject({ properties: z.record(z.string(), z.unknown()).optional() }).optional(),
});

const schemaTypes = new Map([
  ["dict", "object"],
  ["float", "number"],
  ["tuple", "array"],
  ["any", undefined],
]);

/** Models know JSON Schema's names for types better than BFCL's. */
const describeFunction = (definition: JsonObject): string =>
  JSON.stringify(definition, (key, value: unknown) =>
    key === "type" && typeof value === "string" && schemaTypes.has(value) ? schemaTypes.get(value) : value,
  );

/** Arguments without a name are matched to the check's parameters in order, so those must stand as declared. */
const inDeclaredOrder = (calls: CallsCheck, functions: z.infer<typeof functionSchema>[]): CallsCheck =>
  calls.flatMap((call) =>
    Object.entries(call).map(([name, parameters]) => {
      const declared = Object.keys(
        functions.find((known) => known.name === name)?.parameters?.properties ?? {},
      );
      return { [name]: { ...Object.fromEntries(declared.map((key) => [key, [""]])), ...parameters } };
    }),
  );

const firstContent = (question: unknown): unknown =>
  Array.isArray(question) ? firstContent(question[0]) : isObject(question) ? question.content : question;

const actions = converter(
  recordSchema.extend({
    fully_specified_question: z.preprocess(firstContent, filledText.nullish()),
    function: z.array(functionSchema),
    reference_answer: callsSchema,
  }),
  ({ fully_specified_question, function: functions, reference_answer }) => ({
    system: paragraphs(
      "You carry out requests by calling functions. Answer with every call that the whole request needs, as one " +
        'Python list with named arguments: [first_call(size=3, unit="m"), second_call(size=5)]. The functions are:',
      functions.map(describeFunction).join("\n"),
    ),
    full: fully_specified_question,
    expect: { calls: inDeclaredOrder(reference_answer, functions) },
  }),
);

const data2text = converter(
  recordSchema.extend({
    table_highlighted_html: filledText,
    fewshot_descriptions: z.string(),
    metadata: z.record(z.string(), z.string()),
    references: z.array(filledText).min(1, "is empty. Add a description."),
  }),
  ({ table_highlighted_html, fewshot_descriptions, metadata, references }) => ({
    system:
      "You describe tables. Answer with one sentence of at most 30 words and nothing else. If cells are marked " +
      "as highlighted, the sentence is about them. Use all that you have been told about the table.",
    full: paragraphs(
      `Describe the highlighted cells of this table.\n${table_highlighted_html}`,
      ["About the table:", ...Object.entries(metadata).map(([key, value]) => `${key}: ${value}`)].join("\n"),
      `For the style, here are descriptions of other tables:\n${fewshot_descriptions}`,
    ),
    expect: { bleu: references },
  }),
);

const summarySchema = recordSchema.extend({
  shards: z.array(documentShardSchema),
  topic: filledText,
  query: filledText,
  documents: z.array(z.object({ document_index: z.int(), document_text: z.string() })),
  insights: z.array(z.object({ insight_id: z.string(), insight: filledText })),
  insightid2ref_citations: z.record(z.string(), z.array(z.int())),
});

/** The numbers of the documents that a user turn of a summary task hands over. */
export const documentsIn = (turn: string): number[] =>
  Array.from(turn.matchAll(/^Document \[(\d+)\]:$/gm), ([, number]) => Number(number));

const summary: Converter = (record, findings) => {
  const parsed = parseRecord(summarySchema, record, findings);
  if (!parsed) return undefined;
  const texts = new Map(parsed.documents.map((item) => [item.document_index, item.document_text.trim()]));
  const turns = inOrder(parsed.shards).map(({ doc_idxs }) => doc_idxs);
  const shown = new Set(turns.flat());
  const absent = [...shown].filter((number) => !texts.has(number));
  if (absent.length > 0) {
    const message = `"documents" lacks the number ${absent.join(", ")}, which a shard names. Add it, or take it out of "doc_idxs".`;
    findings.push({ severity: "error", path: ["documents"], message });
    return undefined;
  }
  const present = (numbers: number[]) =>
    paragraphs(...numbers.map((number) => `Document [${number}]:\n${texts.get(number) ?? ""}`));
  const request = `These documents are about the following. ${parsed.topic}\nSummarise what they say on this question: ${parsed.query}`;
  // The record also lists documents that the model is never shown, and so cannot cite.
  const insights = parsed.insights
    .map(({ insight, insight_id }) => ({
      insight,
      documents: (parsed.insightid2ref_citations[insight_id] ?? []).filter((number) => shown.has(number)),
    }))
    .filter(({ documents }) => documents.length > 0);
  return {
    id: parsed.task_id,
    system:
      `You summarise numbered documents. Answer with ${insights.length} bullet points, one on each line, in at most ` +
      `${SUMMARY_WORDS} words altogether. Each makes one specific point, and ends with the numbers of all the ` +
      "documents that support it, as in [12][47]. Every answer covers all the documents given so far.",
    shards: turns.map((numbers, turn) =>
      paragraphs(turn === 0 ? request : "Here are more documents. Update the summary.", present(numbers)),
    ),
    full: paragraphs(request, present([...shown])),
    expect: { insights },
  };
};

const translation = converter(
  recordSchema.extend({ document_de: filledText, document_en: filledText }),
  ({ document_de, document_en }) => ({
    system:
      "You translate a German document into English. It may arrive in parts. Answer with the translation of " +
      "all of it so far, from its first sentence, and nothing else.",
    full: document_de,
    expect: { bleu: [document_en] },
  }),
);

export const converters = { math, code, database, actions, data2text, summary, translation };
