/** What the editor can offer a button for. */
export type Fix =
  | "start-ollama"
  | "choose-model"
  | "set-url"
  | "set-key"
  | "set-hub-token"
  | "set-python"
  | "trust"
  | "overwrite";

/** A fault that a user can act on. Its message names the place, the cause and the remedy. */
export class Failure extends Error {
  readonly fix: Fix | undefined;
  /** Every later request would fail too, so a run stops instead of filling up with errors. */
  readonly fatal: boolean;

  constructor(message: string, options: { fix?: Fix; fatal?: boolean; cause?: unknown } = {}) {
    super(message, { cause: options.cause });
    this.fix = options.fix;
    this.fatal = options.fatal ?? false;
  }
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
