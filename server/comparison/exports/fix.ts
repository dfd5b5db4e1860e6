// A search for a fix as blocks, as rows and as a test case.
import { effectCells } from "../../analysis/blocks";
import { points, signed } from "../../documents/figures";
import type { Block, Table } from "../../documents/document";
import type { Exportable } from "../../documents/export";
import type { FixReport, RankedRemedy } from "../../protocol";
import { provenanceOf } from "./run";

const trialTable = (title: string, remedies: RankedRemedy[]): Table => ({
  title,
  head: [title, "Tasks", "Score", "Recovered", "95% interval", "Extra tokens", "Extra seconds", "After cost"],
  rows: remedies.map(({ name, trial, dropped }) => {
    if (!trial) return [name, "0", ...Array<string>(6).fill("-")];
    const { tasks, after, gain, extra, merit } = trial;
    return [
      name,
      String(tasks),
      points(after),
      ...effectCells(gain),
      signed(extra.tokens),
      signed(extra.seconds),
      dropped ? "dropped" : signed(merit),
    ];
  }),
});

const heldOut = ({ winner }: FixReport): RankedRemedy[] => (winner?.trial ? [winner] : []);

export function fixBlocks(report: FixReport): Block[] {
  const { verdict, ranking, notes, snippets } = report;
  const bars = ranking.flatMap(({ name: label, trial }) =>
    trial ? { label, value: trial.gain.difference, ...trial.gain } : [],
  );
  return [
    { verdict },
    { table: trialTable("Held out", heldOut(report)) },
    { table: { ...trialTable("Ranking", ranking), bars } },
    { lines: notes },
    ...(snippets
      ? [
          { title: "In TypeScript", language: "typescript", code: snippets.typescript },
          { title: "In Python", language: "python", code: snippets.python },
        ]
      : []),
  ];
}

export function exportableFix(report: FixReport): Exportable {
  const { manifest, ranking, finding, verdict } = report;
  const row =
    (stage: string) =>
    ({ name, trial, dropped }: RankedRemedy) => {
      const { tasks, before, after, gain, extra, merit } = trial ?? {};
      return [
        name,
        stage,
        tasks,
        before,
        after,
        gain?.difference,
        gain?.low,
        gain?.high,
        extra?.tokens,
        extra?.seconds,
        merit,
        dropped,
      ];
    };
  return {
    title: `A fix for ${manifest.source}`,
    document: () => ({ subtitle: provenanceOf(manifest).join(" · "), blocks: fixBlocks(report) }),
    rows: () => [
      [
        "remedy",
        "stage",
        "tasks",
        "baseline",
        "score",
        "recovered",
        "low",
        "high",
        "extra_tokens",
        "extra_seconds",
        "after_cost",
        "dropped_after_round",
      ],
      ...ranking.map(row("choosing")),
      ...heldOut(report).map(row("held out")),
    ],
    cases: () => [
      {
        group: "fix",
        name: "a fix is confirmed",
        problem: finding === "confirmed" ? undefined : "failure",
        message: verdict,
      },
    ],
  };
}
