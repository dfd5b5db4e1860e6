import { z } from "zod";
import { expectSchema } from "../grading/expect";

const toolSchema = z.looseObject({
  type: z.literal("function"),
  function: z.looseObject({ name: z.string() }),
});
export type Tool = z.infer<typeof toolSchema>;

/** One line of a task file. */
export const taskLineSchema = z.looseObject({
  id: z.string().optional(),
  system: z.union([z.string(), z.strictObject({ file: z.string() })]).optional(),
  shards: z.array(z.string()).min(1),
  full: z.string().optional(),
  closing: z.string().optional(),
  expect: expectSchema.optional(),
  tools: z.array(toolSchema).optional(),
  tags: z.array(z.string()).optional(),
});

/** A task that is ready to run: it has an id, and its system prompt is a text. */
export const taskSchema = taskLineSchema.extend({ id: z.string(), system: z.string().optional() });
export type Task = z.infer<typeof taskSchema>;

/** Lines and columns count from 1. */
export interface Problem {
  line: number;
  column: number;
  severity: "error" | "warning";
  message: string;
}

/** A broken record costs its own task only. */
export interface TaskFile {
  entries: { task: Task; line: number }[];
  problems: Problem[];
}
