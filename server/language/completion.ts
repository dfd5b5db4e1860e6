import { type CompletionItem, CompletionItemKind, InsertTextFormat } from "vscode-languageserver";
import { excerpt } from "../grading/verdict";
import type { TaskDocument } from "../tasks/document";
import type { Span } from "../tasks/records";
import { keysAt, shapeAt } from "../tasks/shapes";
import type { TaskLine } from "../tasks/task";
import { type Cursor, cursorAt } from "./cursor";
import { asSnippet, samplesOf, taskSamples } from "./snippets";

type Offer = Omit<CompletionItem, "textEdit"> & { text: string };

const asIs = { insertTextFormat: InsertTextFormat.PlainText };
const suggestAgain = { title: "Suggest", command: "editor.action.triggerSuggest" };

/** Values that tasks tend to share, by their path without its indexes. */
const shared: Record<string, (task: TaskLine) => string[] | string | undefined> = {
  "tags.": ({ tags }) => tags,
  closing: ({ closing }) => closing,
  system: ({ system }) => (typeof system === "string" ? system : undefined),
  "system.file": ({ system }) => (typeof system === "object" ? system.file : undefined),
  "expect.sql.database": ({ expect }) => expect?.sql?.database,
};
const MOST_SHARED = 200;

/** The commonest first. */
export function valuesInUse({ records }: TaskDocument, place: string): string[] {
  const pick = Object.hasOwn(shared, place) && shared[place];
  if (!pick) return [];
  const counts = new Map<string, number>();
  for (const { content } of records)
    for (const value of [(content.parsed?.task && pick(content.parsed.task)) ?? []].flat())
      counts.set(value, (counts.get(value) ?? 0) + 1);
  return [...counts]
    .sort(([, a], [, b]) => b - a)
    .slice(0, MOST_SHARED)
    .map(([value]) => value);
}

function keyOffers({ path, siblings, follower }: Cursor): Offer[] {
  return keysAt(path)
    .filter(([key]) => !siblings.includes(key))
    .map(([key, shape]) => {
      const offer = { label: key, kind: CompletionItemKind.Property, documentation: shape.description };
      if (follower === ":") return { ...offer, text: `"${key}"` };
      const goesOn = path.length === 0 && (key === "expect" || key === "tags");
      const text = `"${key}":${asSnippet(samplesOf(shape)[0], shape)}`;
      return { ...offer, text, command: goesOn ? suggestAgain : undefined };
    });
}

function valueOffers(document: TaskDocument, { path, siblings }: Cursor, typed: string): Offer[] {
  const place = path.map((step) => (typeof step === "number" ? "" : step)).join(".");
  const used = valuesInUse(document, place)
    .map((value) => ({ value, text: JSON.stringify(value) }))
    .filter(({ value, text }) => text !== typed && !(place === "tags." && siblings.includes(value)))
    .map(({ value, text }) => ({ label: excerpt(value), kind: CompletionItemKind.Value, text, ...asIs }));
  const shape = shapeAt(path);
  // Inside a text, a suggestion would only get in the way of prose.
  const samples = shape && !typed.startsWith('"') ? samplesOf(shape).filter((sample) => sample !== "") : [];
  return [
    ...used,
    ...samples.map((sample) => ({
      label: JSON.stringify(sample),
      kind: CompletionItemKind.Snippet,
      documentation: shape?.description,
      text: asSnippet(sample, shape),
    })),
  ];
}

export function freeId(document: TaskDocument): string {
  const taken = new Set(document.records.map((record) => document.idOf(record)));
  let number = document.records.filter(({ offset }) => document.text[offset] === "{").length + 1;
  while (taken.has(`task-${number}`)) number++;
  return `task-${number}`;
}

const taskOffers = (document: TaskDocument): Offer[] =>
  taskSamples(freeId(document)).map(({ check, description, task }) => ({
    label: `task with ${check}`,
    kind: CompletionItemKind.Snippet,
    documentation: description,
    text: asSnippet(task, shapeAt([])),
  }));

function asItems(document: TaskDocument, offers: Offer[], word: Span, ending = ""): CompletionItem[] {
  const range = document.lines.rangeOf(word);
  const isQuoted = word.end > word.start && document.text[word.start] === '"';
  return offers.map(({ text, ...item }, index) => ({
    insertTextFormat: InsertTextFormat.Snippet,
    ...item,
    filterText: isQuoted ? JSON.stringify(item.label) : item.label,
    sortText: String(index).padStart(3, "0"),
    textEdit: { range, newText: text + ending },
  }));
}

export function complete(document: TaskDocument, offset: number): CompletionItem[] {
  const { text, lines } = document;
  const { line } = lines.positionAt(offset);
  const [lineStart, lineEnd] = [
    lines.offsetAt({ line, character: 0 }),
    lines.offsetAt({ line, character: Infinity }),
  ];
  const record = document.recordBefore(offset - 1);
  const start = record?.offset ?? 0;
  const end = start + (record?.content.length ?? 0);

  // An unindented line after a broken task begins a new one, though the reader counts it to the old one.
  const [, indent, opening] = /^([ \t]*)([a-z][a-z ]*)?\r?$/i.exec(text.slice(lineStart, lineEnd)) ?? [];
  const isOutside = offset > end || start >= lineStart || (indent === "" && !record?.content.parsed);
  if (indent !== undefined && isOutside) {
    const word = {
      start: Math.min(offset, lineStart + indent.length),
      end: Math.max(offset, lineStart + indent.length + (opening?.length ?? 0)),
    };
    if (opening !== undefined || indent === "" || !record || record.content.parsed)
      return asItems(document, taskOffers(document), word);
  }

  const json = text.slice(start, Math.max(end, offset));
  const cursor = text[start] === "{" ? cursorAt(json, offset - start) : undefined;
  if (!cursor) return [];
  const { word, wants, follower } = cursor;
  const offers =
    wants === "key" ? keyOffers(cursor) : valueOffers(document, cursor, json.slice(word.start, word.end));
  return asItems(
    document,
    offers,
    { start: start + word.start, end: start + word.end },
    follower === '"' ? "," : "",
  );
}
