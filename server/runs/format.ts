import { z } from "zod";
import { viewNames } from "../conversation/views";
import { gradeSchema } from "../grading/expect";

export const RUN_FORMAT = 1;
export const DEFAULT_MODEL = "hf:HuggingFaceTB/SmolLM2-360M-Instruct";

/** Everything that decides a run's results. Two runs share a folder only if all of it is equal. */
export const settingsSchema = z.object({
  model: z.string().default(DEFAULT_MODEL),
  adapter: z.string().optional(),
  /** Judges `rubric` checks, in place of the model under test. */
  helperModel: z.string().optional(),
  protocol: z.literal("final", 'Only "final" is supported').default("final"),
  views: z
    .array(z.enum(viewNames))
    .min(1)
    .overwrite((chosen) => viewNames.filter((view) => chosen.includes(view)))
    .default(["full", "sharded", "cleaned"]),
  samples: z.int().min(1).max(10_000).default(4),
  seed: z.int().default(0),
  temperature: z.number().min(0).default(1),
  topK: z.int().min(0).default(20),
  topP: z.number().gt(0).max(1).default(0.95),
  maxTokens: z.int().min(1).default(1000),
  think: z.boolean().default(false),
  context: z.int().min(1).optional(),
  /** Replaces every task's system prompt. */
  system: z.string().optional(),
});
export type Settings = z.infer<typeof settingsSchema>;
export type SettingsInput = z.input<typeof settingsSchema>;

const modelInfoSchema = z.object({
  digest: z.string().nullable(),
  address: z.string().optional(),
  server: z.string(),
  context: z.number().nullable(),
  remoteHost: z.string().optional(),
});

/** `run.json` */
export const manifestSchema = z.object({
  format: z.literal(RUN_FORMAT),
  created: z.iso.datetime(),
  /** The task file's name, without its folder. */
  source: z.string(),
  taskCount: z.int(),
  settings: settingsSchema,
  model: modelInfoSchema,
  helper: modelInfoSchema.optional(),
});
export type Manifest = z.infer<typeof manifestSchema>;

const turnSchema = z.object({
  user: z.string(),
  reply: z.string(),
  reasoning: z.string().optional(),
  cut: z.boolean(),
  promptTokens: z.number(),
  replyTokens: z.number(),
  /** Absent when the task has no check. */
  grade: gradeSchema.optional(),
});
export type Turn = z.infer<typeof turnSchema>;

/** One line of `results.jsonl`. Its score is the last turn's grade, unless it has an error. */
export const resultSchema = z.object({
  task: z.string(),
  view: z.enum(viewNames),
  /** From 0. */
  sample: z.int(),
  turns: z.array(turnSchema),
  error: z.string().optional(),
  /** The view that sends the very same turns, and whose conversation this repeats. */
  sameAs: z.enum(viewNames).optional(),
});
export type Result = z.infer<typeof resultSchema>;
