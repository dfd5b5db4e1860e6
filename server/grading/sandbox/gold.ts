// A gold query on one database, and how another query differs from it.
import { plural } from "../../units";
import { type Literal, literalsOf, orderingOf, statementsOf } from "../sql-text";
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

export class Gold {
  readonly result: Result;
  private readonly sql: string;
  private readonly columns: Set<string>;
  private readonly literals: Literal[];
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
    const named = [...this.result.reads.values()].flatMap((names) => [...names]);
    this.columns = new Set(named.map((name) => name.toUpperCase()));
    this.literals = literalsOf(sql, this.columns);
  }

  /** Why `answer` is wrong, going on from "The query", or undefined if it is right. */
  fault(answer: string): string | undefined {
    const fault = this.compare(this.result, answer);
    // Elsewhere a changed copy would mostly catch right queries that rely on how the data is, such as unique names.
    if (fault || !(isBlank(this.result) || this.lacksValue(answer))) return fault;
    for (const attempt of this.tellingAttempts()) {
      const onCopy = this.perturbed(attempt, () => this.compare(this.run(this.sql), answer));
      if (onCopy) return `agrees only by chance. With some rows of the database changed, it ${onCopy}`;
    }
    if (!isBlank(this.result) || this.tellingAttempts().length > 0) return undefined;
    const { reads } = this.database.query(answer, GOLD_STEPS, 0);
    const isRelated = [...this.result.reads].every(([table, names]) =>
      [...names].every((name) => (name ? reads.get(table)?.has(name) : reads.has(table))),
    );
    return isRelated && !this.lacksValue(answer) ? undefined : "finds nothing, but not from the right columns and values";
  }

  private run(sql: string): Result {
    const result = this.database.query(sql, GOLD_STEPS, MAX_ROWS);
    if (result.rows.length > MAX_ROWS) throw new Refusal(`gives more than ${plural(MAX_ROWS, "row")}`);
    return result;
  }

  private lacksValue(answer: string): boolean {
    const values = new Set(literalsOf(answer, this.columns).map(({ value }) => String(value)));
    return this.literals.some(({ value }) => !values.has(String(value)));
  }

  private compare({ rows: wanted, steps }: Result, answer: string): string | undefined {
    let rows: Row[];
    try {
      ({ rows } = this.database.query(answer, Math.max(ANSWER_STEPS, 100 * steps), wanted.length));
    } catch (error) {
      if (error instanceof Refusal) return error.message;
      throw error;
    }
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
      perturb(connection, this.result.reads, this.literals, attempt);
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
