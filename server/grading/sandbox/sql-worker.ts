// The thread that runs queries. It answers one request at a time, and keeps the latest databases open.
import { statSync } from "node:fs";
import { parentPort } from "node:worker_threads";
import type { Sqlite3Static } from "@sqlite.org/sqlite-wasm";
import { messageOf } from "../../failure";
import { Database, Refusal } from "./database";
import { Gold } from "./gold";

export interface SqlRequest {
  files: string[];
  gold: string;
  /** Absent to try the gold alone. */
  answer?: string;
}

export type SqlResponse =
  | { kind: "right"; goldRows: number }
  | { kind: "wrong" | "bad gold" | "bad database"; file: string; why: string };

const PAGES_PER_MEGABYTE = 16;
const MEMORY_MEGABYTES = 1024;
const OPEN_BYTES = 250e6;
const KEPT_ROWS = 10_000;

/** The library's types leave its options out. */
type Start = (options: { wasmMemory: WebAssembly.Memory }) => Promise<Sqlite3Static>;

const open = new Map<string, { database: Database; golds: Map<string, Gold> }>();

function goldOn(sqlite: Sqlite3Static, file: string, query: string, keeps: boolean): Gold {
  const { size, mtimeMs } = statSync(file);
  const key = `${size} ${mtimeMs} ${file}`;
  let entry = open.get(key);
  if (!entry) {
    if ([...open.values()].reduce((sum, { database }) => sum + database.bytes, size) > OPEN_BYTES) {
      for (const { database } of open.values()) database.close();
      open.clear();
    }
    open.set(key, (entry = { database: new Database(sqlite, file), golds: new Map() }));
  }
  const gold = entry.golds.get(query) ?? new Gold(entry.database, query);
  if (keeps && gold.result.rows.length <= KEPT_ROWS) entry.golds.set(query, gold);
  return gold;
}

function respond(sqlite: Sqlite3Static, { files, gold: query, answer }: SqlRequest): SqlResponse {
  let goldRows = 0;
  for (const file of files) {
    try {
      // The editor tries each query that is typed, and never asks for it again.
      const gold = goldOn(sqlite, file, query, answer !== undefined);
      goldRows += gold.result.rows.length;
      const why = answer === undefined ? undefined : gold.fault(answer);
      if (why !== undefined) return { kind: "wrong", file, why };
    } catch (error) {
      return { kind: error instanceof Refusal ? "bad gold" : "bad database", file, why: messageOf(error) };
    }
  }
  return { kind: "right", goldRows };
}

async function serve(): Promise<void> {
  const start = (await import("@sqlite.org/sqlite-wasm")).default as Start;
  const wasmMemory = new WebAssembly.Memory({
    initial: 16 * PAGES_PER_MEGABYTE,
    maximum: MEMORY_MEGABYTES * PAGES_PER_MEGABYTE,
  });
  const sqlite = await start({ wasmMemory });
  // It would log each failing query, which its response already tells.
  sqlite.config.warn = () => undefined;
  parentPort?.on("message", (request: SqlRequest) => parentPort?.postMessage(respond(sqlite, request)));
}

void serve();
