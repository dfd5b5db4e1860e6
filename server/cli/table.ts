// A report as text.
import type { Effect, Report, Summary } from "../protocol";
import { plural } from "../units";

const TASKS_SHOWN = 5;
const ERRORS_SHOWN = 5;

export const points = (value: number | null | undefined): string => value?.toFixed(1) ?? "-";
export const signed = (value: number): string => `${value > 0 ? "+" : ""}${points(value)}`;
export const effectCells = ({ difference, low, high }: Effect): string[] => [
  signed(difference),
  `${signed(low)} to ${signed(high)}`,
];

/** Task files and servers write some of this text, and a terminal would obey their control codes. */
const printable = (text: string): string => text.replace(/\p{Cc}+/gu, " ");

/** The first column is set left, and the figures right. */
export function table(rows: string[][]): string {
  const width = (column: number) => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  const align = (cell: string, column: number) =>
    column ? cell.padStart(width(column)) : cell.padEnd(width(column));
  return rows.map((row) => row.map(align).join("  ")).join("\n");
}

function scoreTable({ views }: Summary): string {
  return table([
    ["View", "Score", "95% interval", "Graded", "Errors", "Cut", "No answer", "Aptitude", "Unreliability"],
    ...Object.entries(views).map(([name, view]) => [
      name,
      points(view.score),
      view.score === null ? "-" : `${points(view.low)} to ${points(view.high)}`,
      ...[view.n, view.errors, view.cut, view.unanswered].map(String),
      points(view.aptitude),
      points(view.unreliability),
    ]),
  ]);
}

function effectTable({ effects: { contamination, gap } }: Summary): string {
  const rows = [
    ...(contamination ? [["contamination (cleaned - sharded)", ...effectCells(contamination)]] : []),
    ...(gap ? [["gap (full - sharded)", ...effectCells(gap)]] : []),
  ];
  return rows.length > 0 ? table([["Effect", "Points", "95% interval"], ...rows]) : "";
}

function damageTable({ tasks, manifest: { settings } }: Report): string {
  const rows = tasks
    .filter(({ damage }) => (damage ?? 0) > 0)
    .slice(0, TASKS_SHOWN)
    .map(({ name, scores, damage }) => [
      printable(name),
      ...settings.views.map((view) => points(scores[view])),
      points(damage),
    ]);
  return rows.length > 0 ? table([["Most damaged tasks", ...settings.views, "Damage"], ...rows]) : "";
}

export function describeReport(report: Report): string {
  const { verdict, notes, errors, state, done, total, folder } = report;
  const faults = errors
    .slice(0, ERRORS_SHOWN)
    .map(({ message, count, task }) => printable(`${plural(count, "error")}, first in ${task}: ${message}`));
  const where =
    state === "finished"
      ? `Run: ${folder}`
      : `Run: ${folder} (${state} at ${done} of ${total} conversations)`;
  const sections = [
    verdict,
    scoreTable(report),
    effectTable(report),
    damageTable(report),
    [...notes, ...faults].join("\n"),
    where,
  ];
  return `\n${sections.filter(Boolean).join("\n\n")}`;
}
