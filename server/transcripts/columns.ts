// Numbers for millions of chats. As objects they would take ten times the memory, with the collector's slack.
import { hash } from "node:crypto";

const PAGE = 2 ** 12;
const BUCKETS = 2 ** 20;

/** A number for each row, 0 until it is set. */
export class Column {
  private readonly pages = new Map<number, Float64Array>();

  get(row: number): number {
    return this.pages.get(Math.floor(row / PAGE))?.[row % PAGE] ?? 0;
  }

  set(row: number, value: number): void {
    const number = Math.floor(row / PAGE);
    const page = this.pages.get(number) ?? new Float64Array(PAGE);
    this.pages.set(number, page);
    page[row % PAGE] = value;
  }
}

export interface Range {
  start: number;
  end: number;
}

export class Ranges {
  private readonly bounds = new Column();

  get(row: number): Range | undefined {
    const end = this.bounds.get(2 * row + 1);
    return end > 0 ? { start: this.bounds.get(2 * row), end } : undefined;
  }

  set(row: number, { start, end }: Range): void {
    this.bounds.set(2 * row, start);
    this.bounds.set(2 * row + 1, end);
  }
}

const keyOf = (id: string): number => parseInt(hash("sha256", id).slice(0, 13), 16);

/** Numbers ids from 1, and knows them by a hash alone. Two that share one only cost the later a suffix. */
export class Rows {
  count = 0;
  private readonly keys = new Column();
  private readonly lastInBucket = new Column();
  private readonly earlierInBucket = new Column();

  find(id: string): number | undefined {
    const key = keyOf(id);
    let row = this.lastInBucket.get(key % BUCKETS);
    while (row > 0 && this.keys.get(row) !== key) row = this.earlierInBucket.get(row);
    return row || undefined;
  }

  has(id: string): boolean {
    return this.find(id) !== undefined;
  }

  add(id: string): number {
    const [key, row] = [keyOf(id), ++this.count];
    this.keys.set(row, key);
    this.earlierInBucket.set(row, this.lastInBucket.get(key % BUCKETS));
    this.lastInBucket.set(key % BUCKETS, row);
    return row;
  }
}
