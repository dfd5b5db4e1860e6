import { readFile, stat } from "node:fs/promises";
import { Failure, messageOf } from "../failure";

const taskFile = { name: "task file", maxMegabytes: 200 };
const promptFile = { name: "prompt file", maxMegabytes: 4 };
/** Each line costs memory, however short it is. */
const MAX_LINES = 10_000_000;
type FileKind = typeof taskFile;

const causes: Record<string, string> = {
  ENOENT: "it does not exist. Check the path.",
  EACCES: "permission was denied. Check who may read it.",
  ERR_ENCODING_INVALID_ENCODED_DATA: "it is not UTF-8 text. Save it as UTF-8.",
};

const cannotRead = (kind: FileKind, path: string, why: string, cause?: unknown): Failure =>
  new Failure(`Cannot read the ${kind.name} ${path}: ${why}`, { cause });

function checkSize(kind: FileKind, path: string, bytes: number): void {
  if (bytes <= kind.maxMegabytes * 1e6) return;
  throw cannotRead(
    kind,
    path,
    `it is larger than the limit of ${kind.maxMegabytes} MB. Split it, or shorten it.`,
  );
}

function checkLines(kind: FileKind, path: string, text: string): void {
  if (text.length <= MAX_LINES) return;
  const lineEnd = /\r\n?|\n/g;
  for (let lines = 1; lineEnd.test(text); lines++) {
    if (lines <= MAX_LINES) continue;
    throw cannotRead(
      kind,
      path,
      `it has more than the limit of ${MAX_LINES.toLocaleString("en")} lines. Split it.`,
    );
  }
}

export async function readText(kind: FileKind, path: string): Promise<string> {
  try {
    const stats = await stat(path);
    if (!stats.isFile()) throw cannotRead(kind, path, "it is a folder or a device. Name a file.");
    checkSize(kind, path, stats.size);
    const text = new TextDecoder("utf-8", { fatal: true }).decode(await readFile(path));
    checkLines(kind, path, text);
    return text;
  } catch (error) {
    if (error instanceof Failure) throw error;
    throw cannotRead(
      kind,
      path,
      causes[(error as NodeJS.ErrnoException).code ?? ""] ?? messageOf(error),
      error,
    );
  }
}

/** The same prompt on every machine, whatever line ends its checkout has. */
export const readPromptFile = async (path: string): Promise<string> =>
  (await readText(promptFile, path)).replace(/\r\n/g, "\n").trim();

export const readTaskText = (path: string): Promise<string> => readText(taskFile, path);
