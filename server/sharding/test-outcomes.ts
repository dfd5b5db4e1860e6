// A run as the Test Explorer shows it: each task passes or fails as soon as its last conversation ends.
import { join } from "node:path";
import { mean } from "simple-statistics";
import { outcomeOf } from "../analysis/outcome";
import type { ViewName } from "../conversation/views";
import { Follower } from "../jsonl";
import type { Result, TestOutcome } from "../protocol";
import { RESULTS_FILE, RunFolder } from "../runs/folder";
import { decidingTurn, resultSchema } from "../runs/format";

const isRight = (result: Result): boolean => outcomeOf(result).score === 1;

function tally(view: ViewName, results: Result[]): string {
  const scores = results.map((result) => outcomeOf(result).score ?? 0);
  const name = view === "sharded" ? "contaminated" : view;
  if (scores.every((score) => score === 0 || score === 1))
    return `${name} ${results.filter(isRight).length} of ${results.length} right`;
  return `${name} scores ${Math.round(100 * mean(scores))}`;
}

/** A task passes if every sample of the view is right. */
export function testOutcome(task: string, view: ViewName, results: Result[]): TestOutcome {
  const error = results.find((result) => result.error !== undefined)?.error;
  if (error !== undefined) return { task, state: "errored", message: error };
  const inView = (name: ViewName) =>
    results.filter((result) => result.view === name).sort((a, b) => a.sample - b.sample);
  const views = new Set([view, ...results.map((result) => result.view)]);
  const tallies = Array.from(views, (name) => tally(name, inView(name))).join(", ");

  const cleaned = view === "sharded" ? inView("cleaned") : [];
  const wrong = inView(view).filter((result) => !isRight(result));
  // The most telling sample is one that only its own replies spoiled.
  const shown = wrong.find(({ sample }) => cleaned[sample] && isRight(cleaned[sample])) ?? wrong[0];
  if (!shown) return { task, state: "passed", message: tallies };
  const { reply = "", grade } = decidingTurn(shown.turns) ?? {};
  const partner = cleaned[shown.sample];
  return {
    task,
    state: "failed",
    message: `${tallies}. Sample ${shown.sample + 1}: ${grade?.reason ?? "It has no grade."}`,
    reply,
    cleanedReply: partner && decidingTurn(partner.turns)?.reply,
  };
}

/** Keeps the text of unfinished tasks only, and never reads the snapshot. */
export class TestFollower {
  private readonly follower;
  private readonly unfinished = new Map<string, Result[]>();

  constructor(private readonly folder: string) {
    this.follower = new Follower(join(folder, RESULTS_FILE), resultSchema);
  }

  async news(view: ViewName): Promise<TestOutcome[]> {
    const { views, samples } = (await RunFolder.readManifest(this.folder)).settings;
    const ended: TestOutcome[] = [];
    await this.follower.catchUp(({ record }) => {
      const results = this.unfinished.get(record.task) ?? [];
      this.unfinished.set(record.task, results);
      if (results.push(record) < views.length * samples) return;
      this.unfinished.delete(record.task);
      ended.push(testOutcome(record.task, view, results));
    });
    return ended;
  }
}
