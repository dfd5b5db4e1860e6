import type { ComponentProps } from "preact";
import type { Dashboard, Recipe } from "../../server/protocol";
import { type Series, StepChart } from "../charts/StepChart";

type Curve = { title: string; meaning: string } & Omit<ComponentProps<typeof StepChart>, "steps">;

/** The means that arXiv 2605.27186 reports for its four tasks. */
const PAPER = {
  label: "Published range",
  delta: { low: 0.12, high: 0.31 },
  weight: { low: 0.43, high: 0.52 },
};

/** Otherwise w is always 1, and not worth showing. */
export const weighs = ({ weighting, middleTurns }: Recipe): boolean =>
  weighting === "reliability" && middleTurns !== "none";

function line<Row extends { step: number }>(
  rows: Row[],
  label: string,
  color: string,
  figure: (row: Row) => number | undefined,
): Series {
  return {
    label,
    color,
    points: rows.flatMap((row) => [figure(row) ?? []].flat().map((y) => ({ x: row.step, y }))),
  };
}

function heldOut({ job, validations }: Dashboard): Curve {
  const measure = (label: string, color: string, key: string) =>
    line(validations, label, color, ({ measures }) => (measures as Record<string, number>)[key]);
  return job.graded
    ? {
        title: "Held-out scores",
        meaning: "On tasks kept out of training. The best step that holds its one-message score is kept.",
        series: [
          measure("Over several turns", "--contaminated", "sharded"),
          measure("In one message", "--full", "full"),
        ],
        max: 100,
      }
    : {
        title: "Held-out pull and drift",
        meaning:
          "On tasks kept out of training. δ is the pull of earlier replies, and drift the distance from the untrained model on one-message prompts.",
        series: [measure("δ", "--contaminated", "delta"), measure("Drift", "--full", "drift")],
      };
}

function curvesOf(dashboard: Dashboard): Curve[] {
  const {
    steps,
    job: { recipe },
  } = dashboard;
  const weight: Curve = {
    title: "w: the weight of middle turns",
    meaning: "A turn that history pushed unusually hard counts for less. A typical one has 0.5.",
    series: [line(steps, "w", "--cleaned", ({ weight }) => weight)],
    band: { label: PAPER.label, ...PAPER.weight },
    max: 1,
  };
  return [
    heldOut(dashboard),
    {
      title: "Loss by kind of reply",
      meaning: `How far the model (the student) is from a copy that never sees the earlier replies (the teacher).${recipe.preservation > 0 ? " Preservation guards its skill in one message." : ""}`,
      series: [
        line(steps, "Answer", "--contaminated", ({ loss }) => loss.answer),
        line(steps, "Middle turn", "--cleaned", ({ loss }) => loss.middle),
        line(steps, "Preservation", "--full", ({ loss }) => loss.preservation),
      ],
    },
    {
      title: "δ: the pull of earlier replies",
      meaning:
        "How much likelier the earlier replies made each token of a middle turn: 0 is no pull, and 0.7 is twice as likely. Lower is better.",
      series: [line(steps, "δ", "--contaminated", ({ delta }) => delta)],
      band: { label: PAPER.label, ...PAPER.delta },
    },
    ...(weighs(recipe) ? [weight] : []),
    {
      title: "Reply length",
      meaning: "Tokens in a reply. A steady climb means that the model is learning to ramble.",
      series: [line(steps, "Tokens", "--cleaned", ({ replyTokens }) => replyTokens)],
    },
    {
      title: "Throughput",
      meaning: "Tokens written for each second of a step, learning included.",
      series: [line(steps, "Tokens a second", "--listed", ({ tokensPerSecond }) => tokensPerSecond)],
    },
  ];
}

export function Curves({ dashboard }: { dashboard: Dashboard }) {
  return (
    <div class="cards curves">
      {curvesOf(dashboard).map(({ title, meaning, ...chart }) => (
        <section key={title} class="card" aria-label={title}>
          <h2>{title}</h2>
          <StepChart {...chart} steps={dashboard.job.recipe.steps} />
          <p class="muted">{meaning}</p>
        </section>
      ))}
    </div>
  );
}
