export type CsvCell = string | number | boolean | null | undefined;

/** For a spreadsheet: it reads the file as UTF-8, and takes no text for a formula. Numbers stay numbers. */
export async function asCsv(rows: CsvCell[][]): Promise<string> {
  const { stringify } = await import("csv-stringify/sync");
  return stringify(rows, {
    bom: true,
    record_delimiter: "windows",
    quoted_string: true,
    escape_formulas: true,
    cast: { boolean: String },
  });
}
