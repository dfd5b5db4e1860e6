// A job on disk. Its process writes it, and everyone else only reads it or asks it to stop.
import { existsSync } from "node:fs";
import { truncate } from "node:fs/promises";
import { join } from "node:path";
import type { Preparation } from "../backends/backend";
import { Failure, type Fix } from "../failure";
import { keepDatabases, locateKeptDatabases } from "../grading/databases";
import { appendText, asLines, Follower, readLines, readVersioned, replaceFile } from "../jsonl";
import { isClaimed } from "../claim";
import type { Dashboard, JobStatus } from "../protocol";
import { RunFolder } from "../runs/folder";
import { Checkpoints } from "./checkpoints";
import { eventSchema, type Job, JOB_FORMAT, type JobEvent, jobSchema, splitTaskSchema } from "./format";
import { History } from "./history";
import type { Splits } from "./splits";

export const JOB_FILE = "job.json";
const SNAPSHOT = "snapshot.jsonl";
const PHASE_MS = 2000;

export class JobFolder {
  readonly checkpoints;
  readonly adapter;
  readonly log;
  private readonly events;
  private history = new History();

  private constructor(
    readonly path: string,
    readonly job: Job,
  ) {
    this.checkpoints = new Checkpoints(join(path, "checkpoints"));
    this.adapter = join(path, "adapter");
    this.log = join(path, "log.txt");
    this.events = new Follower(join(path, "events.jsonl"), eventSchema);
  }

  static exists(path: string): boolean {
    return existsSync(join(path, JOB_FILE));
  }

  static async open(path: string): Promise<JobFolder> {
    if (!JobFolder.exists(path))
      throw new Failure(`${path} is not a fine-tune's folder: it has no ${JOB_FILE}.`);
    return new JobFolder(path, await readVersioned(join(path, JOB_FILE), jobSchema, JOB_FORMAT));
  }

  static async create(path: string, job: Job, splits: Splits): Promise<JobFolder> {
    const lines = Object.entries(splits).flatMap(([split, tasks]) => tasks.map((task) => ({ split, task })));
    await keepDatabases(path, Object.values(splits).flat());
    await replaceFile(join(path, SNAPSHOT), asLines(lines));
    await replaceFile(join(path, JOB_FILE), `${JSON.stringify(job, null, 2)}\n`);
    return new JobFolder(path, job);
  }

  async splits(): Promise<Splits> {
    const splits: Splits = { test: [], validation: [], training: [] };
    for (const { split, task } of await readLines(join(this.path, SNAPSHOT), splitTaskSchema))
      splits[split].push(task);
    await locateKeptDatabases(this.path, Object.values(splits).flat());
    return splits;
  }

  /** The folder of a run on held-out tasks. */
  evaluation(name: string): string {
    return join(this.path, "evaluations", name);
  }

  /** How often the job has been started or resumed. */
  async starts(): Promise<number> {
    return (await this.read()).starts;
  }

  async status(): Promise<JobStatus> {
    // In this order, a job that ends in between is not taken for an interrupted one.
    const alive = await isClaimed(this.path);
    const { ending, phase, step, halted } = await this.read();
    const running = alive && ending?.type !== "finished";
    return {
      folder: this.path,
      job: this.job,
      state: running ? "running" : (ending?.type ?? "interrupted"),
      phase: running ? phase : undefined,
      step,
      lastStep: halted === undefined ? this.job.recipe.steps : step,
      secondsLeft: running ? this.history.secondsLeft(this.job) : null,
      failure:
        !running && ending?.type === "failed"
          ? { message: ending.message, fix: ending.fix as Fix | undefined }
          : undefined,
      verdict: ending?.type === "finished" ? ending.verdict : undefined,
    };
  }

  async dashboard(): Promise<Dashboard> {
    const status = await this.status();
    const { steps, validations, lessons } = this.history;
    const run = (name: string) =>
      RunFolder.exists(this.evaluation(name)) ? this.evaluation(name) : undefined;
    return {
      ...status,
      steps,
      validations,
      lessons,
      runs: { before: run("before"), after: run("after") },
      log: this.log,
    };
  }

  /** For the process that has claimed the folder. It goes back to the last checkpoint. */
  async writer(lost: AbortSignal): Promise<JobWriter> {
    for (const path of [this.events.path, this.log]) appendText(path, "");
    const history = await this.read();
    await truncate(this.events.path, this.events.position);
    const writer = new JobWriter(this, this.events.path, history, lost);
    writer.append({ type: "started", step: await this.checkpoints.latest(history.step) });
    return writer;
  }

  private async read(): Promise<History> {
    await this.events.catchUp(
      ({ record }) => this.history.add(record),
      () => (this.history = new History()),
    );
    return this.history;
  }
}

export class JobWriter {
  private lastPhase = 0;

  constructor(
    readonly folder: JobFolder,
    private readonly path: string,
    readonly history: History,
    /** Once another process has the folder, nothing more is written. */
    readonly lost: AbortSignal,
  ) {}

  append(event: JobEvent): void {
    this.lost.throwIfAborted();
    // A checkpoint is of use only if the steps before it are on the disk too.
    appendText(this.path, asLines([event]), { flush: event.type !== "phase" });
    this.history.add(event);
  }

  /** A new phase is always written, and progress within one now and then. */
  phase(phase: Preparation): void {
    const same = phase.message === this.history.phase?.message;
    if (this.lost.aborted) return;
    if (same && (phase.fraction === undefined || performance.now() - this.lastPhase < PHASE_MS)) return;
    this.lastPhase = performance.now();
    this.append({ type: "phase", ...phase });
  }
}
