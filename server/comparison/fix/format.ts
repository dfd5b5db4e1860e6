import { z } from "zod";
import { viewNames } from "../../conversation/views";
import { manifestSchema } from "../../runs/format";

export const FIX_FORMAT = 1;

/** A view, or a prompt added to the chat as it is. */
const remedySchema = z.object({
  name: z.string().regex(/^[\p{L}\p{N}][\p{L}\p{N}.-]*$/u),
  summary: z.string(),
  view: z.enum(viewNames),
  prompt: z.string().optional(),
});
export type Candidate = z.infer<typeof remedySchema>;

/** `fix.json`. Everything that was decided since is worked out again from the runs beside it. */
export const fixManifestSchema = manifestSchema.pick({ created: true, source: true, settings: true }).extend({
  format: z.literal(FIX_FORMAT),
  remedies: z.array(remedySchema).min(1),
  /** How many tasks each round adds, from the top of the snapshot. The tasks after those are held out. */
  rounds: z.array(z.int().min(1)).min(1),
  heldOut: z.int().min(0),
  /** Tasks of the file that take no part. */
  unchecked: z.int(),
  duplicates: z.int(),
});
export type FixManifest = z.infer<typeof fixManifestSchema>;
