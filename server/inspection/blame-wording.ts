import type { Conclusion, Stretch } from "./effects";

export const percent = (rate: number | null): string => (rate === null ? "-" : `${Math.round(rate)}%`);

const rates = ({ without, with: kept }: Stretch, them: string): string =>
  `${percent(without)} succeed without ${them}, ${percent(kept)} with ${them}`;

function recovered(harmful: number, stretch: Stretch): string {
  const { first, last } = stretch;
  const [who, them] =
    first === last ? [`reply ${first} makes`, "it"] : [`replies ${first} to ${last} make`, "them"];
  return `Reply ${harmful} hurts, but ${who} up for that: ${rates(stretch, them)}.`;
}

/** `graded` counts the samples that have a grade. */
export function verdictOf(conclusion: Conclusion, model: string, graded: number): string {
  switch (conclusion.finding) {
    case "culprit":
      return `Reply ${conclusion.stretch.first} is where it went wrong: ${rates(conclusion.stretch, "it")}.`;
    case "spread":
      return `The earlier replies hurt together, but no single one stands out: ${rates(conclusion.stretch, "them")}.`;
    case "helps":
      if (conclusion.undoes !== undefined) return recovered(conclusion.undoes, conclusion.stretch);
      return `No reply is shown to hurt, and reply ${conclusion.stretch.first} helps: ${rates(conclusion.stretch, "it")}.`;
    case "unclear":
      return `None of the earlier replies has a clear effect: ${rates(conclusion.stretch, "them")}. More samples may show one.`;
    case "never":
      return `${model} never succeeds, with or without its earlier replies (0 of ${graded} samples), so no reply is to blame. The task may be too hard for it, or the check too strict.`;
    case "always":
      return `${model} always succeeds, with or without its earlier replies (${graded} of ${graded} samples), so there is no failure to explain. The check may be too loose.`;
    case "unmeasured":
      return "No reply can be named, since errors left some of them without a sample.";
  }
}
