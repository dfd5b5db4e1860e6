import { z } from "zod";
import { DEFAULT_MODEL } from "../runs/format";
import { taskSchema } from "../tasks/task";

export const JOB_FORMAT = 1;

/** How a model is trained. A preset gives every value, and a user may replace any. */
export const recipeSchema = z.object({
  steps: z.int().min(1),
  /** Conversations in a step. */
  batch: z.int().min(1),
  learningRate: z.number().positive(),
  rank: z.int().min(1),
  alpha: z.int().min(1),
  /** The share of itself that the teacher keeps at each step. */
  ema: z.number().min(0).max(1),
  /** The chance that a step trains on one-message tasks instead. */
  preservation: z.number().min(0).max(1),
  /** Whether the teacher reads the user's turns as one message or several. */
  teacherTurns: z.enum(["joined", "separate"]),
  middleTokens: z.int().min(1),
  answerTokens: z.int().min(1),
  validateEvery: z.int().min(1),
  /** A step's conversations are played together, and then learnt from in this many updates. */
  updates: z.int().min(1),
  /** With "linear", the learning rate falls to nothing by the last step. */
  schedule: z.enum(["constant", "linear"]),
  /** Which of a conversation's middle turns are trained on. */
  middleTurns: z.enum(["none", "one", "all"]),
  middleLoss: z.enum(["jensen-shannon", "reverse-kl"]),
  weighting: z.enum(["reliability", "uniform"]),
  /** For the answer, the teacher reads the user's turns and then the full task, or the full task alone. */
  reference: z.enum(["restated", "full"]),
  /** Under 1, the student learns the teacher's likelier tokens alone. */
  teacherTemperature: z.number().positive(),
});
export type Recipe = z.infer<typeof recipeSchema>;

/** The paper's objective. A job that does not state one of these was trained so. */
export const PUBLISHED = {
  updates: 1,
  schedule: "constant",
  middleTurns: "one",
  middleLoss: "jensen-shannon",
  weighting: "reliability",
  reference: "restated",
  teacherTemperature: 1,
} satisfies Partial<Recipe>;

/** What a user chooses. */
export const choicesSchema = z.object({
  model: z.string().default(DEFAULT_MODEL),
  preset: z.enum(["default", "paper-objective", "paper"]).default("default"),
  seed: z.int().default(0),
  /** At most so many tasks are held out. */
  validationTasks: z.int().min(1).default(64),
  testTasks: z.int().min(1).default(300),
  ...recipeSchema.partial().shape,
});
export type Choices = z.infer<typeof choicesSchema>;
export type ChoicesInput = z.input<typeof choicesSchema>;

/** `job.json` */
export const jobSchema = z.object({
  format: z.literal(JOB_FORMAT),
  created: z.iso.datetime(),
  /** The task file's name, without its folder. */
  source: z.string(),
  choices: choicesSchema,
  recipe: z
    .looseObject({})
    .transform((stored): unknown => ({ ...PUBLISHED, ...stored }))
    .pipe(recipeSchema),
  /** Of the base model's weights. */
  digest: z.string(),
  /** transformers' `model_type`, such as "llama". */
  architecture: z.string(),
  splits: z.object({ training: z.int(), validation: z.int(), test: z.int() }),
  /** The held-out tasks have checks. Without them, checkpoints are compared by δ and drift. */
  graded: z.boolean(),
});
export type Job = z.infer<typeof jobSchema>;

/** One line of a job's `snapshot.jsonl`. */
export const splitTaskSchema = z.object({
  split: z.enum(["training", "validation", "test"]),
  task: taskSchema,
});

const messagesSchema = z.array(
  z.object({ role: z.enum(["system", "user", "assistant"]), content: z.string() }),
);

/** A reply that was trained on, with what each side saw before it. */
const lessonSchema = z.object({
  branch: z.enum(["middle", "answer", "preservation"]),
  student: messagesSchema,
  teacher: messagesSchema,
  reply: z.string(),
  delta: z.number(),
  weight: z.number(),
});
export type ShownLesson = z.infer<typeof lessonSchema>;

/** Every figure is a mean over the step's conversations. Steps count from 1. */
const stepSchema = z.object({
  step: z.int(),
  /** A step has the middle and answer branches, or the preservation branch. */
  loss: z.object({ middle: z.number(), answer: z.number(), preservation: z.number() }).partial(),
  /** Of the middle turns that were trained on. */
  delta: z.number().optional(),
  weight: z.number().optional(),
  entropy: z.number(),
  replyTokens: z.number(),
  /** The shares of last replies that reached their limit, and that were empty. */
  cut: z.number(),
  empty: z.number(),
  /** Conversations left out because they did not fit the context. */
  skipped: z.int(),
  seconds: z.number(),
  /** Generated tokens over the whole step's time. */
  tokensPerSecond: z.number(),
});
export type StepFigures = z.infer<typeof stepSchema>;

/** With checks: the two scores, in points. Without: δ and drift, in nats a token. */
const measuresSchema = z.union([
  z.object({ full: z.number(), sharded: z.number() }),
  z.object({ delta: z.number(), drift: z.number() }),
]);
export type Measures = z.infer<typeof measuresSchema>;

/** Step 0 is the base model. */
const validationSchema = z.object({ step: z.int(), seconds: z.number(), measures: measuresSchema });
export type Validation = z.infer<typeof validationSchema>;

const effectSchema = z.object({ difference: z.number(), low: z.number(), high: z.number() });

const verdictSchema = z.object({
  /** In plain words, with the intervals. */
  text: z.string(),
  /** "unproven" when the intervals allow either. */
  finding: z.enum(["helped", "unproven", "did-not-help", "harmed"]),
  /** The step whose checkpoint became `adapter/`. */
  kept: z.int(),
  /** Why training ended before its last step. */
  halted: z.string().optional(),
  /** Conversations of the test that ended in an error. */
  errors: z.int(),
  /** On the test split. */
  before: measuresSchema,
  after: measuresSchema,
  /** After minus before, paired by task: full and sharded, or else δ. */
  change: z.object({ full: effectSchema, sharded: effectSchema, delta: effectSchema }).partial(),
});
export type Verdict = z.infer<typeof verdictSchema>;

/** One line of `events.jsonl`. */
export const eventSchema = z.discriminatedUnion("type", [
  /** Voids every earlier event about a later step than its checkpoint's. */
  z.object({ type: z.literal("started"), step: z.int() }),
  z.object({ type: z.literal("phase"), message: z.string(), fraction: z.number().optional() }),
  stepSchema.extend({ type: z.literal("step"), lessons: z.array(lessonSchema) }),
  validationSchema.extend({ type: z.literal("validation") }),
  z.object({ type: z.literal("halted"), reason: z.string() }),
  z.object({ type: z.literal("stopped") }),
  z.object({ type: z.literal("failed"), message: z.string(), fix: z.string().optional() }),
  z.object({ type: z.literal("finished"), verdict: verdictSchema }),
]);
export type JobEvent = z.infer<typeof eventSchema>;
