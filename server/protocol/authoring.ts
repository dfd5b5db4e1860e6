// The form view of a task.
import type { JSONPath } from "jsonc-parser";
import type { ViewName } from "../conversation/views";
import type { Grade } from "../grading/expect";
import type { TaskEdit } from "../tasks/edits";
import type { QuickFix } from "../tasks/problems";
import type { Problem, Range } from "../tasks/task";
import type { Forwarded } from "./bridge";
import type { Remedy } from "./failures";
import type { Execution } from "./runs";

export type { TaskEdit };

/** A task by its text, so that it is found wherever it has moved, and is left alone once it has changed. */
export interface FormTarget {
  json: string;
  /** How many other records have the very same text, and how many of those come before it. */
  twins: number;
  place: number;
}

/** An absent value is "". */
export interface FormFields {
  id: string;
  system: { text: string } | { file: string };
  shards: string[];
  full: string;
  closing: string;
  tags: string[];
  /** Each as JSON text, so that a large integer keeps its digits. */
  checks: Record<string, string>;
  /** Those that the form does not show. */
  otherKeys: string[];
}

export interface FormProblem extends Pick<Problem, "severity" | "message"> {
  path: JSONPath;
  fix?: QuickFix;
}

export interface ShownTask {
  index: number;
  line: number;
  id?: string;
  target: FormTarget;
  /** Why there are no `fields`. */
  obstacle?: string;
  fields?: FormFields;
  tagsInUse: string[];
  problems: FormProblem[];
  /** Absent while the task has an error. */
  preview?: { system?: string; turns: string[]; tools: string[] };
  /** What grading a reply takes. Absent without a check. */
  trial?: "instant" | "program" | "judge";
}

export interface TaskForm {
  count: number;
  /** The offsets of the neighbours. */
  previous?: number;
  next?: number;
  /** Absent between tasks. */
  shown?: ShownTask;
}

/** It holds for one version of the document. `target` is the task afterwards. */
export interface FormEdit {
  version: number;
  range: Range;
  newText: string;
  target: FormTarget;
}

export interface CheckKind {
  key: string;
  description: string;
  /** "texts" is one text or a list of them. */
  input: "number" | "text" | "texts" | "list" | "json";
  /** As JSON text. */
  example: string;
}

/** `path` is a task file that the editor has open. */
export interface AuthoringCalls {
  "tasks/checks"(params: null): CheckKind[];
  "tasks/form"(params: { path: string; offset: number; view: ViewName }): TaskForm;
  "tasks/edit"(params: { path: string; target: FormTarget; edits: TaskEdit[] }): FormEdit;
  "tasks/add"(params: { path: string }): FormEdit;
  /** Without `trusted`, no judge and no program runs. */
  "tasks/try"(params: {
    path: string;
    target: FormTarget;
    reply: string;
    trusted?: { judge: string; execution: Execution };
  }): Grade;
}

export interface FormPage extends Forwarded<
  "tasks/checks" | "tasks/form" | "tasks/try",
  "path" | "offset" | "trusted"
> {
  "form/edit"(params: { target: FormTarget; edits: TaskEdit[] }): FormTarget;
  "form/add"(params: null): void;
  /** Moves the cursor. Without an offset, it shows the text at the task. */
  "form/go"(params: { offset?: number }): void;
  "form/command"(params: { command: "undo" | "redo" | "save" }): void;
  "form/mend"(params: { remedy: Remedy }): boolean;
}

/** The text or the cursor has changed. */
export interface ToForm {
  type: "changed";
}
