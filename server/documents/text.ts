// Blocks for a terminal.
import type { Block, Table } from "./document";

/** Task files and servers write some of this text, and a terminal would obey their control codes. */
export const printable = (text: string): string => text.replace(/\p{Cc}+/gu, " ");

/** The first column is set left, and the figures right. */
export function table(rows: string[][]): string {
  const widths: number[] = [];
  for (const row of rows)
    for (const [column, cell] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, cell.length);
  const align = (cell: string, column: number) =>
    column ? cell.padStart(widths[column] ?? 0) : cell.padEnd(widths[column] ?? 0);
  return rows.map((row) => row.map(align).join("  ").trimEnd()).join("\n");
}

const briefTable = ({ head, rows, brief }: Table): string =>
  rows.length > 0 ? table([head, ...rows.slice(0, brief)].map((row) => row.map(printable))) : "";

function blockText(block: Block): string {
  if ("verdict" in block) return printable(block.verdict);
  if ("table" in block) return briefTable(block.table);
  if ("lines" in block) return block.lines.map(printable).join("\n");
  return "";
}

/** Code and conversations are too long for a terminal, and are left out. */
export const asText = (blocks: Block[]): string => `\n${blocks.map(blockText).filter(Boolean).join("\n\n")}`;
