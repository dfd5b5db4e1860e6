import type { Access, Preparation } from "../backends/backend";
import type { ViewName } from "../conversation/views";
import type { Expect } from "../grading/expect";
import type { Range } from "../tasks/task";
import type { Effect } from "../analysis/types";
import type { Remedy } from "./failures";
import type { Activity, RunStatus } from "./runs";

export type { Range };

/** How a task's shards came about. It is kept in the task, under `made`. */
export type Making = { by: "model"; model: string } | { by: "sentences"; because: string };

export type ShardedPrompt = { shards: string[]; full: string; expect?: Expect; made: Making };

/** The model that shards. */
export interface SharderChoice {
  model: string;
  access: Access;
  context?: number;
  concurrency?: number;
}

/** `detail` counts the questions. */
export type ShardingStep = Preparation & { detail?: string };

/** What is left out is found by its name. */
export interface QuestionColumns {
  question?: string;
  /** Null for none. */
  answer?: string | null;
  /** Needed only for a number such as 1.234 in a file that may mean either. */
  decimal?: "point" | "comma";
}

export interface QuestionSurvey extends QuestionColumns {
  /** Each with its first value. */
  columns: { name: string; example: string }[];
  rows: number;
}

export interface ShardedFile {
  out: string;
  /** Tasks added by this call, and of those, the model's and the ones with no check. */
  tasks: number;
  byModel: number;
  unchecked: number;
  /** Questions that the task file had already. */
  present: number;
  /** Questions that are still to do, after a stop or an error of the model. */
  left: number;
  skipped: { where: string; reason: string }[];
}

/** Points, from 0 to 100. */
export interface ViewScore {
  view: ViewName;
  score: number;
  samples: number;
}

export interface Verification {
  /** `doubtful` misses the mark by no more than chance explains. `unsolved` fails in full too. */
  finding: "passed" | "failed" | "doubtful" | "unsolved";
  message: string;
}

export interface VerifiedRun {
  verdict: string;
  /** `unknown` tasks have no graded sample yet. */
  counts: Record<Verification["finding"] | "unknown", number>;
  tasks: ({ id: string; scores: ViewScore[] } & Verification)[];
}

/** What the workspace's runs say of a task as it is now written. */
export interface Standing {
  id: string;
  range: Range;
  /** The newest run that scored it. */
  folder: string;
  model: string;
  scores: ViewScore[];
  verification?: Verification & { model: string };
}

export interface Curve {
  verdict: string;
  notes: string[];
  points: {
    turns: number;
    score: number;
    low: number;
    high: number;
    /** Against one turn, paired. */
    change?: Effect;
    /** Those with so many shards. The others count with their most turns. */
    tasks: number;
  }[];
}

export interface TestOutcome {
  task: string;
  state: "passed" | "failed" | "errored";
  message: string;
  /** Of one sample that failed. */
  reply?: string;
  /** The same sample without the earlier replies, where the view is the contaminated one. */
  cleanedReply?: string;
}

export interface ShardingCalls {
  /** Writes nothing. `request` names the progress events. */
  "sharding/draft"(params: { prompt: string; sharder?: SharderChoice; request: string }): ShardedPrompt;
  /** The check that an answer becomes, and what is wrong with the shards. */
  "sharding/review"(params: { prompt: string; shards: string[]; answer: string }): {
    expect?: Expect;
    faults: string[];
  };
  "sharding/add"(params: { path: string; task: ShardedPrompt }): { id: string; line: number }[];
  "sharding/survey"(params: { path: string }): QuestionSurvey;
  /** Adds the questions that `out` lacks. Cancelled, it answers with what it has done. */
  "sharding/file"(params: {
    path: string;
    out: string;
    columns: QuestionColumns;
    sharder?: SharderChoice;
    request: string;
  }): ShardedFile & { summary: string };
  /** The ids of the tasks that have both a check and a one-message form. */
  "sharding/verifiable"(params: { path: string; only?: string }): string[];
  "sharding/verified"(params: { folder: string }): VerifiedRun;
  /** `gradual` is the file's newest run of gradual sharding. */
  "sharding/standings"(params: { path: string; workspace: string }): { tasks: Standing[]; gradual?: string };
  /** Null until the run has its folder. */
  "sharding/curve"(params: { folder: string }): (Curve & RunStatus) | null;
  /** The tasks that have ended since the last call, judged by one view. `last` forgets the run. */
  "sharding/tests"(params: { folder: string; view: ViewName; last: boolean }): TestOutcome[];
}

export interface ShardingEvents {
  "sharding/progress": { request: string; step: ShardingStep };
}

/** The extension tells the page of gradual sharding. */
export interface ToCurve {
  folder: string;
  curve: (Curve & RunStatus) | null;
  activity: Activity | undefined;
}

/** That page tells the extension. `show` comes each time it loads. */
export type FromCurve =
  { type: "show" | "stop" | "resume" | "log" | "report" } | { type: "mend"; remedy: Remedy };
