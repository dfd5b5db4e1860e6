import type * as vscode from "vscode";
import type { Panels } from "./panels";
import type { Remedies } from "./remedies";
import type { Runner } from "./runs/runner";
import type { Servers } from "./servers";
import type { Worker } from "./worker";

/** What every part of the extension may use. */
export interface Services {
  context: vscode.ExtensionContext;
  worker: Worker;
  servers: Servers;
  remedies: Remedies;
  runner: Runner;
  reports: Panels;
}

/** A part of the extension, as `main.ts` registers it. */
export interface Feature {
  /** By name, without "unlost.". A command's error is shown with its remedies. */
  commands: Record<string, (...given: never[]) => unknown>;
  /** Reads its folders again. */
  refresh?: () => void;
  disposables: { dispose(): unknown }[];
}
