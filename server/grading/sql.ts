import { basename } from "node:path";
import { Failure } from "../failure";
import { locationOf } from "./databases";
import type { Grade, SqlCheck } from "./expect";
import type { SqlResponse } from "./sandbox/sql-worker";
import { runSql } from "./sql-pool";
import { queryIn } from "./sql-text";
import { excerpt, fail, pass, unanswered } from "./verdict";

export const describeFault = ({ kind, file, why }: Extract<SqlResponse, { why: string }>): string =>
  kind === "bad gold"
    ? `On ${basename(file)}, the task's own query ${excerpt(why)}. Correct the query.`
    : `Cannot use the database ${file}: ${why}.`;

export async function checkSql(check: SqlCheck, reply: string, signal?: AbortSignal): Promise<Grade> {
  const files = locationOf(check);
  if (files instanceof Failure) throw files;
  const answer = queryIn(reply);
  if (answer === undefined) return unanswered("The reply has no SQL query.");
  const response = await runSql({ files, gold: check.query, answer }, signal);
  if (response.kind === "right") return pass(answer, "The query gives the right rows.");
  if (response.kind !== "wrong") throw new Failure(describeFault(response));
  const subject = files.length > 1 ? `On ${basename(response.file)}, the query` : "The query";
  return fail(answer, `${subject} ${response.why}.`);
}
