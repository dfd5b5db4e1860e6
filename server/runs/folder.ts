// A run on disk: run.json, snapshot.jsonl with its tasks, and results.jsonl.
import { existsSync } from "node:fs";
import { open, truncate } from "node:fs/promises";
import { join } from "node:path";
import { type Outcome, outcomeOf } from "../analysis/outcome";
import { notesOnOrigin } from "../analysis/wording";
import { isClaimed } from "../claim";
import { Failure } from "../failure";
import { locateKeptDatabases } from "../grading/databases";
import { appendText, asLines, Follower, type Line, readLines, readVersioned, replaceFile } from "../jsonl";
import { type Task, taskSchema } from "../tasks/task";
import { type Key, type Manifest, manifestSchema, type Result, resultSchema, RUN_FORMAT } from "./format";
import { Run } from "./recorded";

export const RUN_FILE = "run.json";
export const RESULTS_FILE = "results.jsonl";
const SNAPSHOT = "snapshot.jsonl";

const keyOf = ({ view, sample }: Key) => `${view} ${sample}`;
const resultOf = (bytes: Buffer): Result => resultSchema.parse(JSON.parse(bytes.toString().trim()));

export class RunFolder extends Run {
  readonly resultsPath = join(this.path, RESULTS_FILE);
  private readonly follower = new Follower(this.resultsPath, resultSchema);
  private readonly byTask = new Map<string, Map<string, Line<Outcome>>>();

  static exists(path: string): boolean {
    return existsSync(join(path, RUN_FILE));
  }

  static readManifest(path: string): Promise<Manifest> {
    if (!RunFolder.exists(path)) throw new Failure(`${path} is not a run's folder: it has no ${RUN_FILE}.`);
    return readVersioned(join(path, RUN_FILE), manifestSchema, RUN_FORMAT);
  }

  static async open(path: string): Promise<RunFolder> {
    const manifest = await RunFolder.readManifest(path);
    const tasks = await readLines(join(path, SNAPSHOT), taskSchema);
    await locateKeptDatabases(path, tasks);
    return new RunFolder(path, manifest, tasks);
  }

  static async create(path: string, manifest: Manifest, tasks: Task[]): Promise<RunFolder> {
    await replaceFile(join(path, SNAPSHOT), asLines(tasks));
    await replaceFile(join(path, RUN_FILE), `${JSON.stringify(manifest, null, 2)}\n`);
    return new RunFolder(path, manifest, tasks);
  }

  /** As of the last reading. */
  get isEmpty(): boolean {
    return this.byTask.size === 0;
  }

  /** As of the last reading. */
  has(result: Key): boolean {
    return this.byTask.get(result.task)?.has(keyOf(result)) ?? false;
  }

  /** Drops errors and a torn last line, so that each conversation ends up with exactly one line. */
  async prepareToAppend(): Promise<void> {
    appendText(this.resultsPath, "");
    const kept = (await this.lines()).filter(({ record }) => record.error === undefined);
    // Fewer bytes than the file also reveal a line that two processes both wrote.
    const keptBytes = kept.reduce((sum, { start, end }) => sum + end - start, 0);
    if (keptBytes === this.follower.position) return truncate(this.resultsPath, this.follower.position);
    await replaceFile(this.resultsPath, this.bytesOf(kept.sort((a, b) => a.start - b.start)));
    await this.refresh();
  }

  async *results(task?: string): AsyncGenerator<Result> {
    for await (const bytes of this.bytesOf(await this.lines(task))) yield resultOf(bytes);
  }

  async result(key: Key): Promise<Result | undefined> {
    await this.refresh();
    const line = this.byTask.get(key.task)?.get(keyOf(key));
    for await (const bytes of this.bytesOf(line ? [line] : [])) return resultOf(bytes);
    return undefined;
  }

  protected async recordedOutcomes(): Promise<Outcome[]> {
    return (await this.lines()).map(({ record }) => record);
  }

  protected isRunning(): Promise<boolean> {
    return isClaimed(this.path);
  }

  protected notes(): string[] {
    return notesOnOrigin(this.manifest);
  }

  private refresh(): Promise<void> {
    return this.follower.catchUp(
      ({ record, start, end }) => {
        const lines = this.byTask.get(record.task) ?? new Map<string, Line<Outcome>>();
        const key = keyOf(record);
        const known = lines.get(key);
        // A process that wakes to find its folder taken over may still write, and the first result stands.
        if (known && known.record.error === undefined) return;
        this.byTask.set(record.task, lines.set(key, { record: outcomeOf(record), start, end }));
      },
      () => this.byTask.clear(),
    );
  }

  private async lines(task?: string): Promise<Line<Outcome>[]> {
    await this.refresh();
    const groups = task === undefined ? [...this.byTask.values()] : [this.byTask.get(task)];
    const all = [];
    for (const lines of groups) for (const line of lines?.values() ?? []) all.push(line);
    return all;
  }

  private async *bytesOf(lines: Line<Outcome>[]): AsyncGenerator<Buffer> {
    if (lines.length === 0) return;
    const file = await open(this.resultsPath);
    try {
      for (const { start, end } of lines)
        yield (await file.read(Buffer.alloc(end - start), 0, end - start, start)).buffer;
    } finally {
      await file.close();
    }
  }
}
