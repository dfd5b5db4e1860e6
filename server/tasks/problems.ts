import { findNodeAtLocation, type JSONPath, type Node } from "jsonc-parser";
import { type TaskEdit, writtenIndex } from "./edits";
import type { Span } from "./records";
import type { Problem } from "./task";

export interface QuickFix {
  title: string;
  edits: TaskEdit[];
}

/** A problem with one record, placed by the path of a value. */
export interface Finding {
  severity: Problem["severity"];
  path: JSONPath;
  /** The key is at fault, not its value. */
  onKey?: boolean;
  /** The value is the last text that reads so, wherever it is. */
  text?: string;
  /** The part of a text that is at fault. */
  within?: Span;
  message: string;
  /** Many tasks may have it for one cause, so it is listed at the first only. */
  isShared?: boolean;
  /** Worked out only when the editor asks. */
  fix?: () => QuickFix | undefined;
}

function lastText(node: Node, text: string): Node | undefined {
  if (node.type === "string") return node.value === text ? node : undefined;
  for (const child of node.children?.toReversed() ?? []) {
    const found = lastText(child, text);
    if (found) return found;
  }
  return undefined;
}

/** Places a finding in a record's `json`. A value that is missing is placed at whatever should hold it. */
export function locate(
  json: string,
  tree: Node,
  { path, onKey, text, within }: Pick<Finding, "path" | "onKey" | "text" | "within">,
): Span {
  const exact = text === undefined ? findNodeAtLocation(tree, path) : lastText(tree, text);
  let node = exact && onKey ? exact.parent?.children?.[0] : exact;
  for (let length = path.length; !node; length--) node = findNodeAtLocation(tree, path.slice(0, length));
  const { offset, length, type } = node;
  return within && node === exact && type === "string"
    ? { start: writtenIndex(json, offset, within.start), end: writtenIndex(json, offset, within.end) }
    : { start: offset, end: offset + length };
}
