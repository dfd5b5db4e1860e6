// What a format is, and careful ways to look into a record that may hold anything.
import { Failure } from "../../failure";
import { isObject, type JsonObject } from "../../grading/last-object";
import type { Chat } from "../chat";

/** A chat as its source tells it. Not every source has ids. */
export type Draft = Omit<Chat, "id"> & { id?: string };

interface Named {
  name: string;
  recognises(record: JsonObject): boolean;
}

/** Each record is a chat. Reading throws a Failure that says what is wrong with it. */
export interface RecordFormat extends Named {
  read(record: JsonObject): Draft;
}

/** A chat is spread over the records that share a thread. */
export interface ThreadFormat extends Named {
  /** The records inside an envelope. */
  unwrap?(record: JsonObject): JsonObject[];
  /** Nothing for a record that stands alone. */
  thread(record: JsonObject): string | undefined;
  /** Every record is a message, so a broken one spoils the chat. */
  needsEveryRecord?: boolean;
  readThread(records: JsonObject[]): Draft[];
}

export type Format = RecordFormat | ThreadFormat;

export const objectOf = (value: unknown): JsonObject => (isObject(value) ? value : {});

export const objectsOf = (value: unknown): JsonObject[] =>
  Array.isArray(value) ? value.filter(isObject) : [];

/** Nothing for an empty text, so that `??` passes on to the next source. */
export const textOf = (value: unknown): string | undefined =>
  typeof value === "string" && value !== "" ? value : undefined;

export const idOf = (value: unknown): string | undefined =>
  typeof value === "number" ? String(value) : textOf(value);

export function listOf(record: JsonObject, key: string): JsonObject[] {
  const list = record[key];
  if (!Array.isArray(list)) throw new Failure(`Its "${key}" is not a list.`);
  if (list.every(isObject)) return list;
  throw new Failure(
    `Item ${list.findIndex((item) => !isObject(item)) + 1} of its "${key}" is not an object.`,
  );
}

/** From a text, or from seconds or milliseconds since 1970. A time that names no zone is taken as UTC. */
export function timeOf(value: unknown): string | undefined {
  let time = NaN;
  if (typeof value === "number" && value > 0) time = value < 1e11 ? value * 1000 : value;
  if (typeof value === "string" && /^\d{4}-\d\d-\d\d/.test(value))
    time = Date.parse(/[T ][\d:.]+$/.test(value) ? `${value}Z` : value);
  const date = new Date(time);
  return Number.isNaN(date.getTime()) ? undefined : date.toISOString();
}

/** The branch that was on screen, from its root. Time order would mix it with the regenerated ones. */
export function branchTo(leaf: string, nodes: JsonObject, parentKey: string): JsonObject[] {
  const branch = new Set<JsonObject>();
  for (let id = leaf as string | undefined; id !== undefined;) {
    const node = Object.hasOwn(nodes, id) ? nodes[id] : undefined;
    if (!isObject(node)) throw new Failure(`Its history lacks the message ${quoted(id)}.`);
    if (branch.has(node)) throw new Failure(`Its history runs in a circle at the message ${quoted(id)}.`);
    branch.add(node);
    id = idOf(node[parentKey]);
  }
  return [...branch].reverse();
}

/** For a history that does not say which branch was on screen. */
export function lastLeaf(nodes: JsonObject, parentKey: string): string {
  const parents = new Set(Object.values(nodes).map((node) => idOf(objectOf(node)[parentKey])));
  const leaf = Object.keys(nodes).findLast((id) => !parents.has(id));
  if (leaf === undefined) throw new Failure("It has no last message.");
  return leaf;
}

export const quoted = (text: string): string => JSON.stringify(text.slice(0, 60));
