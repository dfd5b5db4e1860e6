import type { FixManifest } from "../comparison/fix/format";
import type { Format } from "../documents/export";
import type { Forwarded } from "./bridge";
import type { Remedy } from "./failures";
import type {
  Activity,
  Effect,
  Execution,
  Experiment,
  Preparation,
  RunEnding,
  RunStatus,
  Summary,
  ViewName,
} from "./runs";

export type { FixManifest, Format };

export interface NamedPrompt {
  name: string;
  text: string;
}

/** A run among others. Its label says what sets it apart from them. */
export type LabelledRun = RunStatus & { label: string };

/** B minus A, over the tasks that both have graded. */
export interface ViewChange extends Effect {
  before: number;
  after: number;
  /** The fall stands out even after allowing for the number of views. */
  regressed: boolean;
}

/** A task that was mostly right in one run and mostly wrong in the other. */
export interface Flip {
  task: string;
  intent: string;
  view: ViewName;
  before: number;
  after: number;
}

export interface SettingChange {
  setting: string;
  before: string;
  after: string;
}

export interface Comparison {
  runs: [a: LabelledRun, b: LabelledRun];
  /** Empty when nothing can be compared. */
  views: Partial<Record<ViewName, ViewChange>>;
  /** The number of tasks compared. */
  tasks: number;
  verdict: string;
  changes: SettingChange[];
  /** Set when several settings changed, so that none can be given the credit. */
  warning?: string;
  notes: string[];
  /** The largest falls first, and the largest rises last. */
  flipped: Flip[];
  /** Why a gate cannot pass on these runs, whatever their scores. */
  obstacles: string[];
}

/** Several runs in one table. */
export interface Standings {
  views: ViewName[];
  /** The view in which each run is held against the first. */
  focus: ViewName | undefined;
  rows: (LabelledRun & Summary & { lead?: Effect })[];
}

/** Every combination of these is one run. An empty list leaves the experiment as it is. */
export interface Variations {
  models: string[];
  /** Files that replace the tasks' system prompt. */
  systems: string[];
  /** Added to it: the library's names, files, or "none". */
  prompts: string[];
}

export interface PlannedRun {
  label: string;
  experiment: Experiment;
  folder: string;
  calls: number;
}

export interface FixRequest {
  experiment: Experiment;
  /** Views and the library's prompts, by name. All of them by default. */
  remedies?: string[];
  /** Files with more prompts to try. */
  prompts?: string[];
  /** Names the tasks, where their file's name does not. */
  source?: string;
}

export interface FixPlan {
  choosing: number;
  heldOut: number;
  remedies: string[];
  /** If no remedy is dropped. */
  mostCalls: number;
}

/** For one answer: from the user's last turn to the reply, hidden calls included. */
export interface Expense {
  tokens: number;
  seconds: number;
}

/** A remedy against the chat as it is, on the same tasks. */
export interface Trial {
  tasks: number;
  before: number;
  after: number;
  gain: Effect;
  extra: Expense;
  /** The gain, less a charge for what it costs. */
  merit: number;
}

export interface RankedRemedy {
  name: string;
  summary: string;
  /** Absent while nothing is graded. */
  trial?: Trial;
  /** The round after which it was dropped, from 1. */
  dropped?: number;
  /** Its latest run and the baseline's, once both exist. */
  runs?: [baseline: string, remedy: string];
}

export type FixFinding = "confirmed" | "not-confirmed" | "too-few-tasks" | "nothing-helped";

export interface FixReport {
  folder: string;
  manifest: FixManifest;
  state: RunStatus["state"];
  /** Absent until the search has finished. */
  finding?: FixFinding;
  verdict: string;
  notes: string[];
  /** Best first, on the tasks used for choosing. */
  ranking: RankedRemedy[];
  /** Its trial and runs are those of the held-out tasks. */
  winner?: RankedRemedy;
  snippets?: Record<"typescript" | "python", string>;
  /** Conversations that ended in an error. */
  failed: number;
}

export type FixListing =
  | Pick<FixReport, "folder" | "manifest" | "state" | "finding" | "verdict" | "winner">
  | { folder: string; unreadable: string };

/** What can be exported. */
export type Subject = { run: string } | { compared: [a: string, b: string] } | { fix: string };

export interface ComparisonCalls {
  "comparison/pair"(params: { folders: [a: string, b: string] }): Comparison;
  /** Leaves out the folders that hold no run yet. */
  "comparison/standings"(params: { folders: string[] }): Standings;
  /** Touches no model. The same request gives the same folders, so that it resumes. */
  "comparison/plan"(params: {
    experiment: Experiment;
    variations: Variations;
    workspace: string;
  }): PlannedRun[];
  "comparison/export"(params: { subject: Subject; format: Format; path: string }): null;
  /** The views that are remedies, and then the library's prompts. */
  "fixes/remedies"(params: object): { name: string; summary: string; prompt?: string }[];
  /** The search on a finished fine-tune: its adapter, and the tasks that it never trained on. */
  "fixes/forJob"(params: { folder: string }): FixRequest;
  /** Touches no model, and proposes a new folder under the workspace's `.unlost/fixes`. */
  "fixes/plan"(params: { request: FixRequest; workspace: string }): FixPlan & { folder: string };
  /** Makes the folder, and touches no model. */
  "fixes/create"(params: { request: FixRequest; folder: string }): null;
  /** Starts or resumes. */
  "fixes/search"(params: { folder: string; execution: Execution }): RunEnding;
  "fixes/report"(params: { folder: string }): FixReport;
  /** Newest first. */
  "fixes/list"(params: { workspace: string }): FixListing[];
}

export interface ComparisonEvents {
  "fixes/progress": { folder: string; progress: Preparation };
}

/** The extension tells a comparison's or a search's page. */
export interface ToResultPage {
  /** The tab's key, by which it is found after a reload. */
  folder: string;
  /** Changes when the files may have, so that the page asks again. */
  version: number;
  activity: Activity | undefined;
}

/** What both pages may ask for. */
export interface ResultActions {
  /** Comes each time the page loads. */
  "page/ready"(params: object): void;
  "page/act"(params: { action: "stop" | "resume" | "log" }): void;
  "page/mend"(params: { remedy: Remedy }): void;
  "page/export"(params: { subject: Subject }): void;
  "page/openRun"(params: { folder: string }): void;
  "page/copy"(params: { text: string }): void;
}

export type ComparisonPage = Forwarded<"comparison/pair" | "runs/conversations"> &
  Forwarded<"comparison/standings", "folders">;

export type FixPage = Forwarded<"fixes/report", "folder">;
