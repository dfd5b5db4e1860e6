import type { Problem, Range } from "../tasks/task";
import type { AuthoringCalls } from "./authoring";

export type * from "./authoring";
export type { Problem };

export interface TaskCalls extends AuthoringCalls {
  /** Of the editor's copy, where it has one. */
  "tasks/outline"(params: { path: string; text?: string }): {
    tasks: {
      id: string;
      line: number;
      range: Range;
      intent: string;
      turns: number;
      tags: string[];
      hasCheck: boolean;
    }[];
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
}
