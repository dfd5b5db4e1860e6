// Where the databases of `sql` checks are on this machine. A task keeps the path as it was written, so that it
// is the same task everywhere, and only files that were located here are ever opened.
import { createHash } from "node:crypto";
import { constants, createReadStream, existsSync } from "node:fs";
import { chmod, copyFile, readdir, stat } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { foldersAround, isConfined } from "../confine";
import { Failure } from "../failure";
import { fingerprint } from "../random";
import { writeFolder } from "../whole-folder";
import type { Expect, SqlCheck } from "./expect";

export const SPIDER_FOLDER = "spider/databases";
const OWNER_WRITES = 0o200;
const KEPT_FOLDER = "databases";
const MAX_MEGABYTES = 250;

interface Checked {
  expect?: Expect;
}

/** Folders that the user chose. They never come from a task file. */
export interface Reach {
  /** Besides the folders that are always allowed. */
  workspace?: string;
  /** By default, UNLOST_DATABASES. */
  databases?: string;
}

/** The files, or why there are none. */
type Location = string[] | Failure;
const locations = new WeakMap<SqlCheck, Location>();

const sqlChecks = (tasks: Checked[]): SqlCheck[] => tasks.flatMap(({ expect }) => expect?.sql ?? []);

const naming = "name their folder with --databases, UNLOST_DATABASES or the setting unlost.databases.";

const missing = (database: string): Failure =>
  new Failure(
    database.startsWith(SPIDER_FOLDER)
      ? `Spider's database ${basename(database)} is missing. Get Spider from https://yale-lily.github.io/spider. ` +
          `Then copy its folder "database" to ${SPIDER_FOLDER} beside the task file, or, to leave the databases where they are, ${naming}`
      : `The database ${database} is missing. Its path is relative to the task file.`,
  );

const outside = (database: string): Failure =>
  new Failure(
    `The database ${database} is outside the workspace, so it is not read. To allow databases there, ${naming}`,
  );

async function filesAt(path: string): Promise<string[]> {
  if (!existsSync(path)) return [];
  if (!(await stat(path)).isDirectory()) return [path];
  // macOS leaves "._" files in archives.
  const names = (await readdir(path)).filter((name) => name.endsWith(".sqlite") && !name.startsWith("."));
  return names.sort().map((name) => join(path, name));
}

async function find(database: string, candidates: string[], folders: string[]): Promise<Location> {
  let isBarred = false;
  for (const candidate of candidates) {
    if (!(await isConfined(candidate, folders))) {
      isBarred = true;
      continue;
    }
    const files = await filesAt(candidate);
    for (const file of files) {
      if (!(await isConfined(file, folders))) return outside(database);
      const stats = await stat(file);
      if (!stats.isFile() || stats.size > MAX_MEGABYTES * 1e6)
        return new Failure(
          `The database ${file} is not a file of at most ${MAX_MEGABYTES} MB. Use a smaller copy.`,
        );
    }
    if (files.length > 0) return files;
  }
  return isBarred ? outside(database) : missing(database);
}

async function locate(tasks: Checked[], candidatesOf: (database: string) => string[], folders: string[]) {
  const found = new Map<string, Location>();
  for (const check of sqlChecks(tasks)) {
    const { database } = check;
    const location =
      found.get(database) ??
      (await find(database, candidatesOf(database), folders).catch(() => missing(database)));
    found.set(database, location);
    locations.set(check, location);
  }
}

/** Looks beside the task file, and then in the folder that the user named. */
export async function locateDatabases(
  tasks: Checked[],
  taskFile: string,
  { workspace, databases = process.env.UNLOST_DATABASES }: Reach = {},
): Promise<void> {
  const home = dirname(resolve(taskFile));
  const named = databases ? [resolve(databases)] : [];
  await locate(
    tasks,
    (database) => [resolve(home, database), ...named.map((folder) => join(folder, basename(database)))],
    [...foldersAround(taskFile), ...(workspace ? [resolve(workspace)] : []), ...named],
  );
}

export const locationOf = (check: SqlCheck): Location => locations.get(check) ?? missing(check.database);

/** Throws the Failure that grading would, so that no conversation is played in vain. */
export function assertGradable({ expect }: Checked): void {
  const location = expect?.sql && locationOf(expect.sql);
  if (location instanceof Failure) throw location;
}

const keptAt = (folder: string, database: string): string =>
  resolve(folder, KEPT_FOLDER, fingerprint(database).slice(0, 12));

/** For the tasks of a snapshot: their databases are those that `keepDatabases` put in its folder. */
export const locateKeptDatabases = (folder: string, tasks: Checked[]): Promise<void> =>
  locate(tasks, (database) => [keptAt(folder, database)], [resolve(folder)]);

async function digestOf(files: string[]): Promise<string> {
  const hash = createHash("sha256");
  for (const file of files) for await (const chunk of createReadStream(file)) hash.update(chunk as Buffer);
  return hash.digest("hex");
}

/**
 * Copies the located databases into a run's or a job's folder, so that it can be graded later and elsewhere. Call
 * it at each start: it adds those that have been supplied since, and refuses one that has changed.
 */
export async function keepDatabases(folder: string, tasks: Checked[]): Promise<void> {
  const seen = new Set<Location>();
  for (const check of sqlChecks(tasks)) {
    const files = locationOf(check);
    if (files instanceof Failure || seen.has(files)) continue;
    seen.add(files);
    const target = keptAt(folder, check.database);
    if (existsSync(target)) {
      if ((await digestOf(files)) === (await digestOf(await filesAt(target)))) continue;
      throw new Failure(
        `The database ${check.database} has changed since ${folder} began. Choose a new folder.`,
      );
    }
    await writeFolder(target, async (partial) => {
      for (const file of files) {
        const copy = join(partial, `${basename(file, ".sqlite").replace(/^\./, "")}.sqlite`);
        await copyFile(file, copy, constants.COPYFILE_FICLONE);
        // The copy of a read-only file is read-only, and could not be opened to flush it.
        await chmod(copy, (await stat(copy)).mode | OWNER_WRITES);
      }
    });
  }
}
