import { RunFolder } from "./folder";

/** Results to read: a run's folder, or a log file of the published benchmark. */
export type Run = Pick<
  RunFolder,
  "path" | "manifest" | "tasks" | "outcomes" | "paired" | "results" | "report" | "conversations"
>;

export const openRun = (path: string): Promise<Run> => RunFolder.open(path);
