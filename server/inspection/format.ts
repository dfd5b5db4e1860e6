// What is kept of a chat's blame and heat map. Rates and effects are in points, from 0 to 100.
import { z } from "zod";
import { expectSchema } from "../grading/expect";

export const INSPECTION_FORMAT = 1;

const estimate = {
  /** The success rate without it, less the rate with it. Null until both have samples. */
  effect: z.number().nullable(),
  low: z.number(),
  high: z.number(),
  without: z.number().nullable(),
  with: z.number().nullable(),
  /** The pairs of samples behind the figures. */
  samples: z.int(),
};

const replyEffectSchema = z.object({
  turn: z.int(),
  /** Its index in the chat's messages. */
  message: z.int(),
  ...estimate,
  /** In a long chat, the replies that were only measured together. Its own `effect` is then an even share. */
  stretch: z.object({ first: z.int(), last: z.int(), ...estimate }).optional(),
  /** The next user turn seems to lean on this reply, in these words, so deleting it loses information. */
  leanedOn: z.string().optional(),
});
export type ReplyEffect = z.infer<typeof replyEffectSchema>;

/** "spread" is harm that no single reply accounts for, and "helps" is a reply that raises the success rate,
 * perhaps by undoing an earlier one. */
const findingSchema = z.enum(["culprit", "spread", "helps", "never", "always", "unclear", "unmeasured"]);
export type BlameFinding = z.infer<typeof findingSchema>;

const provenance = { format: z.literal(INSPECTION_FORMAT), created: z.iso.datetime(), model: z.string() };

export const blameSchema = z.object({
  ...provenance,
  state: z.enum(["running", "finished", "cancelled"]),
  expect: expectSchema,
  /** Everything else that decides the samples. */
  settings: z.record(z.string(), z.unknown()),
  /** One for each reply before the last. The intervals hold together, 95 times in 100. */
  turns: z.array(replyEffectSchema),
  /** Null until it has finished. */
  finding: findingSchema.nullable(),
  /** The reply where it went wrong, if the finding is "culprit". */
  culprit: z.int().nullable(),
  verdict: z.string(),
  /** What a reader should know before trusting the figures, a sentence each. */
  notes: z.array(z.string()),
  /** Samples drawn, and those planned so far. Another round adds to the plan. */
  done: z.int(),
  planned: z.int(),
  errors: z.int(),
});
export type Blame = z.infer<typeof blameSchema>;

/** Tokens that split a character are given as one. Offsets are in UTF-16 units, as in JavaScript. */
const heatTokenSchema = z.object({
  start: z.int(),
  end: z.int(),
  /** In nats: its log-probability with the earlier replies, less that without them. */
  heat: z.number(),
});
export type HeatToken = z.infer<typeof heatTokenSchema>;

const replyHeatSchema = z.object({
  turn: z.int(),
  message: z.int(),
  /** MAIGO's δ: the mean heat of the reply's tokens. */
  delta: z.number(),
  /** MAIGO's w. The last reply is the answer, which has none. */
  weight: z.number().nullable(),
  tokens: z.array(heatTokenSchema),
});
export type ReplyHeat = z.infer<typeof replyHeatSchema>;

export const heatSchema = z.object({
  ...provenance,
  state: z.literal("scored"),
  replies: z.array(replyHeatSchema),
  notes: z.array(z.string()),
});
export type Heat = z.infer<typeof heatSchema>;
