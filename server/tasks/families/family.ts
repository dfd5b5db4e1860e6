import type { Expect } from "../../grading/expect";
import type { Random } from "../../random";

export const difficulties = [1, 2, 3, 4, 5] as const;
export type Difficulty = (typeof difficulties)[number];

/**
 * A task before it has an id. Its user turns say everything that the check relies on, since a run may
 * replace the system prompt.
 */
export interface Draft {
  /** Becomes a tag. */
  kind: string;
  system: string;
  shards: string[];
  full: string;
  closing: string;
  expect: Expect;
}

export interface Family {
  name: string;
  description: string;
  draft: (random: Random, difficulty: Difficulty) => Draft;
}
