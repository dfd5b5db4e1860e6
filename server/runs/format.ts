import { z } from "zod";
import { viewNames } from "../conversation/views";
import { gradeSchema } from "../grading/expect";
import type { Task } from "../tasks/task";

export const RUN_FORMAT = 1;
export const DEFAULT_MODEL = "hf:HuggingFaceTB/SmolLM2-360M-Instruct";

/** Everything that decides a run's results. Two runs share a folder only if all of it is equal. */
export const settingsSchema = z.object({
  model: z.string().default(DEFAULT_MODEL),
  adapter: z.string().optional(),
  /** Judges replies, and plays the user under the lic protocol, in place of the model under test. */
  helperModel: z.string().optional(),
  protocol: z.enum(["final", "lic"], 'Write "final" or "lic"').default("final"),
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
  /** Follows every task's system prompt. */
  addedSystem: z.string().optional(),
});
export type Settings = z.infer<typeof settingsSchema>;
export type SettingsInput = z.input<typeof settingsSchema>;

export const systemOf = (task: Task, { system, addedSystem }: Settings): string | undefined =>
  [system ?? task.system, addedSystem].filter(Boolean).join("\n\n") || undefined;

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
  /** Tells apart runs that differ only in their system prompt. */
  promptName: z.string().optional(),
  settings: settingsSchema,
  model: modelInfoSchema,
  helper: modelInfoSchema.optional(),
  /** The conversations come from a log of the benchmark, whose views are not paired. */
  logged: z.literal(true).optional(),
  /** The run whose replies these are, and the task file and the judge that took the place of its own. */
  regraded: z
    .object({
      from: z.string(),
      checks: z.string().optional(),
      unmatched: z.int().optional(),
      judge: z.string().optional(),
    })
    .optional(),
});
export type Manifest = z.infer<typeof manifestSchema>;

export const replyKinds = [
  "answer_attempt",
  "clarification",
  "interrogation",
  "discussion",
  "hedge",
  "refuse",
  "missing",
] as const;
export type ReplyKind = (typeof replyKinds)[number];

const turnSchema = z.object({
  user: z.string(),
  reply: z.string(),
  reasoning: z.string().optional(),
  cut: z.boolean(),
  promptTokens: z.number(),
  replyTokens: z.number(),
  /** Its share of the time for which the model was busy. */
  seconds: z.number().optional(),
  /** Absent when the task has no check, and under the lic protocol for a reply that is no attempt. */
  grade: gradeSchema.optional(),
  /** The reply began a fresh chat: it saw none of the turns before it. */
  fresh: z.literal(true).optional(),
  /** Under the lic protocol: what the helper took the reply for. */
  kind: z.enum(replyKinds).optional(),
  /** Under the lic protocol: the part of the reply that the helper named as its answer. */
  span: z.string().optional(),
  /** Under the lic protocol: the shard that this user turn revealed, from 0. */
  shard: z.int().optional(),
  /** The share of this user turn's facts that the last reply holds. */
  used: z.number().optional(),
});
export type Turn = z.infer<typeof turnSchema>;

/** One line of `results.jsonl`. Its score is the last grade among its turns, unless it has an error. */
export const resultSchema = z.compile(
  z.object({
    task: z.string(),
    view: z.enum(viewNames),
    /** From 0. */
    sample: z.int(),
    turns: z.array(turnSchema),
    /** Calls to the model that are no part of the chat: those that wrote a consolidated prompt. */
    hidden: z.array(turnSchema).optional(),
    error: z.string().optional(),
    /** The view that sends the very same turns, and whose conversation this repeats. */
    sameAs: z.enum(viewNames).optional(),
  }),
);
export type Result = z.infer<typeof resultSchema>;
export type Key = Pick<Result, "task" | "view" | "sample">;

/** The turn whose grade is the conversation's score. */
export const decidingTurn = (turns: Turn[]): Turn | undefined => turns.findLast(({ grade }) => grade);
