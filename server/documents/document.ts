// What a report says, apart from how it is set: in a terminal, a web page or Markdown.

/** A value and its 95% interval, in points. */
export interface Bar {
  label: string;
  value: number;
  low: number;
  high: number;
}

/** The first column names the rows, and the others hold figures. */
export interface Table {
  title: string;
  head: string[];
  rows: string[][];
  /** Drawn above the table where pictures are possible. */
  bars?: Bar[];
  /** A terminal shows only this many rows. */
  brief?: number;
}

/** A terminal shows no titles, so a head may repeat its title. Elsewhere once is enough. */
export const headUnderTitle = ({ title, head }: Pick<Table, "title" | "head">): string[] =>
  head.map((cell, column) => (column === 0 && cell === title ? "" : cell));

/** Conversations to read side by side. */
export interface Example {
  title: string;
  sides: { title: string; outcome: string; messages: { speaker: string; text: string }[] }[];
}

export type Block =
  | { verdict: string }
  | { table: Table }
  /** Sentences, each on a line of its own. */
  | { lines: string[] }
  | { title: string; code: string; language: string }
  | { title: string; examples: Example[] };

export interface Document {
  title: string;
  subtitle: string;
  blocks: Block[];
}
