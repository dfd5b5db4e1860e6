import type { Conclusion } from "./effects";

const percent = (rate: number | null): string => `${Math.round(rate ?? 0)}%`;

/** `graded` counts the samples that have a grade. */
export function verdictOf(conclusion: Conclusion, model: string, graded: number): string {
  switch (conclusion.finding) {
    case "culprit": {
      const { first, without, with: kept } = conclusion.stretch;
      return `Reply ${first} is where it went wrong: ${percent(without)} succeed without it, ${percent(kept)} with it.`;
    }
    case "spread": {
      const { without, with: kept } = conclusion.stretch;
      return `The earlier replies hurt together, but no single one stands out: ${percent(without)} succeed without them, ${percent(kept)} with them.`;
    }
    case "helps": {
      const { first, without, with: kept } = conclusion.stretch;
      return `No reply is shown to hurt, and reply ${first} helps: ${percent(without)} succeed without it, ${percent(kept)} with it.`;
    }
    case "never":
      return `${model} never succeeds, with or without its earlier replies (0 of ${graded} samples), so no reply is to blame. The task may be too hard for it, or the check too strict.`;
    case "always":
      return `${model} always succeeds, with or without its earlier replies (${graded} of ${graded} samples), so there is no failure to explain. The check may be too loose.`;
    case "unclear":
      return "No reply has a clear effect on the ending. More samples would show a smaller one.";
    case "unmeasured":
      return "No reply can be named, since errors left some of them without a sample.";
  }
}
