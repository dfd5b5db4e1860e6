// How much of each user turn the last reply holds. It is stored, so that opening a run reads no text for it.
import { isChat, type ViewName } from "../conversation/views";
import { citedDocuments } from "../grading/insights";
import { documentsIn } from "../tasks/benchmark";
import { missingFacts } from "../tasks/facts";
import type { Task } from "../tasks/task";
import type { Turn } from "./format";

function textsIn(value: unknown): string[] {
  if (typeof value === "string") return /\p{L}/u.test(value) ? [value.toLowerCase()] : [];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(textsIn) : [];
}

const numbersMissing = (text: string, told: string[]): number =>
  missingFacts(text, told).filter(({ kind }) => kind === "number").length;

/** A turn's facts are its documents; or else its numbers, and the words of it that the check expects. */
export function markUse({ expect }: Task, view: ViewName, turns: Turn[]): void {
  if (!isChat(view)) return;
  const reply = turns.at(-1)?.reply ?? "";
  const lowered = reply.toLowerCase();
  const expected = new Set(textsIn([expect?.json, expect?.contains, expect?.calls]));
  const earlier: string[] = [];
  for (const turn of turns) {
    const documents = documentsIn(turn.user);
    let [facts, held] = [documents.length, 0];
    if (facts > 0) held = citedDocuments(reply).filter((cited) => documents.includes(cited)).length;
    else {
      // A fact belongs to the turn that first told it.
      const words = [...expected].filter(
        (text) => turn.user.toLowerCase().includes(text) && expected.delete(text),
      );
      const numbers = numbersMissing(turn.user, earlier);
      const lost = numbers > 0 ? numbersMissing(turn.user, [...earlier, reply]) : 0;
      facts = words.length + numbers;
      held = words.filter((text) => lowered.includes(text)).length + numbers - lost;
      earlier.push(turn.user);
    }
    turn.used = facts > 0 ? Number((held / facts).toFixed(3)) : undefined;
  }
}
