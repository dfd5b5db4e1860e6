import { partitionPoint } from "../grading/partition-point";
import type { Span } from "./records";
import type { Position, Range } from "./task";

/** Converts between a text's offsets and the editor's positions. Lines end in \n or \r\n. */
export class Lines {
  private readonly starts = [0];

  constructor(private readonly text: string) {
    for (let end = text.indexOf("\n"); end >= 0; end = text.indexOf("\n", end + 1)) this.starts.push(end + 1);
  }

  positionAt(offset: number): Position {
    const line = partitionPoint(this.starts, (start) => start <= offset) - 1;
    return { line, character: offset - (this.starts[line] ?? 0) };
  }

  offsetAt({ line, character }: Position): number {
    const end = (this.starts[line + 1] ?? this.text.length + 1) - 1;
    return Math.min((this.starts[line] ?? end) + character, end);
  }

  /** `span` counts from `origin`. */
  rangeOf({ start, end }: Span, origin = 0): Range {
    return { start: this.positionAt(origin + start), end: this.positionAt(origin + end) };
  }
}
