import { mean, quantileSorted, sum } from "simple-statistics";
import { published } from "../benchmark/published";
import { remedyNames, type ViewName } from "../conversation/views";
import { benchmarkKinds, kindOf } from "../tasks/benchmark";
import type { Task } from "../tasks/task";
import { meanScore, pairedEffect } from "./intervals";
import { meanCost, type Outcome } from "./outcome";
import { countedIn, leadsOverSharded, pair, type PairedTask } from "./pairing";
import { symptomsOf } from "./symptoms";
import type { Analysis, Breakdown, Conditions, Cost, Recovery, Summary, ViewSummary } from "./types";
import { notesOn, verdictOn, verdictOnLog } from "./wording";

type Scored = Pick<Breakdown, "scores">;

const scoresIn = (view: ViewName, tasks: Scored[]): number[] =>
  tasks.flatMap(({ scores }) => scores[view] ?? []);

type Reliability = Pick<ViewSummary, "aptitude" | "unreliability" | "percentiles">;

/** Percentiles of one sample say nothing, so a task needs two to take part. */
function reliability(view: ViewName, tasks: PairedTask[]): Reliability {
  const sampled = tasks.map(({ points }) => points[view] ?? []).filter((points) => points.length > 1);
  if (sampled.length === 0) return { aptitude: null, unreliability: null, percentiles: null };
  const at = (share: number) => mean(sampled.map((points) => quantileSorted(points, share)));
  const [bad, good] = [at(0.1), at(0.9)];
  return { aptitude: good, unreliability: good - bad, percentiles: [bad, at(0.25), at(0.5), at(0.75), good] };
}

function summariseView(view: ViewName, tasks: PairedTask[]): ViewSummary {
  const scores = scoresIn(view, tasks);
  const inView = (outcome: Outcome) => outcome.view === view;
  const counted = countedIn(view, tasks);
  return {
    ...(scores.length > 0 ? meanScore(scores) : { score: null, low: null, high: null }),
    n: counted.length,
    errors: sum(tasks.map(({ failed }) => failed.filter(inView).length)),
    cut: counted.filter(({ cut }) => cut).length,
    unanswered: counted.filter(({ unanswered }) => unanswered).length,
    ...reliability(view, tasks),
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

function meanScores(rows: Scored[], views: ViewName[]): Breakdown["scores"] {
  const scores: Breakdown["scores"] = {};
  for (const view of views) {
    const known = scoresIn(view, rows);
    if (known.length > 0) scores[view] = mean(known);
  }
  return scores;
}

function breakDown(name: string, tasks: PairedTask[], views: ViewName[]): Breakdown {
  const scores = meanScores(tasks, views);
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

/** As in the paper, the mean gives each kind the same weight, however many tasks it has. */
function byKind(tasks: PairedTask[], views: ViewName[]): Analysis["kinds"] {
  const kinds = tasks.map(({ task }) => kindOf(task));
  const rows = benchmarkKinds.flatMap((name) => {
    const group = tasks.filter((_, index) => kinds[index] === name);
    return group.length > 0 ? { name, tasks: group.length, scores: meanScores(group, views) } : [];
  });
  const average = { name: "mean", tasks: sum(rows.map((row) => row.tasks)), scores: meanScores(rows, views) };
  return [...rows, ...(rows.length > 1 ? [average] : [])].map((row) => {
    const { full, sharded } = row.scores;
    return { ...row, retained: full && sharded !== undefined ? (100 * sharded) / full : null };
  });
}

function recoveries(tasks: PairedTask[], summaries: Summary["views"]): Recovery[] {
  const extra = (view: ViewName, of: (cost: Cost) => number) => {
    const [cost, usual] = [summaries[view]?.answerCost, summaries.sharded?.answerCost];
    return cost && usual && of(usual) > 0 ? of(cost) - of(usual) : null;
  };
  return remedyNames
    .flatMap((view) => {
      const leads = leadsOverSharded(view, tasks);
      if (leads.length === 0) return [];
      const extraTokens = extra(view, ({ promptTokens, replyTokens }) => promptTokens + replyTokens);
      return {
        view,
        recovered: pairedEffect(leads),
        extraTokens,
        extraSeconds: extra(view, ({ seconds }) => seconds),
      };
    })
    .sort((a, b) => b.recovered.difference - a.recovered.difference);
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
export function analyse(tasks: Task[], conditions: Conditions, outcomes: Outcome[]): Analysis {
  const { views, logged } = conditions;
  const paired = pair(tasks, conditions, outcomes);
  const summaries = Object.fromEntries(views.map((view) => [view, summariseView(view, paired)]));
  const kinds = byKind(paired, views);
  return {
    views: summaries,
    effects: effectsOn(paired),
    verdict: logged ? verdictOnLog(summaries) : verdictOn(paired, views),
    notes: notesOn(paired, summaries, conditions),
    kinds,
    remedies: recoveries(paired, summaries),
    symptoms: symptomsOf(paired, views),
    published: kinds.length > 0 ? published(conditions) : undefined,
    errors: distinctErrors(paired),
    tasks: paired
      .map((one) => ({ ...breakDown(one.task.id, [one], views), intent: one.task.shards[0] ?? "" }))
      .sort(worstFirst),
    tags: byTag(paired)
      .map(([tag, group]) => ({ ...breakDown(tag, group, views), tasks: group.length }))
      .sort(worstFirst),
  };
}
