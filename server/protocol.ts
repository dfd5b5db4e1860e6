// Every message between the extension, the worker and the webview, typed once.
import type { Analysis } from "./analysis/types";
import type { Access, ModelChoice, Preparation } from "./backends/backend";
import type { ViewName } from "./conversation/views";
import type { Fix } from "./failure";
import type { Manifest, Result, SettingsInput } from "./runs/format";
import type { Problem } from "./tasks/task";
import type {
  ChoicesInput,
  Job,
  Recipe,
  ShownLesson,
  StepFigures,
  Validation,
  Verdict,
} from "./training/format";

export type * from "./analysis/types";
export type { Grade } from "./grading/expect";
export type { Message } from "./conversation/messages";
export type { Measures } from "./training/format";
export type { ChoicesInput, Job, Recipe, ShownLesson, StepFigures, Validation, Verdict };
export type { Turn } from "./runs/format";
export type { Access, Fix, Manifest, ModelChoice, Problem, Result, SettingsInput, ViewName };

/** How a run is carried out. None of it changes the results, so a resumed run may differ in it. */
export interface Execution {
  access: Access;
  /** For the helper model, where it is on another server. */
  helperUrl?: string;
  helperKey?: string;
  concurrency?: number;
  /** The run stops, resumably, once its replies add up to this many tokens. */
  tokenBudget?: number;
}

export interface Experiment {
  /** The task file's path. */
  tasks: string;
  /** Runs only the task with this id. */
  only?: string;
  /** Runs only the first so many tasks. */
  limit?: number;
  settings: SettingsInput;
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

export interface FineTune {
  /** The task file's path. */
  tasks: string;
  /** A second task file to test on, in place of a part of the first. */
  test?: string;
  /** Replaces every task's system prompt. */
  system?: string;
  choices: ChoicesInput;
}

export interface JobPlan extends Pick<Job, "recipe" | "splits" | "graded"> {
  device: string;
  /** Of training, with short replies and with long ones. */
  seconds: [short: number, long: number];
  memoryBytes: number;
  diskBytes: number;
  /** What to know before starting, a sentence each. */
  warnings: string[];
}

export interface JobStatus {
  folder: string;
  job: Job;
  /** An interrupted job's process was killed. Stopped, interrupted and failed jobs can resume. */
  state: "running" | "stopped" | "interrupted" | "failed" | "finished";
  /** What a running job is doing: waiting its turn, downloading, training, validating or testing. */
  phase?: Preparation;
  /** Steps done. */
  step: number;
  /** The recipe's steps, or fewer if training ended early. */
  lastStep: number;
  secondsLeft: number | null;
  failure?: FailureData & { message: string };
  verdict?: Verdict;
}

export interface Dashboard extends JobStatus {
  steps: StepFigures[];
  validations: Validation[];
  /** From one conversation of the latest step that played any. */
  lessons: ShownLesson[];
  /** The test split's runs, which open as any run does. */
  runs: { before?: string; after?: string };
  /** The file that the job's process prints to. */
  log: string;
}

export type JobListing = JobStatus | { folder: string; unreadable: string };

/** Where a fine-tuned model goes. Paths must not exist yet. */
export interface Destinations {
  /** A folder for the PEFT adapter. */
  adapter?: string;
  /** A folder for the merged safetensors. */
  merged?: string;
  gguf?: string;
  /** A model's name in Ollama. */
  ollama?: string;
}

/** The `data` of a failed request. */
export interface FailureData {
  fix?: Fix;
}

/** The extension asks, and the worker answers. Cancelling a run's request stops the run. */
export interface Calls {
  /** `text` is the editor's copy, where it has one. */
  "tasks/outline"(params: { path: string; text?: string }): {
    tasks: { id: string; line: number; intent: string; turns: number }[];
    problems: Problem[];
  };
  "tasks/families"(params: null): { name: string; description: string }[];
  /** Refuses to replace a file unless `overwrite` is set. */
  "tasks/generate"(params: {
    family: string;
    count: number;
    seed: number;
    difficulty?: number;
    out: string;
    overwrite?: boolean;
  }): { tasks: number };
  "models/list"(params: { kind: "hf" | "ollama" | "openai"; access: Access }): ModelChoice[];
  /** Touches no model, and proposes a new folder under the workspace's `.unlost/runs`. */
  "runs/plan"(params: { experiment: Experiment; workspace: string }): Plan & { folder: string };
  "runs/start"(params: { experiment: Experiment; folder: string; execution: Execution }): RunEnding;
  /** Plays what is missing, and what ended in an error. */
  "runs/resume"(params: { folder: string; execution: Execution }): RunEnding;
  /** Newest first. */
  "runs/list"(params: { workspace: string }): RunListing[];
  /** Null until the model is ready and the run has its folder. */
  "runs/report"(params: { folder: string }): Report | null;
  "runs/conversations"(params: { folder: string; task: string }): TaskConversations;
  /** Hugging Face models that an `ollama:` or `openai:` model may have come from, likeliest first. */
  "models/sources"(params: { model: string; access: Access }): ModelChoice[];
  /** Fails with advice if the job cannot fit. It may set up Python, so it reports progress and can be cancelled. */
  "jobs/plan"(params: {
    fineTune: FineTune;
    workspace: string;
    access: Access;
  }): JobPlan & { folder: string };
  /** Answers once the job's own process runs. From then on, its folder tells everything. */
  "jobs/start"(params: { fineTune: FineTune; folder: string; access: Access }): null;
  "jobs/resume"(params: { folder: string; access: Access }): null;
  /** Answers at once; the job stops after saving a checkpoint. */
  "jobs/stop"(params: { folder: string }): null;
  /** Newest first. */
  "jobs/list"(params: { workspace: string }): JobListing[];
  "jobs/dashboard"(params: { folder: string }): Dashboard;
  /** `access.url` is Ollama's. Without `overwrite`, a name that Ollama has fails with the fix "overwrite". */
  "jobs/export"(params: {
    folder: string;
    to: Destinations;
    overwrite?: boolean;
    access: Access;
  }): Destinations;
}

/** The worker tells the extension. */
export interface Events {
  "runs/progress": { folder: string; progress: RunProgress };
  "runs/text": { folder: string; text: LiveText };
  /** How a `jobs/plan`, `jobs/start` or `jobs/export` request is getting on. */
  "jobs/progress": { request: "jobs/plan" | "jobs/start" | "jobs/export"; progress: Preparation };
}

export type Params<Method extends keyof Calls> = Parameters<Calls[Method]>[0];
export type Answer<Method extends keyof Calls> = ReturnType<Calls[Method]>;

/** One turn of a conversation that is still being written. */
export type LiveTurn = Omit<LiveText, "piece"> & { reply: string };

/** A button that mends a failure. */
export type Remedy = Exclude<Fix, "overwrite"> | "get-ollama";

/** An error as the user sees it: its message, and the buttons that mend it. */
export interface Failed {
  state: "failed";
  message: string;
  remedies: { remedy: Remedy; label: string }[];
}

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
  | { type: "stop" | "resume" | "log" }
  | { type: "mend"; remedy: Remedy };

/** The extension tells the dashboard's webview. `dashboard` is null when the folder cannot be read. */
export interface ToDashboard {
  folder: string;
  dashboard: Dashboard | null;
  failure: Failed | undefined;
}

/** The dashboard's webview tells the extension. `show` comes each time the page loads. */
export type FromDashboard =
  | { type: "show" | "stop" | "resume" | "log" | "ollama" | "export" | "before" | "after" }
  | { type: "mend"; remedy: Remedy };
