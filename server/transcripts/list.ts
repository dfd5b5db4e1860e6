// The list of a collection's chats, with search, filters and counts.
import { builtInLabels } from "../annotations/annotation";
import { type AnnotationStore, annotationsOf } from "../annotations/store";
import type { Answer, ChatFilter, ChatList, ChatRef, ChatRow, LabelCount, Params } from "../protocol";
import type { Chat } from "./chat";
import { type Collection, type Entry, idOfRef } from "./collection";
import { openCollection } from "./library";

/** Paging and labelling repeat a search, and should not read the file again. */
const lastSearch = new WeakMap<Collection, { search: string; ids: Set<string> }>();

const textOf = ({ id, title = "", messages }: Chat): string =>
  [
    id,
    title,
    ...messages.flatMap(({ content, tool_calls = [] }) => [
      content,
      ...tool_calls.flatMap((call) => Object.values(call.function)),
    ]),
  ]
    .join("\n")
    .toLowerCase();

async function find(
  collection: Collection,
  search = "",
  signal?: AbortSignal,
): Promise<Set<string> | undefined> {
  const words = search.toLowerCase().match(/(?<=(?:^|\s)")[^"]+(?=")|[^\s"]+/g);
  if (!words) return undefined;
  const last = lastSearch.get(collection);
  if (last?.search === search) return last.ids;
  const ids = new Set<string>();
  for await (const chat of collection.chats()) {
    signal?.throwIfAborted();
    const text = textOf(chat);
    if (words.every((word) => text.includes(word))) ids.add(chat.id);
  }
  lastSearch.set(collection, { search, ids });
  return ids;
}

function rowOf(entry: Entry, store: AnnotationStore): ChatRow {
  const { ref, id, title, time, source, model, turns, key, deciding } = entry;
  const annotations = store.standing(key);
  const labelled = (state: string) =>
    new Set(annotations.flatMap((one) => (one.state === state && one.label ? one.label : [])));
  const labels = labelled("confirmed");
  const score = store.overrule(key, deciding)?.score ?? entry.score;
  return {
    ref,
    id,
    title,
    time,
    source,
    model,
    turns,
    score,
    labels: [...labels],
    suggested: [...labelled("suggested")],
  };
}

function matches(row: ChatRow, { label, unlabelled, suggested, source, model, failed }: ChatFilter): boolean {
  return (
    (label === undefined || row.labels.includes(label) || row.suggested.includes(label)) &&
    (!unlabelled || row.labels.length === 0) &&
    (!suggested || row.suggested.length > 0) &&
    (source === undefined || row.source === source) &&
    (model === undefined || row.model === model) &&
    (!failed || (row.score !== undefined && row.score < 1))
  );
}

function countLabels(rows: ChatRow[], { firstUses }: AnnotationStore): LabelCount[] {
  const counts = new Map<string, LabelCount>();
  const countOf = (label: string) => {
    const count = counts.get(label) ?? { label, chats: 0, suggested: 0 };
    counts.set(label, count);
    return count;
  };
  builtInLabels.forEach(countOf);
  for (const { labels, suggested } of rows) {
    for (const label of labels) countOf(label).chats++;
    for (const label of suggested) if (!labels.includes(label)) countOf(label).suggested++;
  }
  const all = [...counts.values()];
  const since = ({ label }: LabelCount) => firstUses.get(label) ?? "";
  return [...all.splice(0, builtInLabels.length), ...all.sort((a, b) => since(a).localeCompare(since(b)))];
}

const distinct = (values: (string | undefined)[]): string[] =>
  [...new Set(values)].filter((value) => value !== undefined).sort();

function indexOf(rows: ChatRow[], ref: ChatRef | undefined): number {
  const wanted = ref && idOfRef(ref);
  return rows.findIndex(({ id }) => id === wanted);
}

async function select(path: string, filter: ChatFilter, signal?: AbortSignal) {
  const collection = await openCollection(path);
  const found = await find(collection, filter.search, signal);
  const store = await annotationsOf(path);
  const rows = [...collection.entries.values()].map((entry) => rowOf(entry, store));
  const matching = rows.filter((row) => matches(row, filter) && (!found || found.has(row.id)));
  return { collection, store, rows, matching };
}

export async function listChats(
  path: string,
  { filter = {}, offset = 0, limit = Infinity, current }: Omit<Params<"chats/list">, "path"> = {},
  signal?: AbortSignal,
): Promise<ChatList> {
  const { collection, store, rows, matching } = await select(path, filter, signal);
  const position = indexOf(matching, current);
  return {
    rows: matching.slice(offset, offset + limit),
    matching: matching.length,
    position: position < 0 ? null : position,
    total: rows.length,
    unlabelled: rows.filter(({ labels }) => labels.length === 0).length,
    labels: countLabels(rows, store),
    sources: distinct(rows.map(({ source }) => source)),
    models: distinct(rows.map(({ model }) => model)),
    skipped: [...collection.skipped, ...store.skipped],
    files: [collection.file, store.path],
  };
}

export async function nextChat(
  { path, filter, after, unlabelled, backwards }: Params<"chats/next">,
  signal?: AbortSignal,
): Promise<Answer<"chats/next">> {
  const { rows, matching } = await select(path, filter, signal);
  if (backwards) rows.reverse();
  // Among all rows, since a label may just have taken the chat out of the filter.
  const start = indexOf(rows, after);
  const wanted = new Set(matching.filter(({ labels }) => !unlabelled || labels.length === 0));
  const row = [...rows.slice(start + 1), ...rows.slice(0, Math.max(0, start))].find((one) => wanted.has(one));
  return row ? { ref: row.ref, index: matching.indexOf(row) } : null;
}
