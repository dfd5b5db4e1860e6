// A run on disk: run.json, snapshot.jsonl with its tasks, and results.jsonl.
import { existsSync } from "node:fs";
import { appendFile, open, truncate } from "node:fs/promises";
import { join } from "node:path";
import { analyse } from "../analysis/analyse";
import { type Outcome, outcomeOf } from "../analysis/outcome";
import { pair, type PairedTask } from "../analysis/pairing";
import { isClaimed } from "../claim";
import { Failure } from "../failure";
import { asLines, Follower, type Line, readLines, readVersioned, replaceFile } from "../jsonl";
import type { Report, TaskConversations } from "../protocol";
import { type Task, taskSchema } from "../tasks/task";
import {
  type Key,
  type Manifest,
  manifestSchema,
  type Result,
  resultSchema,
  RUN_FORMAT,
  systemOf,
} from "./format";

export const RUN_FILE = "run.json";
const SNAPSHOT = "snapshot.jsonl";
const RESULTS = "results.jsonl";

const keyOf = ({ task, view, sample }: Key) => `${view} ${sample} ${task}`;

export class RunFolder {
  readonly resultsPath: string;
  private readonly follower;
  private readonly lines = new Map<string, Line<Outcome>>();

  private constructor(
    readonly path: string,
    readonly manifest: Manifest,
    readonly tasks: Task[],
  ) {
    this.resultsPath = join(path, RESULTS);
    this.follower = new Follower(this.resultsPath, resultSchema);
  }

  static exists(path: string): boolean {
    return existsSync(join(path, RUN_FILE));
  }

  static readManifest(path: string): Promise<Manifest> {
    if (!RunFolder.exists(path)) throw new Failure(`${path} is not a run's folder: it has no ${RUN_FILE}.`);
    return readVersioned(join(path, RUN_FILE), manifestSchema, RUN_FORMAT);
  }

  static async open(path: string): Promise<RunFolder> {
    const manifest = await RunFolder.readManifest(path);
    return new RunFolder(path, manifest, await readLines(join(path, SNAPSHOT), taskSchema));
  }

  static async create(path: string, manifest: Manifest, tasks: Task[]): Promise<RunFolder> {
    await replaceFile(join(path, SNAPSHOT), asLines(tasks));
    await replaceFile(join(path, RUN_FILE), `${JSON.stringify(manifest, null, 2)}\n`);
    return new RunFolder(path, manifest, tasks);
  }

  has(result: Key): boolean {
    return this.lines.has(keyOf(result));
  }

  /** Drops errors and a torn last line, so that each conversation ends up with exactly one line. */
  async prepareToAppend(): Promise<void> {
    await appendFile(this.resultsPath, "");
    await this.refresh();
    const kept = [...this.lines.values()].filter(({ record }) => record.error === undefined);
    // Fewer bytes than the file also reveal a line that two processes both wrote.
    const keptBytes = kept.reduce((sum, { start, end }) => sum + end - start, 0);
    if (keptBytes === this.follower.position) return truncate(this.resultsPath, this.follower.position);
    await replaceFile(this.resultsPath, this.bytesOf(kept));
    await this.refresh();
  }

  async outcomes(): Promise<Outcome[]> {
    await this.refresh();
    return [...this.lines.values()].map(({ record }) => record);
  }

  async paired(): Promise<PairedTask[]> {
    return pair(this.tasks, this.manifest.settings.views, await this.outcomes());
  }

  async result(key: Key): Promise<Result | undefined> {
    const line = this.lines.get(keyOf(key));
    return line && (await this.resultsAt([line]))[0];
  }

  /** Each conversation once. */
  async *results(): AsyncGenerator<Result> {
    await this.refresh();
    yield* this.read([...this.lines.values()]);
  }

  async report(): Promise<Report> {
    const running = await isClaimed(this.path);
    const { settings, model } = this.manifest;
    const outcomes = await this.outcomes();
    const total = this.tasks.length * settings.views.length * settings.samples;
    const analysis = analyse(this.tasks, settings, outcomes);
    if (model.remoteHost)
      analysis.notes.push(`This is a cloud model: its prompts go to ${model.remoteHost}.`);
    return {
      ...analysis,
      folder: this.path,
      manifest: this.manifest,
      state: running ? "running" : outcomes.length < total ? "stopped" : "finished",
      done: outcomes.length,
      total,
      failed: outcomes.filter(({ error }) => error !== undefined).length,
    };
  }

  async conversations(id: string): Promise<TaskConversations> {
    const task = this.tasks.find((candidate) => candidate.id === id);
    if (!task) throw new Failure(`${this.path} has no task "${id}".`);
    await this.refresh();
    return {
      task: id,
      system: systemOf(task, this.manifest.settings),
      expect: task.expect && JSON.stringify(task.expect),
      results: await this.resultsAt([...this.lines.values()].filter(({ record }) => record.task === id)),
    };
  }

  private async resultsAt(lines: Line<Outcome>[]): Promise<Result[]> {
    const results = [];
    for await (const result of this.read(lines)) results.push(result);
    return results;
  }

  private async *read(lines: Line<Outcome>[]): AsyncGenerator<Result> {
    for await (const bytes of this.bytesOf(lines))
      yield resultSchema.parse(JSON.parse(bytes.toString().trim()));
  }

  private refresh(): Promise<void> {
    return this.follower.catchUp(
      ({ record, start, end }) => this.lines.set(keyOf(record), { record: outcomeOf(record), start, end }),
      () => this.lines.clear(),
    );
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
