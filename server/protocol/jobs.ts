import type { Access, ModelChoice, Preparation } from "../backends/backend";
import type { Table } from "../documents/document";
import type {
  ChoicesInput,
  Job,
  Recipe,
  ShownLesson,
  StepFigures,
  Validation,
  Verdict,
} from "../training/format";
import type { Failed, FailureData, Remedy } from "./failures";

export type { Measures } from "../training/format";
export type { ChoicesInput, Job, Recipe, ShownLesson, StepFigures, Validation, Verdict };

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

export interface AblationRequest {
  /** The baseline. */
  fineTune: FineTune;
  /** Each is one of the paper's ablations or `SETTING=VALUE`, or several of these joined by commas. */
  variants: string[];
  /** How many, counting up from the baseline's. */
  seeds: number;
}

export interface AblationPlan extends Pick<JobPlan, "recipe" | "seconds" | "diskBytes" | "warnings"> {
  jobs: number;
}

export interface AblationStatus {
  folder: string;
  source: string;
  created: string;
  /** It has failed when only failed jobs are left. */
  state: "running" | "stopped" | "failed" | "finished";
  /** In the order of training. A waiting job has never started. */
  jobs: (JobStatus & { variant: string; seed: number; waiting: boolean })[];
}

export interface AblationSummary {
  title: string;
  subtitle: string;
  verdict: string;
  table: Table;
  notes: string[];
}

export type AblationReport = AblationStatus & { summary: AblationSummary };

export type AblationListing = AblationStatus | { folder: string; unreadable: string };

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

export interface JobCalls {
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
  /** This and `jobs/stop` take an ablation's folder too. */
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
  "ablations/variants"(params: null): { name: string; description: string }[];
  /** Why this is no variant, or null. */
  "ablations/objection"(params: { variant: string }): string | null;
  "ablations/plan"(params: {
    request: AblationRequest;
    workspace: string;
    access: Access;
  }): AblationPlan & { folder: string };
  "ablations/start"(params: { request: AblationRequest; folder: string; access: Access }): null;
  /** Newest first. */
  "ablations/list"(params: { workspace: string }): AblationListing[];
  "ablations/report"(params: { folder: string }): AblationReport;
}

export interface JobEvents {
  /** How a request is getting on. */
  "jobs/progress": {
    request: `${"jobs" | "ablations"}/${"plan" | "start"}` | "jobs/export";
    progress: Preparation;
  };
}

/** The extension tells the dashboard's webview. `dashboard` is null when the folder cannot be read. */
export interface ToDashboard {
  folder: string;
  dashboard: Dashboard | null;
  failure: Failed | undefined;
}

/** The dashboard's webview tells the extension. `show` comes each time the page loads. */
export type FromDashboard =
  | {
      type: "show" | "stop" | "resume" | "log" | "ollama" | "export" | "before" | "after" | "compare" | "fix";
    }
  | { type: "mend"; remedy: Remedy };

/** The extension tells an ablation's webview its report, or why there is none. */
export interface ToAblation {
  folder: string;
  shown: AblationReport | string;
}

export type FromAblation = { type: "show" } | { type: "stop" | "resume" } | { type: "open"; job: number };
