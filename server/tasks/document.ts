// One version of a task file's text, with its tasks and problems. Given the version before, it reads again
// only the records that changed. It reads no files.
import { type Node, parseTree } from "jsonc-parser";
import { partitionPoint } from "../grading/partition-point";
import { changeBetween } from "./change";
import { Lines } from "./lines";
import type { NamedFiles, Reference } from "./named-files";
import { type Lint, type Parsed, parseTask } from "./parse";
import { type Finding, locate } from "./problems";
import { type Fault, findFault, type Piece, type Span, splitRecords } from "./records";
import type { Problem, Range, Task, TaskFile } from "./task";

/** For each severity. A file of the wrong kind would otherwise have a problem for every line. */
const maxListed = 1000;

/** What a record says, wherever it stands. Versions of a document share it. */
interface Content extends Omit<Piece, "value"> {
  /** Absent from a broken record. */
  parsed: Parsed | undefined;
  errors: number;
  /** These take the slow parser, so they are kept once found. */
  fault?: Fault;
  places?: Map<string, Span>;
}

export interface TaskRecord {
  offset: number;
  content: Content;
  /** Where an earlier record has the same id: that one, and the id under which this one runs. */
  repeats?: { first: TaskRecord; id: string };
}

export type Place = Parameters<typeof locate>[2];

const noTasks = 'This file has no tasks. Add one on each line, such as {"shards": ["…", "…"]}.';

/** A lone \r ends a line too. Offsets stay as the editor has them. */
const withPlainEnds = (text: string): string =>
  text.includes("\r") ? text.replace(/\r(?!\n)/g, "\n") : text;

export class TaskDocument {
  readonly text: string;
  readonly lines: Lines;
  readonly records: TaskRecord[] = [];
  /** Where this version first differs from the one before. */
  readonly changedAt: number | undefined;
  readonly files: NamedFiles;
  private readonly fileFault: Fault | undefined;
  private parsedLast: { record: TaskRecord; tree: Node | undefined } | undefined;

  constructor(
    source: string,
    { files, lint, before }: { files: NamedFiles; lint?: Lint; before?: TaskDocument },
  ) {
    const text = withPlainEnds(source.replace(/^\uFEFF/, ""));
    const unchanged = before?.unchangedIn(text);
    this.text = text;
    this.lines = new Lines(text);
    this.files = files;
    this.changedAt = unchanged?.head;
    this.fileFault = splitRecords(text, (offset, read) => {
      const content = unchanged?.contentAt(offset) ?? contentOf(read(text, offset), lint);
      this.records.push({ offset, content, repeats: undefined });
      return content;
    });
    markRepeats(this.records);
  }

  /** Finds this version's records in the next one's `text`, asked for in their order. */
  private unchangedIn(text: string) {
    const { head, tail } = changeBetween(this.text, text);
    const shift = text.length - this.text.length;
    const changeEnd = text.length - tail;
    const nextLine = text.indexOf("\n", changeEnd) + 1 || Infinity;
    let index = 0;
    const contentAt = (offset: number): Content | undefined => {
      if (offset >= head && offset < changeEnd) return undefined;
      const earlier = offset < head ? offset : offset - shift;
      while ((this.records[index]?.offset ?? Infinity) < earlier) index++;
      const record = this.records[index];
      if (record?.offset !== earlier) return undefined;
      const { content } = record;
      // Where a broken record ends depends on its indentation too.
      const holds = offset < head ? offset + content.sight <= head : content.parsed || offset >= nextLine;
      return holds ? content : undefined;
    };
    return { head, contentAt };
  }

  /** The last record that starts at or before `offset`. */
  recordBefore(offset: number): TaskRecord | undefined {
    return this.records[partitionPoint(this.records, (record) => record.offset <= offset) - 1];
  }

  /** The record that holds `offset`, or else the nearest on its line. */
  recordAt(offset: number): TaskRecord | undefined {
    const { line } = this.lines.positionAt(offset);
    const near = [offset, this.lines.offsetAt({ line, character: Infinity })].map((at) =>
      this.recordBefore(at),
    );
    return near.find((record) => record && this.rangeOf(record).end.line >= line);
  }

  textOf({ offset, content }: TaskRecord): string {
    return this.text.slice(offset, offset + content.length);
  }

  /** Undefined for a broken record. */
  treeOf(record: TaskRecord): Node | undefined {
    if (this.parsedLast?.record !== record)
      this.parsedLast = { record, tree: record.content.parsed && parseTree(this.textOf(record)) };
    return this.parsedLast.tree;
  }

  /** Of the whole record, or of a place in it. */
  rangeOf(record: TaskRecord, place?: Place): Range {
    const span = place && this.spanOf(record, place);
    return this.lines.rangeOf(span ?? { start: 0, end: record.content.length }, record.offset);
  }

  private spanOf(record: TaskRecord, place: Place): Span | undefined {
    const { path, onKey, text, within } = place;
    const key = JSON.stringify([path, onKey, text, within]);
    const places = (record.content.places ??= new Map<string, Span>());
    const tree = !places.has(key) && this.treeOf(record);
    if (tree) places.set(key, locate(this.textOf(record), tree, place));
    return places.get(key);
  }

  references(): Reference[] {
    return this.records.flatMap(({ content }) => content.parsed?.references ?? []);
  }

  idOf({ repeats, content }: TaskRecord): string | undefined {
    return repeats?.id ?? content.parsed?.id;
  }

  /** The task as it runs, unless it has an error. */
  taskOf(record: TaskRecord): Task | undefined {
    const [task, id] = [record.content.parsed?.task, this.idOf(record)];
    return task && id !== undefined && this.isRunnable(record) ? this.files.complete(task, id) : undefined;
  }

  private isRunnable({ content: { parsed } }: TaskRecord): boolean {
    return (
      parsed?.task !== undefined &&
      !parsed.references.some((named) => this.files.findingOf(named)?.severity === "error")
    );
  }

  runnable(): TaskRecord[] {
    return this.records.filter((record) => this.isRunnable(record));
  }

  entries(): TaskFile["entries"] {
    return this.records.flatMap((record) => {
      const [task, range] = [this.taskOf(record), this.rangeOf(record)];
      return task ? [{ task, line: range.start.line + 1, range }] : [];
    });
  }

  /** Of a record that is not broken. */
  findingsOf(record: TaskRecord): Finding[] {
    const { findings = [], references = [] } = record.content.parsed ?? {};
    if (!record.repeats && references.length === 0) return findings;
    const named = references.map((reference) => this.files.findingOf(reference));
    return [...findings, ...named, this.repeatOf(record)].filter((finding) => finding !== undefined);
  }

  private repeatOf({ repeats, content: { parsed } }: TaskRecord): Finding | undefined {
    if (!repeats || !parsed) return undefined;
    const isNamed = parsed.task?.id !== undefined;
    const line = this.lines.positionAt(repeats.first.offset).line + 1;
    const cause = isNamed ? `the id ${JSON.stringify(parsed.id)} too` : "the same shards";
    const json = JSON.stringify(repeats.id);
    return {
      severity: "warning",
      path: [!isNamed ? "shards" : parsed.benchmark ? "task_id" : "id"],
      message: `The task on line ${line} has ${cause}, so this one runs as ${json}. Give it its own id.`,
      fix: () => ({ title: `Name it ${json}`, edits: [{ type: "set", path: ["id"], json }] }),
    };
  }

  /** Hands over each problem's severity, with the means to place it, which costs more. */
  private eachProblem(
    record: TaskRecord,
    told: Set<string>,
    visit: (severity: Problem["severity"], place: () => Problem) => void,
  ) {
    const { content, offset } = record;
    if (!content.parsed)
      visit("error", () => {
        const fault = (content.fault ??= findFault(this.textOf(record)));
        return problemAt(this.lines.rangeOf(fault, offset), "error", fault.message);
      });
    for (const finding of this.findingsOf(record)) {
      const { severity, message, isShared } = finding;
      if (isShared && told.has(message)) continue;
      if (isShared) told.add(message);
      visit(severity, () => problemAt(this.rangeOf(record, finding), severity, message));
    }
  }

  problemsOf(record: TaskRecord): Problem[] {
    const problems: Problem[] = [];
    this.eachProblem(record, new Set(), (_, place) => problems.length < maxListed && problems.push(place()));
    return problems;
  }

  /** In the file's order. */
  problems(): Problem[] {
    const { fileFault, lines, records } = this;
    const listed = fileFault ? [problemAt(lines.rangeOf(fileFault), "error", fileFault.message)] : [];
    if (records.length === 0 && !fileFault)
      return [problemAt(lines.rangeOf({ start: 0, end: 0 }), "warning", noTasks)];

    const counts = { error: 0, warning: 0 };
    const firstUnlisted: Problem[] = [];
    const visit = (severity: Problem["severity"], place: () => Problem) => {
      const count = ++counts[severity];
      if (count <= maxListed + 1) (count > maxListed ? firstUnlisted : listed).push(place());
    };
    const told = new Set<string>();
    for (const record of records) this.eachProblem(record, told, visit);
    for (const problem of firstUnlisted) {
      const { severity } = problem;
      const message = `Only the first ${maxListed} of ${counts[severity]} ${severity}s are listed. Fix those to see the rest.`;
      listed.push({ ...problem, message });
    }
    return listed.sort((a, b) => a.line - b.line || a.column - b.column);
  }
}

function contentOf({ length, sight, isUnended, value }: Piece, lint?: Lint): Content {
  const parsed = value && parseTask(value, lint);
  const errors = parsed?.findings.filter(({ severity }) => severity === "error").length ?? 1;
  return { length, sight, isUnended, parsed, errors };
}

export const problemAt = (
  { start, end }: Range,
  severity: Problem["severity"],
  message: string,
): Problem => ({
  line: start.line + 1,
  column: start.character + 1,
  endLine: end.line + 1,
  endColumn: end.character + 1,
  severity,
  message,
});

/** A repeat runs as "id#2", "id#3" and so on, passing over ids that other tasks have. */
function markRepeats(records: TaskRecord[]): void {
  const firsts = new Map<string, { first: TaskRecord; suffix: number }>();
  const repeated: [TaskRecord, string, { first: TaskRecord; suffix: number }][] = [];
  for (const record of records) {
    const id = record.content.parsed?.id;
    if (id === undefined) continue;
    const seen = firsts.get(id);
    if (seen) repeated.push([record, id, seen]);
    else firsts.set(id, { first: record, suffix: 1 });
  }
  for (const [record, id, seen] of repeated) {
    let free = id;
    while (firsts.has(free)) free = `${id}#${++seen.suffix}`;
    record.repeats = { first: seen.first, id: free };
  }
}
