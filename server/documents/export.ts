// Writes a result in the formats that were asked for. Each format is loaded on first use.
import { mkdir, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { asCsv, type CsvCell } from "../csv";
import { Failure, messageOf } from "../failure";
import type { Document } from "./document";
import type { TestCase } from "./junit";
import { asMarkdown } from "./markdown";

export const formatNames = ["html", "markdown", "csv", "junit"] as const;
export type Format = (typeof formatNames)[number];

type Lazy<T> = T | Promise<T>;

/** A run, a comparison or a search for a fix, as an export sees it. */
export interface Exportable {
  title: string;
  document(): Lazy<Omit<Document, "title">>;
  /** With a head. */
  rows(): Lazy<CsvCell[][]>;
  cases(): Lazy<TestCase[]>;
}

const documentOf = async (result: Exportable) => ({ title: result.title, ...(await result.document()) });

const formats: Record<Format, (result: Exportable) => Promise<string>> = {
  html: async (result) => (await import("./html")).asHtml(await documentOf(result)),
  markdown: async (result) => asMarkdown(await documentOf(result)),
  csv: async (result) => asCsv(await result.rows()),
  junit: async (result) => (await import("./junit")).asJunit(result.title, await result.cases()),
};

export async function exportTo(paths: Partial<Record<Format, string>>, result: Exportable): Promise<void> {
  for (const format of formatNames) {
    const path = paths[format];
    if (path === undefined) continue;
    const text = await formats[format](result);
    try {
      await mkdir(dirname(path), { recursive: true });
      await writeFile(path, text);
    } catch (error) {
      throw new Failure(`Cannot write ${path}: ${messageOf(error)}. Choose another file.`);
    }
  }
}
