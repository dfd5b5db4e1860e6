// The task files that the editor has open, kept in step with their text and with the files that they name.
import { unwatchFile, watchFile } from "node:fs";
import { TaskDocument } from "../tasks/document";
import { lintTask } from "../tasks/lints/lint";
import { NamedFiles, type Reference } from "../tasks/named-files";
import { readTaskFile } from "../tasks/read";
import type { TaskFile } from "../tasks/task";

/** A path or a query that is being typed is not worth looking at. */
const TYPING_PAUSE_MS = 200;
/** Polling sees a file that does not exist yet, on every kind of disk. */
const WATCH = { interval: 1000, persistent: false };

export class OpenFile {
  document: TaskDocument;
  private readonly files: NamedFiles;
  private named: Reference[] = [];
  private readonly watchers = new Map<string, () => void>();
  private timer: NodeJS.Timeout | undefined;
  private looking = new AbortController();

  /** `onLooked` is called when the named files have been looked at, which may change the problems. */
  constructor(
    path: string,
    text: string,
    public version: number,
    private readonly onLooked: () => void,
  ) {
    this.files = new NamedFiles(path, true);
    this.document = new TaskDocument(text, { files: this.files, lint: lintTask });
    this.lookAfter(0);
  }

  update(text: string, version: number): void {
    this.document = new TaskDocument(text, { files: this.files, lint: lintTask, before: this.document });
    this.version = version;
    this.lookAfter(TYPING_PAUSE_MS);
  }

  /** At one named file, or at all of them. */
  lookAgain(path?: string): void {
    for (const reference of this.named)
      if (path === undefined || this.files.pathOf(reference) === path) this.files.forget(reference);
    this.lookAfter(0);
  }

  close(): void {
    this.stopLooking();
    this.watch([]);
  }

  private stopLooking(): void {
    clearTimeout(this.timer);
    this.looking.abort();
  }

  private lookAfter(milliseconds: number): void {
    this.stopLooking();
    const { signal } = (this.looking = new AbortController());
    const report = (error: unknown) => signal.aborted || console.error(error);
    this.timer = setTimeout(() => void this.look(signal).catch(report), milliseconds);
  }

  private async look(signal: AbortSignal): Promise<void> {
    const references = this.document.references();
    const keys = new Set(references.map(({ key }) => key));
    for (const reference of this.named) if (!keys.has(reference.key)) this.files.forget(reference);
    this.named = references;
    await this.files.load(references, signal);
    const paths = await this.files.pathsToWatch(references);
    if (signal.aborted) return;
    this.watch(paths);
    if (references.length > 0) this.onLooked();
  }

  private watch(paths: string[]): void {
    const wanted = new Set(paths.filter((path) => !path.includes("\0")));
    for (const [path, listener] of this.watchers) {
      if (wanted.delete(path)) continue;
      unwatchFile(path, listener);
      this.watchers.delete(path);
    }
    for (const path of wanted) {
      const listener = () => this.lookAgain(path);
      watchFile(path, WATCH, listener);
      this.watchers.set(path, listener);
    }
  }
}

/** By path. */
export const openFiles = new Map<string, OpenFile>();

/** The tasks of a file as the editor has it, or else as it is on disk. */
export async function currentTaskFile(path: string): Promise<TaskFile> {
  const document = openFiles.get(path)?.document;
  if (!document) return readTaskFile(path);
  await document.files.loadPrompts(document.references());
  return { entries: document.entries(), problems: document.problems() };
}
