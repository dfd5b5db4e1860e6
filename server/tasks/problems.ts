import { findNodeAtLocation, type JSONPath, type Node, parseTree } from "jsonc-parser";
import { partitionPoint } from "../grading/partition-point";
import type { Fault, Span } from "./records";
import type { Problem } from "./task";

/** A problem with one record, placed by the path of a value. */
export interface Finding {
  severity: Problem["severity"];
  path: JSONPath;
  /** The key is at fault, not its value. */
  onKey?: boolean;
  message: string;
}

/** For each severity. A file of the wrong kind would otherwise have a problem for every line. */
export const maxListed = 1000;

/** Collects a file's problems and gives them lines and columns. */
export class Problems {
  private readonly lineStarts = [0];
  private readonly listed: Problem[] = [];
  private readonly counts = { error: 0, warning: 0 };
  private readonly firstUnlisted = new Map<Problem["severity"], number>();
  private latest: { span: Span; tree: Node | undefined } | undefined;

  constructor(text: string) {
    for (let end = text.indexOf("\n"); end >= 0; end = text.indexOf("\n", end + 1))
      this.lineStarts.push(end + 1);
  }

  position(offset: number): Pick<Problem, "line" | "column"> {
    const line = partitionPoint(this.lineStarts, (start) => start <= offset);
    return { line, column: offset - (this.lineStarts[line - 1] ?? 0) + 1 };
  }

  add(severity: Problem["severity"], place: () => Fault): void {
    const count = ++this.counts[severity];
    if (count > maxListed + 1) return;
    const { offset, message } = place();
    if (count > maxListed) this.firstUnlisted.set(severity, offset);
    else this.listed.push({ ...this.position(offset), severity, message });
  }

  addFinding(span: Span, finding: Finding): void {
    this.add(finding.severity, () => ({
      offset: span.offset + locate(this.treeOf(span), finding),
      message: finding.message,
    }));
  }

  private treeOf(span: Span): Node | undefined {
    if (this.latest?.span !== span) this.latest = { span, tree: parseTree(span.text) };
    return this.latest.tree;
  }

  /** In the file's order. */
  list(): Problem[] {
    const unlisted = Array.from(this.firstUnlisted, ([severity, offset]) => ({
      ...this.position(offset),
      severity,
      message: `Only the first ${maxListed} of ${this.counts[severity]} ${severity}s are listed. Fix those to see the rest.`,
    }));
    return [...this.listed, ...unlisted].sort((a, b) => a.line - b.line || a.column - b.column);
  }
}

/** A value that is missing is placed at whatever should hold it. */
function locate(tree: Node | undefined, { path, onKey }: Finding): number {
  for (let length = path.length; tree && length > 0; length--) {
    const node = findNodeAtLocation(tree, path.slice(0, length));
    if (node) return (onKey ? (node.parent ?? node) : node).offset;
  }
  return 0;
}
