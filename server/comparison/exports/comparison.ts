// Comparisons as blocks, as rows and as the gate's test cases.
import { effectCells } from "../../analysis/blocks";
import { points } from "../../documents/figures";
import type { Block, Table } from "../../documents/document";
import type { Exportable } from "../../documents/export";
import type { TestCase } from "../../documents/junit";
import type { Comparison, Standings } from "../../protocol";
import type { Run } from "../../runs/open";
import { plural } from "../../units";
import { effectInWords } from "../wording";
import { exampleOf, EXAMPLES } from "./examples";

const FLIPS_SHOWN = 5;

function flipTable(title: string, flips: Comparison["flipped"]): Table {
  return {
    title,
    head: [title, "View", "A", "B"],
    rows: flips.map(({ task, view, before, after }) => [task, view, points(before), points(after)]),
    brief: FLIPS_SHOWN,
  };
}

export function comparisonBlocks(comparison: Comparison): Block[] {
  const { verdict, warning, changes, obstacles, notes, flipped, tasks } = comparison;
  const views = Object.entries(comparison.views);
  const broken = flipped.filter(({ before, after }) => after < before);
  const fixed = flipped.filter(({ before, after }) => after > before).reverse();
  const tally = `Paired on ${plural(tasks, "task")}. Over all views, B broke ${broken.length} and fixed ${fixed.length}; a few flip by chance.`;
  return [
    { verdict },
    {
      lines: [
        ...(warning ? [`Warning: ${warning}`] : []),
        ...changes.map(({ setting, before, after }) => `Changed ${setting}: ${before} -> ${after}`),
      ],
    },
    {
      table: {
        title: "B minus A",
        head: ["View", "A", "B", "B - A", "95% interval"],
        rows: views.map(([view, change]) => [
          view,
          points(change.before),
          points(change.after),
          ...effectCells(change),
        ]),
        bars: views.map(([label, { difference: value, low, high }]) => ({ label, value, low, high })),
      },
    },
    { table: flipTable("Broken in B", broken) },
    { table: flipTable("Fixed in B", fixed) },
    { lines: [...(tasks > 0 ? [tally] : []), ...notes, ...obstacles] },
  ];
}

function gateCases({ views, obstacles, notes, warning, tasks }: Comparison): TestCase[] {
  const group = "regression";
  return [
    {
      group,
      name: "the runs can be compared",
      problem: obstacles.length > 0 ? "error" : undefined,
      message: [...obstacles, `Paired on ${plural(tasks, "task")}.`, ...notes, warning ?? ""]
        .join(" ")
        .trim(),
    },
    ...Object.entries(views).map(([name, change]): TestCase => ({
      group,
      name,
      problem: change.regressed ? "failure" : undefined,
      message: `From ${points(change.before)} to ${points(change.after)}: ${effectInWords(change)}.`,
    })),
  ];
}

export function exportableComparison(comparison: Comparison, a: Run, b: Run): Exportable {
  const { runs, views, flipped, tasks } = comparison;
  const [inA, inB] = [`A: ${runs[0].label}`, `B: ${runs[1].label}`];
  return {
    title: `Comparison on ${b.manifest.source}`,
    async document() {
      const examples = flipped.slice(0, EXAMPLES).map(({ task, view }) =>
        exampleOf(`${task}, ${view}`, task, [
          { title: inA, run: a, view },
          { title: inB, run: b, view },
        ]),
      );
      return {
        subtitle: `${inA} · ${inB}`,
        blocks: [
          ...comparisonBlocks(comparison),
          { title: "Conversations that flipped", examples: await Promise.all(examples) },
        ],
      };
    },
    rows: () => [
      ["view", "tasks", "a", "b", "difference", "low", "high", "regressed"],
      ...Object.entries(views).map(([view, { before, after, difference, low, high, regressed }]) => [
        view,
        tasks,
        before,
        after,
        difference,
        low,
        high,
        regressed,
      ]),
    ],
    cases: () => gateCases(comparison),
  };
}

export const standingsTable = ({ views, focus, rows }: Standings): Table => ({
  title: "Runs",
  head: ["Run", ...views, "Contamination", ...(focus ? [`${focus} - first`, "95% interval"] : []), "Errors"],
  rows: rows.map((row) => [
    row.state === "finished" ? row.label : `${row.label} (${row.state})`,
    ...views.map((view) => points(row.views[view]?.score)),
    points(row.effects.contamination?.difference),
    ...(focus ? (row.lead ? effectCells(row.lead) : ["-", "-"]) : []),
    String(row.failed),
  ]),
});
