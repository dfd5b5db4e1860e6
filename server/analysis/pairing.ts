import { mean } from "simple-statistics";
import type { ViewName } from "../conversation/views";
import type { Task } from "../tasks/task";
import type { Outcome } from "./outcome";
import type { Conditions } from "./types";

export type Graded = Outcome & { score: number };
type Pairing = Pick<Conditions, "views" | "logged">;
type Sample = Partial<Record<ViewName, Outcome>>;

export interface PairedTask {
  task: Task;
  /** The conversations that count: those of the samples that have a score in every view; in a log, all. */
  counted: Graded[];
  /** Their scores in each view, in points, lowest first. */
  points: Partial<Record<ViewName, number[]>>;
  /** The mean of those for each view, in points. Empty while none counts. */
  scores: Partial<Record<ViewName, number>>;
  failed: (Outcome & { error: string })[];
  /** Graded conversations left out because a partner failed. */
  dropped: number;
}

const isGraded = (outcome?: Outcome): outcome is Graded => typeof outcome?.score === "number";
const hasFailed = (outcome?: Outcome): outcome is Outcome & { error: string } => outcome?.error !== undefined;

export const pointsIn = (view: ViewName, counted: Graded[]): number[] =>
  counted.filter((outcome) => outcome.view === view).map(({ score }) => 100 * score);

function pairTask(task: Task, { views, logged }: Pairing, samples: Iterable<Sample>): PairedTask {
  const paired: PairedTask = { task, counted: [], points: {}, scores: {}, failed: [], dropped: 0 };
  for (const sample of samples) {
    const partners = views.map((view) => sample[view]);
    const [graded, failed] = [partners.filter(isGraded), partners.filter(hasFailed)];
    paired.failed.push(...failed);
    if (logged || graded.length === views.length) paired.counted.push(...graded);
    else if (failed.length > 0) paired.dropped += graded.length;
  }
  for (const view of views) {
    const points = (paired.points[view] = pointsIn(view, paired.counted).sort((a, b) => a - b));
    if (points.length > 0) paired.scores[view] = mean(points);
  }
  return paired;
}

/** In the order of `tasks`. A later outcome replaces an earlier one, as a retry does its error. */
export function pair(tasks: Task[], pairing: Pairing, outcomes: Outcome[]): PairedTask[] {
  const samples = new Map(tasks.map(({ id }) => [id, new Map<number, Sample>()]));
  for (const outcome of outcomes) {
    const ofTask = samples.get(outcome.task);
    const sample = ofTask?.get(outcome.sample) ?? {};
    sample[outcome.view] = outcome;
    ofTask?.set(outcome.sample, sample);
  }
  return tasks.map((task) => pairTask(task, pairing, samples.get(task.id)?.values() ?? []));
}

/** The conversations of one view that count. */
export function countedIn(view: ViewName | undefined, tasks: PairedTask[]): Graded[] {
  const found = [];
  for (const { counted } of tasks)
    for (const outcome of counted) if (outcome.view === view) found.push(outcome);
  return found;
}

/** `view` minus sharded, for each task that has both. */
export const leadsOverSharded = (view: ViewName, tasks: PairedTask[]): number[] =>
  tasks.flatMap(({ scores: { [view]: score, sharded } }) =>
    score === undefined || sharded === undefined ? [] : [score - sharded],
  );
