// Whether two queries give the same rows, with their columns in any order.
import type { Row } from "./database";

/** A table with many like columns has too many orders to try them all. */
const MAX_ORDERS = 5000;

const keyOf = (row: Row): string => JSON.stringify(row);

function tally(counts: Map<string, number>, key: string, change: number): void {
  const count = (counts.get(key) ?? 0) + change;
  if (count === 0) counts.delete(key);
  else counts.set(key, count);
}

/** From one ordering with its ties broken both ways: a run of ties ends where both have given the same rows. */
export function tiesOf(rising: Row[], falling: Row[]): Row[][] {
  const groups: Row[][] = [];
  const balance = new Map<string, number>();
  let start = 0;
  rising.forEach((row, index) => {
    tally(balance, keyOf(row), 1);
    tally(balance, keyOf(falling[index] ?? []), -1);
    if (balance.size > 0) return;
    groups.push(rising.slice(start, index + 1));
    start = index + 1;
  });
  return groups;
}

function fills(groups: Row[][], rows: Row[], order: number[]): boolean {
  let next = 0;
  for (const group of groups) {
    if (next >= rows.length) break;
    const left = new Map<string, number>();
    for (const row of group) tally(left, keyOf(row), 1);
    for (const row of rows.slice(next, (next += group.length))) {
      const key = keyOf(order.map((column) => row[column] ?? ""));
      if (!left.has(key)) return false;
      tally(left, key, -1);
    }
  }
  return next >= rows.length;
}

const columnsOf = (rows: Row[]): string[][] =>
  (rows[0] ?? []).map((_, index) => rows.map((row) => row[index] ?? ""));

/** The groups must follow one another, and the rows within each may come in any order. `rows` may stop early. */
export function follows(groups: Row[][], rows: Row[]): boolean {
  if (rows.length === 0) return true;
  const columns = columnsOf(rows);
  const contents = columns.map(keyOf);
  const choices = columnsOf(groups.flat()).map((wanted) => {
    const values = new Set(wanted);
    return columns.flatMap((column, index) => (column.every((value) => values.has(value)) ? [index] : []));
  });
  let tries = 0;
  const search = (order: number[]): boolean => {
    if (++tries > MAX_ORDERS) return false;
    const free = choices[order.length]?.filter((index) => !order.includes(index));
    if (!free) return fills(groups, rows, order);
    // Columns with the same contents need one try between them.
    const distinct = free.filter(
      (index) => free.find((other) => contents[other] === contents[index]) === index,
    );
    return distinct.some((index) => search([...order, index]));
  };
  return columns.length === choices.length && search([]);
}
