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

function shareCited(documents: number[], reply: string): number {
  return citedDocuments(reply).filter((cited) => documents.includes(cited)).length / documents.length;
}

/** NaN for a turn without facts. A fact belongs to the turn that first told it. */
function shareHeld(told: string, earlier: string[], expected: string[], reply: string): number {
  const mentions = (text: string, word: string) => text.toLowerCase().includes(word);
  const words = expected.filter(
    (word) => mentions(told, word) && !earlier.some((text) => mentions(text, word)),
  );
  const numbers = numbersMissing(told, earlier);
  const lost = numbers > 0 ? numbersMissing(told, [...earlier, reply]) : 0;
  return (words.filter((word) => mentions(reply, word)).length + numbers - lost) / (words.length + numbers);
}

/** A turn's facts are its documents; or else its numbers, and the words of it that the check expects. */
export function markUse({ expect }: Task, view: ViewName, turns: Turn[]): void {
  if (!isChat(view)) return;
  const reply = turns.at(-1)?.reply ?? "";
  const expected = [...new Set(textsIn([expect?.json, expect?.contains, expect?.calls]))];
  const told = turns.map(({ user }) => user);
  for (const [index, turn] of turns.entries()) {
    const documents = documentsIn(turn.user);
    const share =
      documents.length > 0
        ? shareCited(documents, reply)
        : shareHeld(turn.user, told.slice(0, index), expected, reply);
    turn.used = Number.isNaN(share) ? undefined : Number(share.toFixed(3));
  }
}
