// The files that tasks name. Each is looked at once, however many tasks name it.
import { dirname, resolve } from "node:path";
import type { JSONPath } from "jsonc-parser";
import { foldersAround, isConfined } from "../confine";
import { Failure, messageOf } from "../failure";
import { locateDatabases, locationOf } from "../grading/databases";
import type { SqlCheck } from "../grading/expect";
import { lintSql } from "../grading/sql-lint";
import type { Finding } from "./problems";
import type { Task, TaskLine } from "./task";
import { readPromptFile } from "./text-files";

export interface Reference {
  file: string;
  /** Where the record names the file. */
  path: JSONPath;
  /** For a database: the check on it, and where its query stands. */
  sql?: { check: SqlCheck; path: JSONPath };
  /** References with the same key have the same answer. */
  key: string;
}

export function referencesOf({ system, expect }: TaskLine, isBenchmark: boolean): Reference[] {
  const references: Reference[] = [];
  if (typeof system === "object")
    references.push({ file: system.file, path: ["system", "file"], key: system.file });
  if (expect?.sql) {
    const { database, query } = expect.sql;
    references.push({
      file: database,
      path: isBenchmark ? ["db_id"] : ["expect", "sql", "database"],
      sql: { check: expect.sql, path: isBenchmark ? ["reference_sql"] : ["expect", "sql", "query"] },
      key: `${database}\0${query}`,
    });
  }
  return references;
}

interface Lookup {
  /** A database may be found elsewhere than its path says. */
  found?: string;
  text?: string;
  problem?: Pick<Finding, "severity" | "message" | "isShared"> & { onQuery?: boolean };
}

export class NamedFiles {
  private readonly known = new Map<string, Lookup>();

  /** With `lints`, each gold query is tried on its database. */
  constructor(
    private readonly taskFile: string,
    private readonly lints: boolean,
  ) {}

  /** Where a file is, or would be. */
  pathOf(reference: Reference): string {
    return this.known.get(reference.key)?.found ?? resolve(dirname(this.taskFile), reference.file);
  }

  /** Where those are that may be looked at. */
  async pathsToWatch(references: Reference[]): Promise<string[]> {
    const paths = new Set(references.map((reference) => this.pathOf(reference)));
    const found = new Set([...this.known.values()].map((lookup) => lookup.found));
    const folders = foldersAround(this.taskFile);
    for (const path of paths) if (!found.has(path) && !(await isConfined(path, folders))) paths.delete(path);
    return [...paths];
  }

  /** Looks at those that are not known yet. */
  async load(references: Reference[], signal?: AbortSignal): Promise<void> {
    const checked = references.flatMap(({ sql }) => (sql ? [{ expect: { sql: sql.check } }] : []));
    await locateDatabases(checked, this.taskFile);
    for (const reference of references) {
      if (this.known.has(reference.key)) continue;
      const lookup = await this.lookUp(reference, signal);
      // The file may have changed while it was read.
      if (signal?.aborted) return;
      this.known.set(reference.key, lookup);
    }
  }

  /** All that a task needs to be shown. */
  loadPrompts(references: Reference[]): Promise<void> {
    return this.load(references.filter(({ sql }) => !sql));
  }

  forget({ key }: Reference): void {
    this.known.delete(key);
  }

  findingOf({ key, path, sql }: Reference): Finding | undefined {
    const problem = this.known.get(key)?.problem;
    return problem && { ...problem, path: problem.onQuery && sql ? sql.path : path };
  }

  /** The task as it runs. Its references must be loaded. */
  complete({ system, ...rest }: TaskLine, id: string): Task {
    const prompt = typeof system === "object" ? this.known.get(system.file)?.text : system;
    return { ...rest, id, ...(prompt && { system: prompt }) };
  }

  private async lookUp(reference: Reference, signal?: AbortSignal): Promise<Lookup> {
    if (reference.sql) return this.tryQuery(reference.sql.check, signal);
    const path = this.pathOf(reference);
    try {
      if (await isConfined(path, foldersAround(this.taskFile))) return { text: await readPromptFile(path) };
      const message = `The prompt file ${reference.file} is outside the workspace (for the command, the working folder), so it is not read. Copy it there, or work from a folder that holds it.`;
      return { problem: { severity: "error", message } };
    } catch (error) {
      return { problem: { severity: "error", message: messageOf(error) } };
    }
  }

  private async tryQuery(check: SqlCheck, signal?: AbortSignal): Promise<Lookup> {
    const location = locationOf(check);
    const found = location instanceof Failure ? undefined : location[0];
    const finding = this.lints ? await lintSql(check, signal) : undefined;
    if (!finding) return { found };
    const { severity, message, key } = finding;
    return { found, problem: { severity, message, onQuery: key === "query", isShared: key === "database" } };
  }
}
