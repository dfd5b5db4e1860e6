// A report as blocks, for the terminal and for exports.
import type { ViewName } from "../conversation/views";
import type { Block, Table } from "../documents/document";
import { points, signed } from "../documents/figures";
import type { Report } from "../protocol";
import { plural } from "../units";
import type { Breakdown, Effect, Summary } from "./types";

const ROWS_SHOWN = 5;
const ERRORS_SHOWN = 5;

export const effectCells = ({ difference, low, high }: Effect): string[] => [
  signed(difference),
  `${signed(low)} to ${signed(high)}`,
];
const effectBar = (label: string, { difference: value, low, high }: Effect) => ({ label, value, low, high });
const scoreCells = (views: ViewName[], { scores }: Pick<Breakdown, "scores">) =>
  views.map((view) => points(scores[view]));

const scoreTable = ({ views }: Summary): Table => ({
  title: "Scores",
  head: [
    "View",
    "Score",
    "95% interval",
    "Graded",
    "Errors",
    "Cut",
    "No answer",
    "Aptitude",
    "Unreliability",
  ],
  rows: Object.entries(views).map(([name, view]) => [
    name,
    points(view.score),
    view.score === null ? "-" : `${points(view.low)} to ${points(view.high)}`,
    ...[view.n, view.errors, view.cut, view.unanswered].map(String),
    points(view.aptitude),
    points(view.unreliability),
  ]),
  bars: Object.entries(views).flatMap(([label, { score: value, low, high }]) =>
    value === null || low === null || high === null ? [] : { label, value, low, high },
  ),
});

function effectTable({ effects: { contamination, gap } }: Summary): Table {
  const effects = [
    contamination ? { name: "contamination", formula: "cleaned - sharded", effect: contamination } : [],
    gap ? { name: "gap", formula: "full - sharded", effect: gap } : [],
  ].flat();
  return {
    title: "Effects",
    head: ["Effect", "Points", "95% interval"],
    rows: effects.map(({ name, formula, effect }) => [`${name} (${formula})`, ...effectCells(effect)]),
    bars: effects.map(({ name, effect }) => effectBar(name, effect)),
  };
}

const remedyTable = ({ remedies }: Report): Table => ({
  title: "Remedies",
  head: ["Remedy", "Recovered", "95% interval", "Extra tokens", "Extra seconds"],
  rows: remedies.map(({ view, recovered, extraTokens, extraSeconds }) => [
    view,
    ...effectCells(recovered),
    ...[extraTokens, extraSeconds].map((extra) => (extra === null ? "-" : signed(extra))),
  ]),
  bars: remedies.map(({ view, recovered }) => effectBar(view, recovered)),
});

function kindTable({ kinds, manifest: { settings } }: Report): Table {
  const hasRatio = kinds.some(({ retained }) => retained !== null);
  return {
    title: "By kind of task",
    head: ["Kind", "Tasks", ...settings.views, ...(hasRatio ? ["sharded / full"] : [])],
    rows: kinds.map((kind) => [
      kind.name,
      String(kind.tasks),
      ...scoreCells(settings.views, kind),
      ...(hasRatio ? [kind.retained === null ? "-" : `${Math.round(kind.retained)}%`] : []),
    ]),
  };
}

/** A terminal has one line for each symptom, so these tables show no row there. */
const symptomTables = ({ symptoms }: Report): Table[] =>
  symptoms.map(({ title, by, unit, groups }) => ({
    title,
    head: [by, unit, "Count"],
    rows: groups.map(({ label, value, count }) => [label, points(value), String(count)]),
    brief: 0,
  }));

function publishedTable({ published }: Report): Table {
  const views: ViewName[] = ["full", "concat", "sharded", "recap", "snowball"];
  return {
    title: "Published figures",
    head: ["Published", ...views],
    rows: published?.rows.map((row) => [row.name, ...scoreCells(views, row)]) ?? [],
  };
}

const damageTable = ({ tasks, manifest: { settings } }: Report): Table => ({
  title: "Most damaged tasks",
  head: ["Most damaged tasks", ...settings.views, "Damage"],
  rows: tasks
    .filter(({ damage }) => (damage ?? 0) > 0)
    .map((task) => [task.name, ...scoreCells(settings.views, task), points(task.damage)]),
  brief: ROWS_SHOWN,
});

export function reportBlocks(report: Report): Block[] {
  const { verdict, notes, errors, symptoms, published } = report;
  const tables = (...all: Table[]) => all.filter(({ rows }) => rows.length > 0).map((table) => ({ table }));
  const lines = (...all: string[]) => (all.length > 0 ? [{ lines: all }] : []);
  const findings = symptoms.map(({ title, finding }) => `${title}: ${finding}`);
  const faults = errors
    .slice(0, ERRORS_SHOWN)
    .map(({ message, count, task }) => `${plural(count, "error")}, first in ${task}: ${message}`);
  return [
    { verdict },
    ...tables(
      scoreTable(report),
      effectTable(report),
      remedyTable(report),
      kindTable(report),
      publishedTable(report),
    ),
    ...(published ? lines(published.caveat) : []),
    ...(findings.length > 0 ? lines("Symptoms, which are correlations and not causes:", ...findings) : []),
    ...tables(...symptomTables(report), damageTable(report)),
    ...lines(...notes, ...faults),
  ];
}
