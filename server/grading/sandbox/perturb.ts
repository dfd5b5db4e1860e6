// Changes a database a little, so that a query which finds nothing in it finds something. Keys stay unique and
// references stay valid, or else two right queries could disagree.
import type { Database as Connection, SqlValue } from "@sqlite.org/sqlite-wasm";
import { Random } from "../../random";
import type { Conditions, Literal } from "../sql-text";
import type { Result } from "./database";

const SAMPLE = 200;
const ROWS_IN_EMPTY_TABLE = 12;
/** From this attempt on, a text is spread over many rows. Before, it may be a name that a query takes to be unique. */
const BOLD_ATTEMPT = 20;

const quoted = (name: string): string => `"${name.replaceAll('"', '""')}"`;

/** All in upper case, as SQL's names ignore case. */
type Reference = [table: string, column: string, parent: string, key: string];

/** Those that the schema declares, and those that the query implies by joining a column to one without repeats. */
function referencesOf(db: Connection, reads: Result["reads"], joins: Conditions["joins"]): Reference[] {
  const declared = db.selectArrays(`
    SELECT upper(child.name), upper("from"), upper(parent.name), upper(key.name)
    FROM sqlite_schema child, pragma_foreign_key_list(child.name), sqlite_schema parent, pragma_table_info(parent.name) key
    WHERE upper(parent.name) = upper("table") AND coalesce(upper(key.name) = upper("to"), key.pk)`) as Reference[];
  const named = [...reads].flatMap(([table, columns]) =>
    [...columns].map((column) => [table.toUpperCase(), column.toUpperCase()] as const),
  );
  const isUnique = ([table, column]: readonly [string, string]) =>
    db.selectValue(
      `SELECT count(*) > 0 AND count(*) = count(DISTINCT ${quoted(column)}) FROM ${quoted(table)}`,
    ) === 1;
  const implied = joins.flatMap((pair) => {
    const ends = named.filter(([, column]) => pair.includes(column));
    const parent = ends.find(isUnique);
    return parent ? ends.filter((end) => !isUnique(end)).map((end): Reference => [...end, ...parent]) : [];
  });
  return [...declared, ...implied];
}

/** Values on each side of a bound, and a text that a pattern matches. */
const near = ({ value }: Literal): SqlValue[] =>
  /^\d+(?:\.\d+)?$/.test(value)
    ? [-1, 0, 1].map((step) => Number(value) + step)
    : [value.replaceAll("%", "x")];

interface Column {
  name: string;
  isKey: boolean;
  /** What the query compares it with. */
  wanted: SqlValue[];
  known: SqlValue[];
  /** Where its values must come from, if it refers to another table. */
  parentValues: SqlValue[] | undefined;
}

function columnsOf(db: Connection, table: string, references: Reference[], literals: Literal[]): Column[] {
  const sample = (from: string, name: string) =>
    db.selectValues(
      `SELECT ${quoted(name)} FROM ${quoted(from)} WHERE ${quoted(name)} NOT NULL LIMIT ${SAMPLE}`,
    );
  const columns = db.selectArrays("SELECT upper(name), pk FROM pragma_table_info(?)", [table]) as [
    string,
    number,
  ][];
  return columns.map(([name, pk]) => {
    const reference = references.find(([child, column]) => child === table && column === name);
    return {
      name: quoted(name),
      isKey: pk > 0 || references.some(([, , parent, key]) => parent === table && key === name),
      wanted: literals.filter(({ column }) => column === name).flatMap(near),
      known: sample(table, name),
      parentValues: reference && sample(reference[2], reference[3]),
    };
  });
}

function newValue({ isKey, wanted, known, parentValues }: Column, random: Random): SqlValue {
  if (parentValues?.length) return random.pick(parentValues);
  const isNew = isKey || known.length === 0;
  if (isNew && wanted.length > 0 && random.chance(0.5)) return random.pick(wanted);
  if (isNew) return random.integer(1, isKey ? 1e9 : 1000);
  const value = random.pick(known);
  const looksUnique = typeof value === "string" && new Set(known).size === known.length;
  return looksUnique ? `${value} ${random.integer(1, 1e6)}` : value;
}

/** Later attempts change more rows. The caller takes the changes back. */
export function perturb(
  db: Connection,
  reads: Result["reads"],
  { literals, joins }: Conditions,
  attempt: number,
): void {
  const random = new Random("perturb", attempt);
  const share = Math.min(0.5, 0.1 + attempt / 40);
  const tables = db.selectValues(
    "SELECT name FROM pragma_table_list WHERE type = 'table' AND name NOT LIKE 'sqlite_%'",
  );
  const read = new Map([...reads].filter(([table]) => tables.includes(table)));
  const references = referencesOf(db, read, joins);
  let choose = () => false;
  db.createFunction("chosen", { arity: 0, xFunc: () => Number(choose()) });
  const chooseShare = () => random.chance(share);
  const chooseOne = (place: number) => () => place-- === 0;

  for (const table of [...read.keys()].map((name) => name.toUpperCase())) {
    const [from, columns] = [quoted(table), columnsOf(db, table, references, literals)];
    choose = chooseShare;
    if (!references.some(([, , parent]) => parent === table) && random.chance(0.5))
      db.exec(`DELETE FROM ${from} WHERE chosen()`);
    const count = Number(db.selectValue(`SELECT count(*) FROM ${from}`));

    const insert = `INSERT OR IGNORE INTO ${from} (${columns.map(({ name }) => name).join()}) VALUES (${columns.map(() => "?").join()})`;
    for (let added = 0; added < (count === 0 ? ROWS_IN_EMPTY_TABLE : attempt); added++)
      db.exec(insert, { bind: columns.map((column) => newValue(column, random)) });

    for (const { name, wanted } of columns.filter(({ isKey, parentValues }) => !isKey && !parentValues)) {
      for (const value of wanted) {
        const isRare = typeof value === "string" && attempt < BOLD_ATTEMPT;
        if (isRare && db.selectValue(`SELECT 1 FROM ${from} WHERE ${name} = ?`, [value])) continue;
        choose = isRare ? chooseOne(random.integer(0, count)) : chooseShare;
        db.exec(`UPDATE OR IGNORE ${from} SET ${name} = ? WHERE chosen()`, { bind: [value] });
      }
    }
  }
}
