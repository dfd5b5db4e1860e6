// What can be read from results, wherever they are kept: in a run's folder, or in a log.
import { analyse } from "../analysis/analyse";
import type { Outcome } from "../analysis/outcome";
import { pair, type PairedTask } from "../analysis/pairing";
import { type OverruleOf, readOverrules } from "../annotations/overrules";
import { Failure } from "../failure";
import { excerpt } from "../grading/verdict";
import type { Report, TaskConversations } from "../protocol";
import type { Task } from "../tasks/task";
import { decidingTurn, type Key, type Manifest, type Result, systemOf } from "./format";

/** A code task's hidden tests can fill megabytes. */
const shortened = (_: string, value: unknown) => (typeof value === "string" ? excerpt(value) : value);

function overruled(result: Result, overrule: ReturnType<OverruleOf>): Result {
  if (!overrule) return result;
  const deciding = decidingTurn(result.turns) ?? result.turns.at(-1);
  const grade = {
    score: overrule.score,
    answer: deciding?.grade?.answer ?? "",
    reason: `A person overruled the check. ${overrule.note ?? ""}`.trim(),
  };
  return { ...result, turns: result.turns.map((turn) => (turn === deciding ? { ...turn, grade } : turn)) };
}

export abstract class Run {
  /** The file that changes when the results do. */
  abstract readonly resultsPath: string;

  constructor(
    readonly path: string,
    readonly manifest: Manifest,
    readonly tasks: Task[],
  ) {}

  /** Each conversation once, of one task or of all, with the grades that were recorded. */
  abstract results(task?: string): AsyncIterable<Result>;
  abstract result(key: Key): Promise<Result | undefined>;
  protected abstract recordedOutcomes(): Promise<Outcome[]>;
  protected abstract isRunning(): Promise<boolean>;
  /** About the source of the results. */
  protected abstract notes(): string[];

  /** A person's grades stand in place of the recorded ones. */
  async outcomes(): Promise<Outcome[]> {
    const overruleOf = await readOverrules(this.path);
    return (await this.recordedOutcomes()).map((outcome) => {
      const overrule = outcome.error === undefined ? overruleOf(outcome) : undefined;
      return overrule ? { ...outcome, score: overrule.score, unanswered: false, overruled: true } : outcome;
    });
  }

  async paired(): Promise<PairedTask[]> {
    return pair(this.tasks, this.conditions, await this.outcomes());
  }

  async report(): Promise<Report> {
    const running = await this.isRunning();
    const { settings, logged } = this.manifest;
    const outcomes = await this.outcomes();
    const total = logged ? outcomes.length : this.tasks.length * settings.views.length * settings.samples;
    const analysis = analyse(this.tasks, this.conditions, outcomes);
    return {
      ...analysis,
      notes: [...this.notes(), ...analysis.notes],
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
    const results = [];
    const overruleOf = await readOverrules(this.path);
    for await (const result of this.results(id)) results.push(overruled(result, overruleOf(result)));
    return {
      task: id,
      system: systemOf(task, this.manifest.settings),
      expect: task.expect && JSON.stringify(task.expect, shortened),
      results,
    };
  }

  private get conditions() {
    return { ...this.manifest.settings, logged: this.manifest.logged };
  }
}
