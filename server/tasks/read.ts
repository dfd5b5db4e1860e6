import { TaskDocument } from "./document";
import { lintTask } from "./lints/lint";
import { NamedFiles } from "./named-files";
import type { Lint } from "./parse";
import type { Problem, TaskFile } from "./task";
import { readTaskText } from "./text-files";

export { readPromptFile, readText } from "./text-files";

async function load(path: string, text: string, lint?: Lint): Promise<TaskDocument> {
  const files = new NamedFiles(path, lint !== undefined);
  const document = new TaskDocument(text, { files, lint });
  await files.load(document.references());
  return document;
}

/** For running, so without lints. Throws a Failure only when the file as a whole cannot be read. */
export async function readTaskFile(path: string, text?: string): Promise<TaskFile> {
  const document = await load(path, text ?? (await readTaskText(path)));
  return { entries: document.entries(), problems: document.problems() };
}

/** The problems that the editor shows. */
export async function checkTaskFile(path: string): Promise<{ tasks: number; problems: Problem[] }> {
  const document = await load(path, await readTaskText(path), lintTask);
  return { tasks: document.runnable().length, problems: document.problems() };
}
