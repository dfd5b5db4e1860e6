import { pathToFileURL } from "node:url";
import { type DocumentLink, type DocumentSymbol, SymbolKind } from "vscode-languageserver";
import { excerpt } from "../grading/verdict";
import type { TaskDocument, TaskRecord } from "../tasks/document";

/** The editor asks again after every edit, so a longer file lists its tasks without their shards. */
const MOST_WITH_SHARDS = 500;

/** The editor refuses a blank name. */
const asName = (text: string): string => excerpt(text.trim().replace(/\s+/g, " ")) || "…";

export function outline(document: TaskDocument): DocumentSymbol[] {
  const shardsOf = (record: TaskRecord, shards: string[]): DocumentSymbol[] =>
    shards.map((shard, index) => {
      const range = document.rangeOf(
        record,
        record.content.parsed?.benchmark ? { path: ["shards"], text: shard } : { path: ["shards", index] },
      );
      return { name: asName(shard), kind: SymbolKind.String, range, selectionRange: range };
    });
  const isShort = document.records.length <= MOST_WITH_SHARDS;
  return document.records.flatMap((record) => {
    const [id, shards] = [document.idOf(record), record.content.parsed?.task?.shards];
    if (id === undefined || !shards) return [];
    const range = document.rangeOf(record);
    return {
      name: asName(id),
      detail: asName(shards[0] ?? ""),
      kind: SymbolKind.Object,
      range,
      selectionRange: { start: range.start, end: range.start },
      children: isShort ? shardsOf(record, shards) : undefined,
    };
  });
}

/** A link to a file that is missing lets the editor offer to create it. */
export const links = (document: TaskDocument): DocumentLink[] =>
  document.records.flatMap((record) =>
    (record.content.parsed?.references ?? []).map((reference) => {
      const { start, end } = document.rangeOf(record, { path: reference.path });
      return {
        range: {
          start: { ...start, character: start.character + 1 },
          end: { ...end, character: end.character - 1 },
        },
        target: pathToFileURL(document.files.pathOf(reference)).href,
      };
    }),
  );
