// Each variant against the baseline, and whether the difference is more than noise.
import { mean } from "simple-statistics";
import { meanScore, pairedEffect } from "../../analysis/intervals";
import type { Effect } from "../../analysis/types";
import { RunFolder } from "../../runs/folder";
import type { JobFolder } from "../folder";
import type { AblationFolder } from "./folder";

export const VIEWS = ["sharded", "full"] as const;
type View = (typeof VIEWS)[number];

/** A job's test: each task's scores, in points. */
export type Tested = Map<string, Partial<Record<View, number>>>;

export interface Figure {
  score: number;
  low: number;
  high: number;
  bySeed: number[];
  /** Minus the baseline. Absent for the baseline itself. */
  change?: Effect & { real: boolean };
}

/**
 * `own` and `baseline` hold one test for each seed, in the same order. A difference counts as real if its
 * interval, widened for the number of `variants` and views, excludes 0, and every seed agrees on its sign.
 */
export function figureOf(
  view: View,
  own: Tested[],
  baseline: Tested[] | undefined,
  variants: number,
): Figure | undefined {
  const scoresOf = (tests: Tested[], id: string) => tests.flatMap((test) => test.get(id)?.[view] ?? []);
  const all = [...own, ...(baseline ?? [])];
  const tasks = [...(own[0]?.keys() ?? [])]
    .filter((id) => scoresOf(all, id).length === all.length)
    .map((id) => ({ own: scoresOf(own, id), baseline: scoresOf(baseline ?? [], id) }));
  if (tasks.length === 0) return undefined;

  const bySeed = (side: "own" | "baseline") =>
    own.map((_, seed) => mean(tasks.map((task) => task[side][seed] ?? 0)));
  const figure = { ...meanScore(tasks.map((task) => mean(task.own))), bySeed: bySeed("own") };
  if (!baseline) return figure;
  const differences = tasks.map((task) => mean(task.own) - mean(task.baseline));
  const strict = pairedEffect(differences, undefined, 1 - 0.05 / (variants * VIEWS.length));
  const agree = bySeed("baseline").every(
    (score, seed) => ((figure.bySeed[seed] ?? 0) - score) * strict.difference > 0,
  );
  return { ...figure, change: { ...pairedEffect(differences), real: agree && strict.low * strict.high > 0 } };
}

export interface Row {
  name: string;
  sharded: Figure | undefined;
  full: Figure | undefined;
}

const BASE_MODEL = "base model";

/** A finished job's tests stay as they are, and an open page asks for them every second. */
const tested = { before: new WeakMap<JobFolder, Tested>(), after: new WeakMap<JobFolder, Tested>() };

async function testOf(folder: JobFolder | undefined, when: "before" | "after"): Promise<Tested | undefined> {
  if (!folder || (await folder.status()).state !== "finished") return undefined;
  if (!tested[when].has(folder)) {
    const { tasks } = await (await RunFolder.open(folder.evaluation(when))).report();
    tested[when].set(folder, new Map(tasks.map(({ name, scores }) => [name, scores])));
  }
  return tested[when].get(folder);
}

/** The base model, the baseline, and the variants. Each rests on the seeds that it and the baseline have finished. */
export async function ablationResults({
  ablation: { variants, seeds },
  queue,
}: AblationFolder): Promise<Row[]> {
  const testsOf = (name: string | undefined, when: "before" | "after") =>
    Promise.all(
      seeds.map((seed) =>
        testOf(queue.find((job) => job.variant === name && job.seed === seed)?.folder, when),
      ),
    );
  const baseline = await testsOf(variants[0], "after");
  const row = (name: string, tests: (Tested | undefined)[], compared: boolean): Row => {
    const done = (some: typeof tests) =>
      some.flatMap((test, seed) => (test && tests[seed] && baseline[seed] ? [test] : []));
    const figure = (view: View) =>
      figureOf(view, done(tests), compared ? done(baseline) : undefined, variants.length - 1);
    return { name, sharded: figure("sharded"), full: figure("full") };
  };
  const rows = [row(BASE_MODEL, await testsOf(variants[0], "before"), false)];
  for (const [index, name] of variants.entries())
    rows.push(row(name, await testsOf(name, "after"), index > 0));
  return rows;
}
