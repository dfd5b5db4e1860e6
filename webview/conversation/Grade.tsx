import type { Grade } from "../../server/protocol";
import { points } from "../format";

export interface Mark {
  kind: "right" | "partial" | "wrong" | "unanswered" | "error" | "none";
  symbol: string;
  word: string;
}

export function markOf({ score, answer }: Pick<Grade, "score"> & Partial<Grade>): Mark {
  if (score === 1) return { kind: "right", symbol: "✓", word: "Right" };
  if (score > 0) return { kind: "partial", symbol: "◐", word: `${points(100 * score)}% right` };
  if (answer === null) return { kind: "unanswered", symbol: "○", word: "No answer" };
  return { kind: "wrong", symbol: "✗", word: "Wrong" };
}

export function GradeLine({ mark, reason }: { mark: Mark; reason?: string }) {
  return (
    <p class="grade">
      <strong class={`mark ${mark.kind}`}>
        <span aria-hidden="true">{mark.symbol}</span> {mark.word}
      </strong>
      <span>{reason}</span>
    </p>
  );
}
