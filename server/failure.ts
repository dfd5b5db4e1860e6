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

export const FULL_DISK = "The disk is full. Make room, then try again.";
const reasons: Record<string, string> = {
  ENOENT: "It does not exist. Check the path.",
  EACCES: "Permission was denied. Check who may use it.",
  EISDIR: "It is a folder. Name a file.",
  ENOSPC: FULL_DISK,
  EDQUOT: FULL_DISK,
};

/** The cause and the remedy of a fault with a file. */
export const reasonOf = (error: unknown): string =>
  reasons[(error as NodeJS.ErrnoException).code ?? ""] ?? messageOf(error);

/** Puts a refusal by the file system into words, and leaves any other error as it is. */
export const cannotWrite = (path: string, error: unknown): unknown =>
  error instanceof Error && "syscall" in error
    ? new Failure(`Cannot write ${path}. ${reasonOf(error)}`, { cause: error })
    : error;
