import { Failure } from "../failure";
import type { Finding } from "../tasks/problems";
import { locationOf } from "./databases";
import type { SqlCheck } from "./expect";
import { describeFault } from "./sql";
import { runSql } from "./sql-pool";

export type SqlFinding = Pick<Finding, "severity" | "message"> & { key: keyof SqlCheck };

const noRows =
  "This query finds no rows, so replies are also compared on changed copies of the database. Check its values.";

/** A database that is missing is only a warning, so that the file's other tasks still run. */
export async function lintSql(check: SqlCheck, signal?: AbortSignal): Promise<SqlFinding | undefined> {
  const files = locationOf(check);
  if (files instanceof Failure) return { severity: "warning", key: "database", message: files.message };
  const response = await runSql({ files, gold: check.query }, signal);
  if (response.kind === "right")
    return response.goldRows > 0 ? undefined : { severity: "warning", key: "query", message: noRows };
  const key = response.kind === "bad gold" ? "query" : "database";
  return { severity: "error", key, message: describeFault(response) };
}
