// One line of an annotations file. Each line is a whole revision of one annotation and the highest revision
// stands, so the order of the lines never matters.
import { z } from "zod";

export const ANNOTATIONS_FORMAT = 1;

export const builtInLabels = [
  "premature answer",
  "wrong assumption",
  "ignored correction",
  "lost middle turn",
  "bloat",
];

/** Finds a message, or a span of it, again after the chat has changed. */
const anchorSchema = z.object({
  /** The message's index when it was annotated. */
  message: z.int().min(0),
  /** A fingerprint of that message. */
  digest: z.string(),
  /** `before` and `after` are the text around the quote. */
  span: z
    .object({ start: z.int().min(0), quote: z.string(), before: z.string(), after: z.string() })
    .optional(),
});
export type Anchor = z.infer<typeof anchorSchema>;

export const revisionSchema = z.object({
  format: z.literal(ANNOTATIONS_FORMAT),
  id: z.string(),
  revision: z.int().min(1),
  time: z.iso.datetime(),
  chat: z.string(),
  /** Absent for the chat as a whole. */
  anchor: anchorSchema.optional(),
  label: z.string().optional(),
  note: z.string().optional(),
  /** Overrules the grade of the anchored reply. */
  score: z.number().min(0).max(1).optional(),
  /** The overruled reply is the one that gives the chat its score. */
  decisive: z.literal(true).optional(),
  /** The measurement that proposed it. */
  reason: z.string().optional(),
  state: z.enum(["confirmed", "suggested", "dismissed", "removed"]),
});
export type Revision = z.infer<typeof revisionSchema>;
