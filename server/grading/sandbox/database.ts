// A SQLite file, copied into WebAssembly's memory. That build can reach no file, so nothing is ever written back.
import { readFileSync, statSync } from "node:fs";
import type { Database as Connection, Sqlite3Static, SqlValue } from "@sqlite.org/sqlite-wasm";
import { messageOf } from "../../failure";

const STEPS_PER_LOOK = 10_000;
const MAX_SECONDS = 30;
const MAX_VALUE_BYTES = 10e6;
const MAX_RESULT_CHARACTERS = 100e6;
const HEADER = "SQLite format 3\0";

/** Each value as a text that is the same for equal values. */
export type Row = string[];

export interface Result {
  rows: Row[];
  /** The columns that the query names, by table. */
  reads: Map<string, Set<string>>;
  steps: number;
}

/** SQLite would not run a query to its end. The message goes on from "The query". */
export class Refusal extends Error {}

export const NULL = "\0";

/** Floats are equal to 11 digits, and 5 equals '5', since Spider keeps many numbers as text. */
function keyOf(value: SqlValue): string {
  if (value === null) return NULL;
  if (typeof value === "object") return `x'${Buffer.from(value as Uint8Array).toString("hex")}'`;
  return String(
    typeof value === "number" && !Number.isInteger(value) ? Number(value.toPrecision(11)) : value,
  );
}

export class Database {
  private readonly connection: Connection;
  readonly bytes: number;
  /** Set while a query runs that may only read. */
  private guard: (Omit<Result, "rows"> & { maxSteps: number; deadline: number }) | undefined;

  constructor(
    private readonly sqlite: Sqlite3Static,
    path: string,
  ) {
    const { capi, wasm, oo1 } = sqlite;
    const image = readFileSync(path);
    if (image.toString("latin1", 0, HEADER.length) !== HEADER) throw new Error("it is not a SQLite database");
    if (statSync(`${path}-wal`, { throwIfNoEntry: false })?.size)
      throw new Error("some of its changes are still in its -wal file. Close the program that has it open");
    // A database in memory cannot use a write-ahead log.
    image.fill(1, 18, 20);
    this.bytes = image.length;
    const db = (this.connection = new oo1.DB());
    const flags = capi.SQLITE_DESERIALIZE_FREEONCLOSE | capi.SQLITE_DESERIALIZE_RESIZEABLE;
    db.checkRc(
      capi.sqlite3_deserialize(
        db,
        "main",
        wasm.allocFromTypedArray(new Uint8Array(image)),
        this.bytes,
        this.bytes,
        flags,
      ),
    );
    // Spider's queries, like many people's, put texts in double quotes.
    for (const option of [capi.SQLITE_DBCONFIG_DQS_DML, capi.SQLITE_DBCONFIG_DQS_DDL])
      capi.sqlite3_db_config(db, option, 1, 0);
    capi.sqlite3_db_config(db, capi.SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, 0);
    capi.sqlite3_limit(db, capi.SQLITE_LIMIT_LENGTH, MAX_VALUE_BYTES);
    db.exec("PRAGMA temp_store = MEMORY; PRAGMA foreign_keys = OFF");
    capi.sqlite3_set_authorizer(db, (_, action, table, column) => this.authorize(action, table, column), 0);
    capi.sqlite3_progress_handler(db, STEPS_PER_LOOK, () => Number(this.isSpent()), 0);
  }

  /** It reads one row past `maxRows`. Steps are the same on a busy machine, which time is not. */
  query(sql: string, maxSteps: number, maxRows: number): Result {
    const reads = new Map<string, Set<string>>();
    const guard = (this.guard = { reads, steps: 0, maxSteps, deadline: Date.now() + MAX_SECONDS * 1000 });
    let statement;
    try {
      statement = this.connection.prepare(sql);
      const rows: Row[] = [];
      let characters = 0;
      while (rows.length <= maxRows && statement.step()) {
        const row = statement.get([]).map(keyOf);
        for (const { length } of row) characters += length;
        if (characters > MAX_RESULT_CHARACTERS) throw new Refusal("gives too much text");
        rows.push(row);
      }
      return { rows, reads, steps: guard.steps };
    } catch (error) {
      throw error instanceof this.sqlite.SQLite3Error ? this.explain(error) : error;
    } finally {
      statement?.finalize();
      this.guard = undefined;
    }
  }

  /** Whatever `work` changes is taken back. */
  tentatively<Value>(work: (connection: Connection) => Value): Value {
    this.connection.exec("BEGIN");
    try {
      return work(this.connection);
    } finally {
      this.connection.exec("ROLLBACK");
    }
  }

  close(): void {
    this.connection.close();
  }

  private explain(error: Error & { resultCode: number }): Error {
    const { capi } = this.sqlite;
    const code = error.resultCode & 0xff;
    if (code === capi.SQLITE_CORRUPT || code === capi.SQLITE_NOTADB) return new Error("it is damaged");
    if (code === capi.SQLITE_AUTH) return new Refusal("is refused: it may only read");
    if (code === capi.SQLITE_INTERRUPT) return new Refusal("runs too long");
    if (code === capi.SQLITE_NOMEM) return new Refusal("runs out of memory");
    return new Refusal(`fails: ${messageOf(error).replace(/^.*?result code \d+: /, "")}`);
  }

  private authorize(action: number, table: string | 0, column: string | 0): number {
    const { capi } = this.sqlite;
    if (!this.guard) return capi.SQLITE_OK;
    const { reads } = this.guard;
    if (action === capi.SQLITE_READ && table)
      reads.set(table, (reads.get(table) ?? new Set()).add(column || ""));
    const allowed: number[] = [
      capi.SQLITE_SELECT,
      capi.SQLITE_READ,
      capi.SQLITE_FUNCTION,
      capi.SQLITE_RECURSIVE,
    ];
    return allowed.includes(action) ? capi.SQLITE_OK : capi.SQLITE_DENY;
  }

  private isSpent(): boolean {
    const { guard } = this;
    return (
      guard !== undefined && ((guard.steps += STEPS_PER_LOOK) > guard.maxSteps || Date.now() > guard.deadline)
    );
  }
}
