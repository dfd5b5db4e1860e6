// Scores and differences are in points, from 0 to 100, and intervals are 95%.
import type { ViewName } from "../conversation/views";
import type { Key, Manifest, Settings } from "../runs/format";

export type Conditions = Pick<Settings, "views" | "samples" | "protocol" | "temperature" | "maxTokens"> &
  Pick<Manifest, "logged">;

export interface Effect {
  difference: number;
  low: number;
  high: number;
}

/** Of the model under test. A judge or a simulated user is no part of it. */
export interface Cost {
  calls: number;
  promptTokens: number;
  replyTokens: number;
  /** 0 in a run that recorded no times. */
  seconds: number;
}

/** The figures are null while no conversation counts. */
export interface ViewSummary {
  score: number | null;
  low: number | null;
  high: number | null;
  n: number;
  errors: number;
  cut: number;
  unanswered: number;
  /** Null with one sample, as is unreliability. */
  aptitude: number | null;
  unreliability: number | null;
  /** Percentiles 10, 25, 50, 75 and 90 of a task's samples, each averaged over the tasks. */
  percentiles: [number, number, number, number, number] | null;
  /** The mean of a whole conversation. */
  cost: Cost | null;
  /** The mean from the user's last turn to the answer, which is what a remedy makes dearer. */
  answerCost: Cost | null;
}

export interface Summary {
  views: Partial<Record<ViewName, ViewSummary>>;
  /** Contamination is cleaned minus sharded, and gap is full minus sharded. Each needs both its views. */
  effects: { contamination?: Effect; gap?: Effect };
}

/** One task, or all tasks with one tag. */
export interface Breakdown {
  name: string;
  scores: Partial<Record<ViewName, number>>;
  /** Cleaned minus sharded; without the cleaned view, full minus sharded. */
  damage: number | null;
  errors: number;
}

/** A remedy against the sharded view. Its extras are those of the answer; null where nothing was recorded. */
export interface Recovery {
  view: ViewName;
  recovered: Effect;
  extraTokens: number | null;
  extraSeconds: number | null;
}

export interface SymptomGroup {
  label: string;
  /** The mean, in the symptom's unit. */
  value: number;
  count: number;
  /** The conversations that show it most. */
  examples: (Key & { value: number })[];
}

export interface Symptom {
  name: "earlyAnswers" | "answerBloat" | "lostMiddle" | "verbosity";
  title: string;
  /** What tells the groups apart. */
  by: string;
  unit: "points" | "characters" | "% used";
  finding: string;
  groups: SymptomGroup[];
}

export interface Published {
  rows: Pick<Breakdown, "name" | "scores">[];
  overall: string;
  /** Whether this run can be set beside them, in two or three words; `caveat` adds why. */
  standing: string;
  caveat: string;
}

export interface Analysis extends Summary {
  /** One sentence that says what the interval allows. */
  verdict: string;
  /** What a reader should know before trusting the figures, a sentence each. */
  notes: string[];
  /** Each distinct error message, most frequent first, with one task that met it. */
  errors: { message: string; count: number; task: string }[];
  /** Worst damage first. `intent` is the first shard. */
  tasks: (Breakdown & { intent: string })[];
  tags: (Breakdown & { tasks: number })[];
  /** The benchmark's kinds of task, and then their mean. `retained` is sharded in percent of full. */
  kinds: (Pick<Breakdown, "name" | "scores"> & { tasks: number; retained: number | null })[];
  /** Best first. */
  remedies: Recovery[];
  /** Those that can be measured. */
  symptoms: Symptom[];
  /** For a run of the benchmark's tasks. */
  published?: Published;
}
