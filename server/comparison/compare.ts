// Two runs against each other, and several against the first.
import { pairedEffect } from "../analysis/intervals";
import type { Comparison, LabelledRun, Report, Standings, ViewName } from "../protocol";
import type { Run } from "../runs/open";
import { labelsOf, settingChanges, traitsOf } from "./changes";
import { changeIn, differencesOf, flipsIn, isUnjudgedFall, matchTasks, scoresOf } from "./match";
import { notesOn, obstaclesTo, verdictOn, warningOn } from "./wording";

const viewsOf = ({ manifest }: Run): ViewName[] => manifest.settings.views;

const labelled = ({ folder, manifest, state, done, total, failed }: Report, label = ""): LabelledRun => ({
  folder,
  manifest,
  state,
  done,
  total,
  failed,
  label,
});

export async function compareRuns(a: Run, b: Run): Promise<Comparison> {
  const labels = labelsOf([a, b].map(traitsOf));
  const runs: Comparison["runs"] = [
    labelled(await a.report(), labels[0]),
    labelled(await b.report(), labels[1]),
  ];
  const shared = viewsOf(a).filter((view) => viewsOf(b).includes(view));
  const unshared = [...viewsOf(a), ...viewsOf(b)].filter((view) => !shared.includes(view));
  const matching = matchTasks(await a.paired(), await b.paired());
  const { matches } = matching;
  const scored = shared
    .map((view) => ({ view, scores: scoresOf(matches, view) }))
    .filter(({ scores }) => scores.length > 0);
  const views = Object.fromEntries(scored.map(({ view, scores }) => [view, changeIn(scores, scored.length)]));
  const unjudged = scored
    .filter(({ scores }) => isUnjudgedFall(scores, scored.length))
    .map(({ view }) => view);
  const changes = settingChanges(a, b);
  return {
    runs,
    views,
    tasks: matches.length,
    verdict: verdictOn(views),
    changes,
    warning: warningOn(changes),
    notes: notesOn(matching, changes, unshared),
    flipped: flipsIn(matches, shared),
    obstacles: obstaclesTo(runs, matching, matches.length > 0 ? scored.length : shared.length, unjudged),
  };
}

export const hasRegressed = ({ views }: Comparison): boolean =>
  Object.values(views).some(({ regressed }) => regressed);

export async function standingsOf(runs: Run[], labels = labelsOf(runs.map(traitsOf))): Promise<Standings> {
  const views = [...new Set(runs.flatMap(viewsOf))];
  const shared = views.filter((view) => runs.every((run) => viewsOf(run).includes(view)));
  const focus = shared.includes("sharded") ? "sharded" : shared[0];
  const first = (await runs[0]?.paired()) ?? [];
  const rows = [];
  for (const [index, run] of runs.entries()) {
    const report = await run.report();
    const scores = index > 0 && focus ? scoresOf(matchTasks(first, await run.paired()).matches, focus) : [];
    const lead = scores.length > 0 ? pairedEffect(differencesOf(scores)) : undefined;
    rows.push({ ...labelled(report, labels[index]), views: report.views, effects: report.effects, lead });
  }
  return { views, focus, rows };
}
