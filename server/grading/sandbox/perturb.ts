// Changes a database a little, so that a query which finds nothing in it finds something. Keys stay unique and
// references stay valid, or else two right queries could disagree.
import type { Database as Connection, SqlValue } from "@sqlite.org/sqlite-wasm";
import { Random } from "../../random";
import type { Literal } from "../sql-text";
import type { Result } from "./database";

const ROWS_ADDED = 12;
const SAMPLE = 200;

const quoted = (name: string): string => `"${name.replaceAll('"', '""')}"`;

interface Column {
  name: string;
  isKey: boolean;
  /** Where its values must come from, if it refers to another table. */
  parentValues: SqlValue[] | undefined;
}

function describe(db: Connection, table: string): Column[] {
  const references = db.selectArrays(
    `SELECT "from", "table", coalesce("to", (SELECT name FROM pragma_table_info("table") WHERE pk), 'rowid')
     FROM pragma_foreign_key_list(?) WHERE "table" COLLATE NOCASE IN (SELECT name FROM sqlite_schema)`,
    [table],
  ) as [string, string, string][];
  const referred = db.selectValues(
    `SELECT upper("to") FROM sqlite_schema, pragma_foreign_key_list(name) WHERE "table" = ? COLLATE NOCASE`,
    [table],
  );
  const columns = db.selectArrays("SELECT name, pk FROM pragma_table_info(?)", [table]) as [string, number][];
  return columns.map(([name, pk]) => {
    const [, parent, key] = references.find(([from]) => from.toUpperCase() === name.toUpperCase()) ?? [];
    return {
      name,
      isKey: pk > 0 || referred.includes(name.toUpperCase()),
      parentValues:
        parent && key ? db.selectValues(`SELECT ${quoted(key)} FROM ${quoted(parent)} LIMIT ${SAMPLE}`) : undefined,
    };
  });
}

const isReferredTo = (db: Connection, table: string): boolean =>
  db.selectValue(`SELECT 1 FROM sqlite_schema, pragma_foreign_key_list(name) WHERE "table" = ? COLLATE NOCASE`, [
    table,
  ]) !== undefined;

/** Values on each side of a bound, and a text that a pattern matches. */
const near = (value: Literal["value"]): SqlValue[] =>
  /^\d+(?:\.\d+)?$/.test(String(value))
    ? [-1, 0, 1].map((step) => Number(value) + step)
    : [String(value).replaceAll("%", "x")];

/** Later attempts change more rows. The caller takes the changes back. */
export function perturb(db: Connection, reads: Result["reads"], literals: Literal[], attempt: number): void {
  const random = new Random("perturb", attempt);
  const tables = db.selectValues("SELECT name FROM pragma_table_list WHERE type = 'table' AND name NOT LIKE 'sqlite_%'");
  const share = Math.min(0.5, 0.1 + attempt / 40);
  db.createFunction("chance", { arity: 1, xFunc: (_, probability) => Number(random.chance(Number(probability))) });

  for (const [table, named] of reads) {
    if (!tables.includes(table)) continue;
    const [from, columns] = [quoted(table), describe(db, table)];
    const count = Number(db.selectValue(`SELECT count(*) FROM ${from}`));
    const wanted = ({ name }: Column) =>
      literals.filter(({ column }) => column === name.toUpperCase()).flatMap(({ value }) => near(value));

    if (!isReferredTo(db, table) && random.chance(0.5)) db.exec(`DELETE FROM ${from} WHERE chance(${share})`);

    for (const column of columns.filter(({ name, isKey, parentValues }) => named.has(name) && !isKey && !parentValues)) {
      const name = quoted(column.name);
      for (const value of wanted(column)) {
        // A text may be a name that a right query takes to be unique, so it is spread only as a last resort.
        const isRare = typeof value === "string" && attempt < 20;
        if (isRare && db.selectValue(`SELECT 1 FROM ${from} WHERE ${name} = ?`, [value])) continue;
        let place = random.integer(0, Math.max(0, count - 1));
        db.createFunction("chosen", { arity: 0, xFunc: () => Number(isRare ? place-- === 0 : random.chance(share)) });
        db.exec(`UPDATE OR IGNORE ${from} SET ${name} = ? WHERE chosen()`, { bind: [value] });
      }
    }

    // New rows have no rows that refer to them, and fill a table that is empty.
    const pools = columns.map((column) => {
      const known = db.selectValues(`SELECT ${quoted(column.name)} FROM ${from} LIMIT ${SAMPLE}`);
      return { ...column, known: known.filter((value) => value !== null) };
    });
    for (let added = 0; added < (count === 0 ? ROWS_ADDED : attempt % 4); added++) {
      const values = pools.map((column): SqlValue => {
        const { isKey, parentValues, known } = column;
        if (parentValues?.length) return random.pick(parentValues);
        if (wanted(column).length > 0 && (isKey || count === 0) && random.chance(0.5)) return random.pick(wanted(column));
        const fresh = random.integer(1, isKey ? 1e9 : 1000);
        if (isKey || known.length === 0) return fresh;
        const value = random.pick(known);
        return typeof value === "string" && new Set(known).size === known.length ? `${value} ${fresh}` : value;
      });
      const names = columns.map(({ name }) => quoted(name)).join();
      db.exec(`INSERT OR IGNORE INTO ${from} (${names}) VALUES (${values.map(() => "?").join()})`, { bind: values });
    }
  }
}
