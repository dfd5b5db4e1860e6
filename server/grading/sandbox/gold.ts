// A gold query on one database, and how another query differs from it.
import { plural } from "../../units";
import { type Conditions, conditionsOf, orderingOf, statementsOf } from "../sql-text";
import { excerpt } from "../verdict";
import { type Database, NULL, Refusal, type Result, type Row } from "./database";
import { perturb } from "./perturb";
import { follows, tiesOf } from "./rows";

const GOLD_STEPS = 1e9;
/** A few seconds. A query may take that, or a hundred times what the gold does. */
const ANSWER_STEPS = 1e8;
const MAX_ROWS = 1e6;
const ATTEMPTS = 40;
const COPIES = 4;

/** No rows, a count of 0 or the maximum of nothing: what any query that finds nothing gives. */
const isBlank = ({ rows }: Result): boolean =>
  rows.length <= 1 && rows.flat().every((value) => value === NULL || value === "0");

const show = (rows: Row[]): string =>
  excerpt(
    rows
      .slice(0, 5)
      .map((row) => `(${row.map((value) => (value === NULL ? "NULL" : excerpt(value))).join(", ")})`)
      .join(" ") + (rows.length > 5 ? " …" : ""),
  );

function conditionsIn(sql: string, { reads }: Result): Conditions {
  const named = [...reads.values()].flatMap((names) => [...names]);
  return conditionsOf(sql, new Set(named.filter(Boolean).map((name) => name.toUpperCase())));
}

const valuesOf = ({ literals }: Conditions): string =>
  JSON.stringify([...new Set(literals.map(({ value, isExcluded }) => `${isExcluded} ${value}`))].sort());

export class Gold {
  readonly result: Result;
  private readonly sql: string;
  private readonly conditions: Conditions;
  private attempts: number[] | undefined;

  /** Throws a Refusal if the query does not run. */
  constructor(
    private readonly database: Database,
    query: string,
  ) {
    const [sql, second] = statementsOf(query);
    if (sql === undefined || second !== undefined) throw new Refusal("is not one statement");
    this.sql = sql;
    this.result = this.run(sql);
    this.conditions = conditionsIn(sql, this.result);
  }

  /** Why `answer` is wrong, going on from "The query", or undefined if it is right. */
  fault(answer: string): string | undefined {
    const outcome = this.compare(this.result, answer);
    if (typeof outcome === "string") return outcome;
    const isAlike =
      valuesOf(conditionsIn(answer, outcome)) === valuesOf(this.conditions) &&
      [...this.result.reads.keys()].every((table) => outcome.reads.has(table));
    // Here a changed copy would mostly catch right queries that rely on how the data is, such as unique names.
    if (isAlike && !isBlank(this.result)) return undefined;
    const attempts = this.tellingAttempts();
    for (const attempt of attempts) {
      const onCopy = this.perturbed(attempt, () => this.compare(this.run(this.sql), answer));
      if (typeof onCopy === "string")
        return `agrees only by chance. With some rows of the database changed, it ${onCopy}`;
    }
    const isUnproven = isBlank(this.result) && attempts.length === 0 && !isAlike;
    return isUnproven ? "finds nothing, but not with the right tables and values" : undefined;
  }

  private run(sql: string): Result {
    const result = this.database.query(sql, GOLD_STEPS, MAX_ROWS);
    if (result.rows.length > MAX_ROWS) throw new Refusal(`gives more than ${plural(MAX_ROWS, "row")}`);
    return result;
  }

  /** The answer's result if it is right, and else why not. */
  private compare({ rows: wanted, steps }: Result, answer: string): Result | string {
    let result;
    try {
      result = this.database.query(answer, Math.max(ANSWER_STEPS, 100 * steps), wanted.length);
    } catch (error) {
      if (error instanceof Refusal) return error.message;
      throw error;
    }
    return this.difference(wanted, result.rows) ?? result;
  }

  private difference(wanted: Row[], rows: Row[]): string | undefined {
    if (rows.length > wanted.length) return `gives more than the right ${plural(wanted.length, "row")}`;
    if (rows.length < wanted.length) return `gives ${plural(rows.length, "row")}, not ${wanted.length}`;
    const [width = 0, rightWidth = 0] = [rows[0]?.length, wanted[0]?.length];
    if (width !== rightWidth) return `gives ${plural(width, "column")}, not ${rightWidth}`;

    const ordering = orderingOf(this.sql);
    if (follows(ordering ? wanted.map((row) => [row]) : [wanted], rows)) return undefined;
    if (ordering && !ordering.skips && follows(this.ties(ordering.unlimited, width), rows)) return undefined;
    return ordering && follows([wanted], rows)
      ? "gives the right rows in the wrong order"
      : `gives ${show(rows)}, not ${show(wanted)}`;
  }

  /** Rows that the gold's ORDER BY leaves level may come in any order, and any of them may make its LIMIT. */
  private ties(unlimited: string, width: number): Row[][] {
    const sorted = (direction: string) => {
      const keys = Array.from({ length: width }, (_, index) => `, ${index + 1} ${direction}`);
      return this.database.query(`${unlimited}\n${keys.join("")}`, GOLD_STEPS, MAX_ROWS).rows;
    };
    return tiesOf(sorted("ASC"), sorted("DESC"));
  }

  private perturbed<Value>(attempt: number, work: () => Value): Value {
    return this.database.tentatively((connection) => {
      perturb(connection, this.result.reads, this.conditions, attempt);
      return work();
    });
  }

  /** The first changes under which the gold finds something. */
  private tellingAttempts(): number[] {
    if (this.attempts) return this.attempts;
    const found: number[] = [];
    for (let attempt = 0; attempt < ATTEMPTS && found.length < COPIES; attempt++) {
      try {
        if (!this.perturbed(attempt, () => isBlank(this.run(this.sql)))) found.push(attempt);
      } catch {
        // A strict table or a constraint may refuse these changes, and take the next ones.
      }
    }
    return (this.attempts = found);
  }
}
