// An ablation as blocks, as rows and as test cases.
import type { Block } from "../../documents/document";
import type { Exportable } from "../../documents/export";
import type { TestCase } from "../../documents/junit";
import type { AblationStatus, AblationSummary } from "../../protocol";
import { type Row, VIEWS } from "./results";

export const ablationBlocks = ({ verdict, table, notes }: AblationSummary): Block[] => [
  { verdict },
  { table },
  { lines: notes },
];

const caseOf = ({ variant, seed, state, failure }: AblationStatus["jobs"][number]): TestCase => ({
  group: variant,
  name: `seed ${seed}`,
  problem: state === "finished" ? undefined : state === "failed" ? "error" : "skipped",
  message: failure?.message ?? `The fine-tune is ${state}.`,
});

export const exportableAblation = (
  { jobs }: AblationStatus,
  rows: Row[],
  summary: AblationSummary,
): Exportable => ({
  title: summary.title,
  document: () => ({ subtitle: summary.subtitle, blocks: ablationBlocks(summary) }),
  rows: () => [
    ["variant", "view", "seeds", "score", "difference", "low", "high", "beyond_noise"],
    ...rows.flatMap((row) =>
      VIEWS.map((view) => {
        const { bySeed = [], score, change } = row[view] ?? {};
        const { difference, low, high, real } = change ?? {};
        return [row.name, view, bySeed.length, score, difference, low, high, real];
      }),
    ),
  ],
  cases: () => jobs.map(caseOf),
});
