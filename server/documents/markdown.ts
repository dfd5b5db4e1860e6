// A document as GitHub's Markdown, for a pull request or a job's summary.
import { type Block, type Document, headUnderTitle, type Table } from "./document";
import { printable } from "./text";

/** A comment on GitHub holds 65,536 characters. */
const MOST_ROWS = 50;

/** Ids and errors come from task files and servers, and must not become links, mentions, cells or HTML. */
const escaped = (text: string): string =>
  printable(text)
    .trim()
    .replace(/[\\`*_[\]<>|~&#$@]|:(?=\/\/)|(?<=www)\./gi, "\\$&");

/** At the start of a line, these would begin a list. */
const paragraph = (text: string): string => escaped(text).replace(/^(\d*)([-+.)])/, "$1\\$2");

function tableText({ title, head, rows }: Table): string {
  if (rows.length === 0) return "";
  const line = (cells: string[]) => `| ${cells.join(" | ")} |`;
  return [
    `## ${escaped(title)}\n`,
    line(headUnderTitle({ title, head }).map(escaped)),
    line(head.map((_, column) => (column ? "--:" : ":--"))),
    ...rows.slice(0, MOST_ROWS).map((row) => line(row.map(escaped))),
    ...(rows.length > MOST_ROWS ? [`\nAnd ${rows.length - MOST_ROWS} more.`] : []),
  ].join("\n");
}

function fenced(code: string, language: string): string {
  const longest = (code.match(/`+/g) ?? []).reduce((most, { length }) => Math.max(most, length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}${language}\n${code.trimEnd()}\n${fence}`;
}

function blockText(block: Block): string {
  if ("verdict" in block) return `**${escaped(block.verdict)}**`;
  if ("table" in block) return tableText(block.table);
  if ("lines" in block) return block.lines.map((line) => `- ${paragraph(line)}`).join("\n");
  if ("code" in block) return `## ${escaped(block.title)}\n\n${fenced(block.code, block.language)}`;
  return "";
}

/** Conversations are left out. */
export const asMarkdown = ({ title, subtitle, blocks }: Document): string =>
  `${[`# ${escaped(title)}`, paragraph(subtitle), ...blocks.map(blockText)].filter(Boolean).join("\n\n")}\n`;
