import { mean, quantileSorted, sum } from "simple-statistics";
import type { ViewName } from "../conversation/views";
import type { Settings } from "../runs/format";
import type { Task } from "../tasks/task";
import { meanScore, pairedEffect } from "./intervals";
import { meanCost, type Outcome } from "./outcome";
import { leadsOverSharded, pair, type PairedTask, pointsIn } from "./pairing";
import type { Analysis, Breakdown, Summary, ViewSummary } from "./types";
import { notesOn, verdictOn } from "./wording";

const meanOrNull = (values: number[]): number | null => (values.length > 0 ? mean(values) : null);
const scoresIn = (view: ViewName, tasks: PairedTask[]): number[] =>
  tasks.flatMap(({ scores }) => scores[view] ?? []);

/** Percentiles of one sample say nothing, so a task needs two to take part. */
function reliability(view: ViewName, tasks: PairedTask[]): Pick<ViewSummary, "aptitude" | "unreliability"> {
  const sampled = tasks
    .map(({ counted }) => pointsIn(view, counted).sort((a, b) => a - b))
    .filter((points) => points.length > 1);
  return {
    aptitude: meanOrNull(sampled.map((points) => quantileSorted(points, 0.9))),
    unreliability: meanOrNull(
      sampled.map((points) => quantileSorted(points, 0.9) - quantileSorted(points, 0.1)),
    ),
  };
}

function summariseView(view: ViewName, tasks: PairedTask[], samples: number): ViewSummary {
  const scores = scoresIn(view, tasks);
  const inView = (outcome: Outcome) => outcome.view === view;
  const counted = tasks.flatMap((task) => task.counted.filter(inView));
  return {
    ...(scores.length > 0 ? meanScore(scores) : { score: null, low: null, high: null }),
    n: counted.length,
    errors: sum(tasks.map(({ failed }) => failed.filter(inView).length)),
    cut: counted.filter(({ cut }) => cut).length,
    unanswered: counted.filter(({ unanswered }) => unanswered).length,
    ...(samples > 1 ? reliability(view, tasks) : { aptitude: null, unreliability: null }),
    cost: meanCost(counted.map(({ cost }) => cost)),
    answerCost: meanCost(counted.map(({ answerCost }) => answerCost)),
  };
}

function effectsOn(tasks: PairedTask[]): Summary["effects"] {
  const [contamination, gap] = [leadsOverSharded("cleaned", tasks), leadsOverSharded("full", tasks)];
  return {
    ...(contamination.length > 0 && { contamination: pairedEffect(contamination) }),
    ...(gap.length > 0 && { gap: pairedEffect(gap) }),
  };
}

function breakDown(name: string, tasks: PairedTask[], views: ViewName[]): Breakdown {
  const scores: Breakdown["scores"] = {};
  for (const view of views) {
    const score = meanOrNull(scoresIn(view, tasks));
    if (score !== null) scores[view] = score;
  }
  const reference = scores.cleaned ?? scores.full;
  return {
    name,
    scores,
    damage: reference === undefined || scores.sharded === undefined ? null : reference - scores.sharded,
    errors: sum(tasks.map(({ failed }) => failed.length)),
  };
}

/** Rows with no damage to show go last. */
const worstFirst = (a: Breakdown, b: Breakdown): number =>
  Number(a.damage === null) - Number(b.damage === null) || (b.damage ?? 0) - (a.damage ?? 0);

function byTag(tasks: PairedTask[]): [string, PairedTask[]][] {
  const groups = new Map<string, PairedTask[]>();
  for (const paired of tasks)
    for (const tag of new Set(paired.task.tags)) {
      const group = groups.get(tag) ?? [];
      group.push(paired);
      groups.set(tag, group);
    }
  return [...groups];
}

function distinctErrors(tasks: PairedTask[]): Analysis["errors"] {
  const errors = new Map<string, Analysis["errors"][number]>();
  for (const { error: message, task } of tasks.flatMap(({ failed }) => failed)) {
    const entry = errors.get(message) ?? { message, count: 0, task };
    entry.count += 1;
    errors.set(message, entry);
  }
  return [...errors.values()].sort((a, b) => b.count - a.count);
}

/** Works on a run at any stage. Every task weighs the same, however many of its samples count. */
export function analyse(
  tasks: Task[],
  { views, samples }: Pick<Settings, "views" | "samples">,
  outcomes: Outcome[],
): Analysis {
  const paired = pair(tasks, views, outcomes);
  const summaries = Object.fromEntries(views.map((view) => [view, summariseView(view, paired, samples)]));
  return {
    views: summaries,
    effects: effectsOn(paired),
    verdict: verdictOn(paired, views),
    notes: notesOn(paired, summaries),
    errors: distinctErrors(paired),
    tasks: paired
      .map((one) => ({ ...breakDown(one.task.id, [one], views), intent: one.task.shards[0] ?? "" }))
      .sort(worstFirst),
    tags: byTag(paired)
      .map(([tag, group]) => ({ ...breakDown(tag, group, views), tasks: group.length }))
      .sort(worstFirst),
  };
}
