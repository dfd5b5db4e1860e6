import { lstatSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join, resolve, sep } from "node:path";
import envPaths from "env-paths";
import { cannotWrite } from "./failure";
import { fingerprint } from "./random";

/** Beside this file in the source, and beside the bundle once built. */
export const engineFolder = join(__dirname, "engine");

/** What Unlost installs for a user. All of it can be made again. */
export const cacheFolder = (): string => process.env.UNLOST_CACHE ?? envPaths("unlost", { suffix: "" }).cache;

const DATA_FOLDER = ".unlost";
export const runsFolder = (workspace: string): string => join(workspace, DATA_FOLDER, "runs");
export const chatsFolder = (workspace: string): string => join(workspace, DATA_FOLDER, "chats");
export const ablationsFolder = (workspace: string): string => join(workspace, DATA_FOLDER, "ablations");
export const jobsFolder = (workspace: string): string => join(workspace, DATA_FOLDER, "jobs");
export const fixesFolder = (workspace: string): string => join(workspace, DATA_FOLDER, "fixes");
export const inspectionsFolder = (workspace: string): string => join(workspace, DATA_FOLDER, "inspections");

/** Chats are private, so a `.unlost` folder keeps itself out of git. */
export async function makeDataFolder(folder: string): Promise<void> {
  try {
    await mkdir(folder, { recursive: true });
    let root = resolve(folder);
    if (!root.split(sep).includes(DATA_FOLDER)) return;
    while (!root.endsWith(sep + DATA_FOLDER)) root = dirname(root);
    const ignore = join(root, ".gitignore");
    // A kill or a full disk can leave it empty.
    if (!lstatSync(ignore, { throwIfNoEntry: false })?.size) await writeFile(ignore, "*\n");
  } catch (error) {
    throw cannotWrite(folder, error);
  }
}

export const asFileName = (text: string): string =>
  text
    .replace(/[^\p{L}\p{N}.]+/gu, "-")
    .replace(/^[-.]+|[-.]+$/g, "")
    .slice(0, 40);

/** For a run or a job, from its task file and its model. */
export function folderName(source: string, model: string, suffix: string): string {
  const shortModel = model.split(/[/\\]/).findLast(Boolean) ?? "";
  return [source.replace(/(\.tasks)?\.jsonl?$/, ""), shortModel, suffix].map(asFileName).join("-");
}

/** It follows from all that decides the results, so the same command finds its folder again. */
export const resumableName = (source: string, model: string, conditions: unknown): string =>
  folderName(source, model, fingerprint(conditions).slice(0, 8));

export const timestamp = (): string =>
  new Date()
    .toISOString()
    .replace(/\D/g, "")
    .replace(/^\d{8}/, "$&-");
