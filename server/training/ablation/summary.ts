// An ablation as one table and chart.
import { points, signed } from "../../documents/figures";
import type { AblationStatus, AblationSummary } from "../../protocol";
import { listed, plural, shortModel } from "../../units";
import { type Figure, type Row, VIEWS } from "./results";

function cells(figure: Figure | undefined): string[] {
  const change = figure?.change;
  const changed = change && `${signed(change.difference)} (${signed(change.low)} to ${signed(change.high)})`;
  return [points(figure?.score), changed ?? ""];
}

const realChanges = (row: Row): string[] =>
  VIEWS.flatMap((view) => {
    const change = row[view]?.change;
    return change?.real ? [`${change.difference > 0 ? "better" : "worse"} on ${view}`] : [];
  });

function verdictOn(rows: Row[]): string {
  const compared = rows.filter(({ sharded }) => sharded?.change);
  if (compared.length === 0) return "No variant can be compared with the baseline yet.";
  const real = compared.filter((row) => realChanges(row).length > 0);
  const noise = compared.filter((row) => !real.includes(row)).map(({ name }) => name);
  const sentences = real.map((row) => `${row.name} is ${listed(realChanges(row))} than the baseline.`);
  if (noise.length > 0) sentences.push(`The differences of ${listed(noise)} are within the noise.`);
  return sentences.join(" ");
}

export function summarise({ source, jobs }: AblationStatus, rows: Row[]): AblationSummary {
  const seeds = new Set(jobs.map(({ seed }) => seed)).size;
  const finished = jobs.filter(({ state }) => state === "finished").length;
  const { choices, recipe, splits } = jobs[0]?.job ?? {};
  const table = {
    title: "Scores on the test tasks, and each variant minus the baseline",
    head: [
      "Variant",
      "sharded",
      "Change",
      "full",
      "Change",
      "Finding",
      ...(seeds > 1 ? ["sharded by seed"] : []),
    ],
    rows: rows.map((row) => [
      row.name,
      ...VIEWS.flatMap((view) => cells(row[view])),
      row.sharded?.change ? listed(realChanges(row)) || "noise" : "",
      ...(seeds > 1 ? [row.sharded?.bySeed.map(points).join(", ") ?? ""] : []),
    ]),
    bars: rows.flatMap(({ name, sharded }) =>
      sharded ? [{ label: name, value: sharded.score, low: sharded.low, high: sharded.high }] : [],
    ),
  };
  const notes = [
    "The chart shows the sharded view. A change is noise unless its interval, widened for the number of variants and views, excludes 0 and every seed agrees.",
    ...(seeds === 1
      ? ["With one seed, the intervals leave out how much one training differs from the next."]
      : []),
    ...rows.flatMap(({ name, sharded }) =>
      sharded?.change && sharded.bySeed.length < seeds
        ? `${name} rests on ${sharded.bySeed.length} of the ${seeds} seeds.`
        : [],
    ),
    ...(finished < jobs.length ? [`${finished} of ${plural(jobs.length, "fine-tune")} finished.`] : []),
    ...jobs.flatMap(({ variant, seed, failure, verdict }) => {
      const trouble =
        failure?.message ?? (verdict?.halted && `Training ended early because ${verdict.halted}.`);
      return trouble ? [`${variant}, seed ${seed}: ${trouble}`] : [];
    }),
  ];
  return {
    title: `Ablation on ${source}`,
    subtitle:
      choices && recipe && splits
        ? `${shortModel(choices.model)}, preset ${choices.preset}, ${plural(recipe.steps, "step")} of ${plural(recipe.batch, "conversation")}, ${plural(seeds, "seed")}, ${plural(splits.test, "test task")}`
        : "",
    verdict: verdictOn(rows),
    table,
    notes,
  };
}
