// Writes a result in the formats that were asked for.
import { existsSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { asCsv, type CsvCell } from "../csv";
import { Failure, messageOf } from "../failure";
import type { Document } from "./document";
import { asJunit, type TestCase } from "./junit";
import { asMarkdown } from "./markdown";

const formatNames = ["html", "markdown", "csv", "junit"] as const;
export type Format = (typeof formatNames)[number];
export type ExportFiles = Partial<Record<Format, string>>;

type Lazy<T> = T | Promise<T>;

/** A run, a comparison, a search for a fix or an ablation, as an export sees it. */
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
  junit: async (result) => asJunit(result.title, await result.cases()),
};

/** No export is JSON, while every task file, log and result is. Long work asks before it starts. */
export function assertExportable(paths: ExportFiles): void {
  const taken = new Set<string>();
  for (const path of formatNames.flatMap((format) => paths[format] ?? [])) {
    if (/\.jsonl?$/i.test(path) && existsSync(path))
      throw new Failure(`${path} holds data, which an export would replace. Choose another file.`);
    if (taken.has(resolve(path)))
      throw new Failure(`${path} is named for two formats. Give each a file of its own.`);
    taken.add(resolve(path));
  }
}

export async function exportTo(paths: ExportFiles, result: Exportable): Promise<void> {
  assertExportable(paths);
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
