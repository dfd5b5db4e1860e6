import type { Analysis } from "../analysis/types";
import type { Access, ModelChoice, Preparation } from "../backends/backend";
import type { ViewName } from "../conversation/views";
import type { Reach } from "../grading/databases";
import type { Key, Manifest, Result, SettingsInput } from "../runs/format";
import type { BenchmarkKind } from "../tasks/benchmark";
import type { Failed, Remedy } from "./failures";
import type { BackendKind } from "./models";

export type * from "../analysis/types";
export type { Grade } from "../grading/expect";
export type { Message } from "../conversation/messages";
export type { Turn } from "../runs/format";
export type { Access, Key, Manifest, ModelChoice, Preparation, Result, SettingsInput, ViewName };

/** How a run is carried out. None of it changes the results, so a resumed run may differ in it. */
export interface Execution extends Reach {
  access: Access;
  /** For the helper model, where it is on another server. */
  helperUrl?: string;
  helperKey?: string;
  concurrency?: number;
  /** The run stops, resumably, once its replies add up to this many tokens. */
  tokenBudget?: number;
}

export interface Experiment extends Reach {
  /** The task file's path. */
  tasks: string;
  /** Runs only the tasks with these ids. */
  only?: string | string[];
  /** Runs only the tasks that have one of these tags. */
  tags?: string[];
  /** Runs each task once for each number of turns. */
  gradual?: boolean;
  /** Runs only the first so many tasks; with `tags`, so many of each tag. */
  limit?: number;
  settings: SettingsInput;
  promptName?: string;
}

export interface Plan {
  tasks: number;
  conversations: number;
  calls: number;
}

export type RunProgress =
  | ({ phase: "preparing" } & Preparation)
  | { phase: "running"; calls: number; totalCalls: number; tokens: number; secondsLeft: number | null };

export type RunEnding = "finished" | "cancelled" | "budget";

export interface RunStatus {
  folder: string;
  manifest: Manifest;
  /** Running may be in another process. A stopped run has conversations left. */
  state: "running" | "stopped" | "finished";
  /** Conversations with a result, errors included. */
  done: number;
  total: number;
  /** Conversations that ended in an error. */
  failed: number;
}

export type Report = RunStatus & Analysis;

export type RunListing =
  (RunStatus & Pick<Analysis, "effects" | "verdict">) | { folder: string; unreadable: string };

export interface TaskConversations {
  task: string;
  system: string | undefined;
  /** The check, as JSON. */
  expect: string | undefined;
  results: Result[];
}

/** A piece of a reply as it is written. Runs of one task send these. */
export interface LiveText {
  task: string;
  view: ViewName;
  sample: number;
  /** From 0. */
  turn: number;
  user: string;
  piece: string;
}

export interface Regrading extends Reach, Pick<Execution, "access"> {
  /** A run's folder, or a log. */
  folder: string;
  /** A task file whose checks take the place of the run's own. */
  tasks?: string;
  /** A model that takes the place of the run's judge. `access` is for the judge, whichever it is. */
  judge?: string;
  workspace: string;
  /** By default, a new folder under the workspace's `.unlost/runs`. */
  out?: string;
}

export interface Regraded {
  folder: string;
  /** Conversations whose score is not what it was. */
  changed: number;
}

export interface Downloaded {
  path: string;
  /** False if the file was there already. */
  fetched: boolean;
  tasks: number;
  kinds: Partial<Record<BenchmarkKind, number>>;
  /** Errors that `check` would name. */
  broken: number;
  missingDatabases: number;
  /** All this in words. */
  summary: string;
  /** How to supply the databases, while some are missing. */
  advice?: string;
}

export interface RunCalls {
  "models/list"(params: { kind: BackendKind; access: Access }): ModelChoice[];
  /** Touches no model, and proposes a new folder under the workspace's `.unlost/runs`. `tags` are the chosen tasks'. */
  "runs/plan"(params: {
    experiment: Experiment;
    workspace: string;
  }): Plan & { folder: string; tags: string[] };
  "runs/start"(params: { experiment: Experiment; folder: string; execution: Execution }): RunEnding;
  /** Plays what is missing, and what ended in an error. */
  "runs/resume"(params: { folder: string; execution: Execution }): RunEnding;
  /** Newest first. */
  "runs/list"(params: { workspace: string }): RunListing[];
  /** Null until the model is ready and the run has its folder. */
  "runs/report"(params: { folder: string }): Report | null;
  "runs/regrade"(params: Regrading): Regraded;
  "benchmark/download"(params: { workspace: string; databases?: string; hubToken?: string }): Downloaded;
  "runs/conversations"(params: { folder: string; task: string }): TaskConversations;
}

export interface RunEvents {
  "runs/progress": { folder: string; progress: RunProgress };
  /** Of grading a folder again, where a call is a conversation; or of a download into a workspace. */
  "benchmark/progress": { folder: string; progress: RunProgress };
  "runs/text": { folder: string; text: LiveText };
}

/** One turn of a conversation that is still being written. */
export type LiveTurn = Omit<LiveText, "piece"> & { reply: string };

/** What this window is doing to a run, or how that ended. */
export type Activity = ({ state: "working" } & Preparation) | { state: RunEnding } | Failed;

/** A run as its report shows it. `report` is null while the model is getting ready. */
export interface ShownRun {
  folder: string;
  source: string;
  model: string;
  /** The task's id, in a run of one task. */
  only?: string;
  report: Report | null;
}

/** The extension tells the report's webview. */
export type ToReport =
  | { type: "run"; run: ShownRun }
  | { type: "activity"; activity: Activity | undefined }
  | { type: "conversations"; conversations: TaskConversations }
  /** Each turn replaces what was sent for it before. */
  | { type: "live"; turns: LiveTurn[] };

/** The report's webview tells the extension. `show` comes each time the page loads or changes task. */
export type FromReport =
  | { type: "show"; task: string | undefined }
  | { type: "stop" | "resume" | "log" | "regrade" | "export" | "compare" }
  | { type: "inspect"; conversation: Key }
  | { type: "mend"; remedy: Remedy };
