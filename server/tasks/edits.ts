// Changes the text of one record, and only the characters that must change. No value that is already there
// is parsed and written again, so large integers, escapes, spacing and the order of keys all survive.
import { findNodeAtLocation, type JSONPath, type Node, parseTree } from "jsonc-parser";
import { Failure } from "../failure";
import { findFault, isRecord, type Span } from "./records";

export type TaskEdit =
  /** `set` replaces a value or adds a key, and `insert` adds an item before the one at `path`. */
  | { type: "set" | "insert"; path: JSONPath; json: string }
  | { type: "remove"; path: JSONPath }
  | { type: "move"; path: JSONPath; to: JSONPath }
  /** `at` counts the shard's characters as a text box does, which has one for \r\n. */
  | { type: "split"; shard: number; at: number }
  /** With the next one. */
  | { type: "merge"; shard: number };

/** Where a character of the string that opens at `quote` is written, given its escapes. */
export function writtenIndex(json: string, quote: number, index: number): number {
  let at = quote + 1;
  for (let count = 0; count < index; count++) at += json[at] !== "\\" ? 1 : json[at + 1] === "u" ? 6 : 2;
  return at;
}

const endOf = ({ offset, length }: Node): number => offset + length;
const splice = (text: string, start: number, end: number, inserted = ""): string =>
  text.slice(0, start) + inserted + text.slice(end);
const isLowSurrogate = (text: string, index: number): boolean => /[\udc00-\udfff]/.test(text.charAt(index));

/** The least part of `before` to replace, and what replaces it. */
export function difference(before: string, after: string): Span & { inserted: string } {
  const limit = Math.min(before.length, after.length);
  let start = 0;
  while (start < limit && before[start] === after[start]) start++;
  if (start > 0 && isLowSurrogate(before, start)) start--;
  let kept = 0;
  while (start + kept < limit && before.at(-1 - kept) === after.at(-1 - kept)) kept++;
  if (kept > 0 && isLowSurrogate(before, before.length - kept)) kept--;
  return { start, end: before.length - kept, inserted: after.slice(start, after.length - kept) };
}

class Written {
  private readonly tree: Node | undefined;

  constructor(readonly json: string) {
    this.tree = parseTree(json);
  }

  find(path: JSONPath): Node | undefined {
    return this.tree && findNodeAtLocation(this.tree, path);
  }

  get(path: JSONPath): Node {
    const node = this.find(path);
    if (!node) throw new Failure(`The task has no "${path.join(".")}" any more, so it was left as it is.`);
    return node;
  }

  textOf(node: Node): string {
    return this.json.slice(node.offset, endOf(node));
  }

  /** A space, if the record has one after its first colon. */
  get space(): string {
    const colon = this.tree?.children?.[0]?.colonOffset;
    return colon !== undefined && this.json[colon + 1] === " " ? " " : "";
  }

  /** What stands between the members of `holder`, or would if it had two. */
  commaOf(holder: Node): string {
    const [first, second] = holder.children ?? [];
    if (first && second) return this.json.slice(endOf(first), second.offset);
    const indent = this.json.slice(holder.offset + 1, first?.offset ?? holder.offset);
    return `,${indent || this.space}`;
  }
}

function addMember(record: Written, holder: Node, index: number, member: string): string {
  const { children = [] } = holder;
  const [next, last] = [children[index], children.at(-1)];
  const comma = record.commaOf(holder);
  if (next) return splice(record.json, next.offset, next.offset, member + comma);
  const end = last ? endOf(last) : holder.offset + 1;
  return splice(record.json, end, end, last ? comma + member : member);
}

function insert(record: Written, path: JSONPath, json: string): string {
  const [step, above] = [path.at(-1), path.slice(0, -1)];
  const holder = record.find(above);
  if (typeof step === "number")
    return holder?.type === "array" ? addMember(record, holder, step, json) : set(record, above, `[${json}]`);
  const member = `${JSON.stringify(step)}:${record.space}${json}`;
  if (holder?.type !== "object") return set(record, above, `{${member}}`);
  return addMember(record, holder, step === "id" ? 0 : Infinity, member);
}

function set(record: Written, path: JSONPath, json: string): string {
  const node = record.find(path);
  if (!node) return insert(record, path, json);
  if (node.type !== "string" || !json.startsWith('"'))
    return splice(record.json, node.offset, endOf(node), json);
  const { start, end, inserted } = difference(node.value as string, JSON.parse(json) as string);
  const at = (index: number) => writtenIndex(record.json, node.offset, index);
  return splice(record.json, at(start), at(end), JSON.stringify(inserted).slice(1, -1));
}

function remove(record: Written, path: JSONPath): string {
  const value = record.find(path);
  const member = value?.parent?.type === "property" ? value.parent : value;
  if (!member?.parent?.children) return record.json;
  const { children, offset } = member.parent;
  const index = children.indexOf(member);
  const [previous, next] = [children[index - 1], children[index + 1]];
  if (previous) return splice(record.json, endOf(previous), endOf(member));
  return next
    ? splice(record.json, member.offset, next.offset)
    : splice(record.json, offset + 1, endOf(member.parent) - 1);
}

function move(record: Written, path: JSONPath, to: JSONPath): string {
  const node = record.get(path);
  const step = to.at(-1);
  if (typeof step === "string" && record.find(to))
    throw new Failure(`The task has "${to.join(".")}" already, so it was left as it is.`);
  const key = node.parent?.type === "property" ? node.parent.children?.[0] : undefined;
  if (key && path.length === to.length)
    return splice(record.json, key.offset, endOf(key), JSON.stringify(step));
  return insert(new Written(remove(record, path)), to, record.textOf(node));
}

function shardOf(record: Written, index: number): Node {
  const node = record.get(["shards", index]);
  if (node.type !== "string") throw new Failure(`Shard ${index + 1} is not a text. Rewrite it first.`);
  return node;
}

function split(record: Written, shard: number, at: number): string {
  const node = shardOf(record, shard);
  const text = node.value as string;
  let cut = 0;
  for (let count = 0; count < at; count++) cut += text.startsWith("\r\n", cut) ? 2 : 1;
  if (isLowSurrogate(text, cut)) cut--;
  const [head, tail] = [text.slice(0, cut).trimEnd(), text.slice(cut).trimStart()];
  if (!head || !tail) throw new Failure("Put the cursor inside the shard, where it is to be split.");
  const place = (index: number) => writtenIndex(record.json, node.offset, index);
  const comma = record.commaOf(record.get(["shards"]));
  return splice(record.json, place(head.length), place(text.length - tail.length), `"${comma}"`);
}

function merge(record: Written, shard: number): string {
  const [first, second] = [shardOf(record, shard), shardOf(record, shard + 1)];
  const joint = /\S$/.test(first.value as string) && /^\S/.test(second.value as string) ? " " : "";
  return splice(record.json, endOf(first) - 1, second.offset + 1, joint);
}

/** A value from a text box, on one line. JSON has no line break inside a string. */
function oneLine(json: string): string {
  const value = json
    .split(/[\r\n]/)
    .map((line) => line.trim())
    .join("");
  const wrapped = `{"":[${json.trim()}]}`;
  if (!isRecord(wrapped)) throw new Failure(findFault(wrapped).message);
  if (new Written(wrapped).find([""])?.children?.length !== 1 || !isRecord(`{"":${value}}`))
    throw new Failure("Give exactly one JSON value here.");
  return value;
}

function apply(record: Written, edit: TaskEdit): string {
  switch (edit.type) {
    case "set":
      return set(record, edit.path, oneLine(edit.json));
    case "insert":
      return insert(record, edit.path, oneLine(edit.json));
    case "remove":
      return remove(record, edit.path);
    case "move":
      return move(record, edit.path, edit.to);
    case "split":
      return split(record, edit.shard, edit.at);
    case "merge":
      return merge(record, edit.shard);
  }
}

/** `json` is the text of a record that is not broken, and so is the result. Throws a Failure otherwise. */
export function applyEdits(json: string, edits: TaskEdit[]): string {
  const edited = edits.reduce((text, edit) => apply(new Written(text), edit), json);
  if (!isRecord(edited)) throw new Failure(findFault(edited).message);
  return edited;
}
