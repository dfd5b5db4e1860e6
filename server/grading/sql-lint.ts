import { Failure } from "../failure";
import type { Finding } from "../tasks/problems";
import { locationOf } from "./databases";
import type { SqlCheck } from "./expect";

export type SqlFinding = Pick<Finding, "severity" | "message"> & { key: keyof SqlCheck };

/** A database that is missing is only a warning, so that the file's other tasks still run. */
export function lintSql(check: SqlCheck): Promise<SqlFinding | undefined> {
  const files = locationOf(check);
  return Promise.resolve(
    files instanceof Failure ? { severity: "warning", key: "database", message: files.message } : undefined,
  );
}
