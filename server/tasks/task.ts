import { z } from "zod";
import { expectSchema, filledText } from "../grading/expect";

const toolSchema = z.looseObject({
  type: z.literal("function"),
  function: z
    .looseObject({ name: filledText.describe("The name by which the model calls it.") })
    .describe("The function's name, its description, and its parameters as a JSON Schema."),
});
export type Tool = z.infer<typeof toolSchema>;

const promptFileSchema = z.strictObject({
  file: filledText.describe("The path of a text file, relative to the task file."),
});

/** One line of a task file. */
export const taskLineSchema = z.looseObject({
  id: filledText.optional().describe("The task's name in results. By default, a hash of the shards."),
  system: z
    .union([z.string(), promptFileSchema], { error: 'must be a text, or {"file": "prompt.txt"}.' })
    .optional()
    .describe('The system prompt, the same in every view: a text, or {"file": path}.'),
  shards: z
    .array(filledText)
    .min(1, "is empty. Add one text for each user turn.")
    .describe("The user turns, in order. The first states the intent, and each later one adds a fact.")
    .meta({ examples: [["What I want.", "One fact.", "Another fact."]] }),
  full: filledText
    .optional()
    .describe("The whole task as one message. Without it, the full view is the cleaned one."),
  closing: filledText
    .optional()
    .describe('Added to the last user turn in every view, such as "Now give the whole answer."'),
  expect: expectSchema.optional().describe("The checks on the last reply. All of them must hold."),
  tools: z.array(toolSchema).optional().describe("Functions for the model, in OpenAI's shape."),
  tags: z.array(filledText).optional().describe("Labels that group results."),
});
export type TaskLine = z.infer<typeof taskLineSchema>;

/** A task that is ready to run: it has an id, and its system prompt is a text. */
export const taskSchema = taskLineSchema.extend({ id: z.string(), system: z.string().optional() });
export type Task = z.infer<typeof taskSchema>;

/** Lines and columns count from 1. */
export interface Problem {
  line: number;
  column: number;
  /** The end is exclusive. */
  endLine: number;
  endColumn: number;
  severity: "error" | "warning";
  message: string;
}

/** As the editor counts, from 0. */
export interface Position {
  line: number;
  character: number;
}

export interface Range {
  start: Position;
  end: Position;
}

/** A broken record costs its own task only. */
export interface TaskFile {
  entries: { task: Task; line: number; range: Range }[];
  problems: Problem[];
}
