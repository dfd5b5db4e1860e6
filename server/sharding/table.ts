// Reads a CSV, JSONL or JSON file as rows with named cells. It does not know what a question is.
import { Failure } from "../failure";
import { readText } from "../tasks/read";
import { objectsIn } from "../tasks/records";

export type Row = { line: number } & ({ cells: Map<string, unknown> } | { fault: string });

export interface Table {
  columns: string[];
  rows: Row[];
  /** Absent for JSON. */
  delimiter?: string;
}

/** Tabs come first, so that a file of one column keeps the commas in its lines. */
const DELIMITERS = ["\t", ",", ";", "|"];
const MOST_ROWS_ABOVE_HEADER = 30;

function readJson(text: string): Table {
  const columns = new Set<string>();
  const rows = objectsIn(text).map((record): Row => {
    if ("fault" in record) return record;
    for (const key of Object.keys(record.value)) columns.add(key);
    return { line: record.line, cells: new Map(Object.entries(record.value)) };
  });
  return { columns: [...columns], rows };
}

const layout = { relax_column_count: true, skip_records_with_empty_values: true, trim: true };
const filled = (cells: string[]): number => cells.filter(Boolean).length;
const lineBreaksIn = (cells: string[]): number => cells.join("").split("\n").length - 1;

async function readCsv(path: string, text: string, isWanted: (name: string) => boolean): Promise<Table> {
  const { parse, CsvError } = await import("csv-parse/sync");

  // The header is the widest row that has a wanted name: titles and notes above it are narrower.
  const candidates = DELIMITERS.flatMap((delimiter) => {
    const lenient = { ...layout, delimiter, relax_quotes: true, skip_records_with_error: true };
    return text
      .split("\n", MOST_ROWS_ABOVE_HEADER)
      .map((written, index) => ({ delimiter, line: index + 1, names: parse(written, lenient)[0] ?? [] }));
  });
  const named = candidates.filter(({ names }) => names.some(isWanted));
  // Without one, the first row of several cells is shown to the user as the likeliest.
  const header =
    named.sort((a, b) => filled(b.names) - filled(a.names) || a.line - b.line)[0] ??
    candidates.filter(({ names }) => filled(names) > 1).sort((a, b) => a.line - b.line)[0] ??
    candidates.find(({ names }) => filled(names) > 0);
  if (!header) return { columns: [], rows: [] };

  const { delimiter, names } = header;
  const rows: Row[] = [];
  let lastLine = header.line;
  const take = (cells: string[], end: number): null => {
    const line = end - lineBreaksIn(cells);
    lastLine = end;
    if (cells.every((cell, index) => cell === names[index])) return null;
    const fits = cells.length >= names.findLastIndex(Boolean) + 1 && filled(cells.slice(names.length)) === 0;
    const counts = `${cells.length} where the header has ${names.length}`;
    rows.push(
      fits
        ? { line, cells: new Map(names.map((name, index) => [name, cells[index]])) }
        : {
            line,
            fault: `Its cells number ${counts}. Put double quotes around a text that holds the separator.`,
          },
    );
    return null;
  };
  const body = "\n".repeat(header.line) + text.split("\n").slice(header.line).join("\n");
  try {
    parse(body, { ...layout, delimiter, on_record: (cells, { lines }) => take(cells, lines) });
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    throw new Failure(
      `${path}:${lastLine + 1}: A double quote is out of place in this row. Put the whole cell in double ` +
        "quotes, and write each one inside it twice.",
    );
  }
  return { columns: names.filter(Boolean), rows, delimiter };
}

export async function readTable(path: string, isWanted: (name: string) => boolean): Promise<Table> {
  const text = (await readText({ name: "question file", maxMegabytes: 200 }, path)).replace(/\r\n?/g, "\n");
  const isJson = /^\s*(?:\{|\[\s*[{\]])/.test(text) || /\.(?:jsonl?|ndjson)$/i.test(path);
  return isJson ? readJson(text) : readCsv(path, text, isWanted);
}
