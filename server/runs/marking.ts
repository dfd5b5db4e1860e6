// Which replies of a conversation are graded, and how. Playing and grading again both come here.
import { userTurns } from "../conversation/views";
import { type Expect, judgeCalls } from "../grading/expect";
import { grade, type Judge } from "../grading/grade";
import { unanswered } from "../grading/verdict";
import type { Task } from "../tasks/task";
import { decidingTurn, type Settings, type Turn } from "./format";

type Protocol = Pick<Settings, "protocol">;

export interface Marker {
  judge: Judge;
  signal: AbortSignal;
}

/** Text that is scored by degree has no right answer to stop at, so its turns go in as written. */
const isScripted = ({ expect = {} }: Task): boolean => "bleu" in expect || "insights" in expect;

export const hasSimulatedUser = (task: Task, { protocol }: Protocol): boolean =>
  protocol === "lic" && !isScripted(task);

/** What the helper takes out of a reply. Any further check needs the whole reply. */
export function extracted({ expect = {} }: Task): "number" | "sql" | undefined {
  const [check, ...others] = Object.keys(expect);
  return others.length === 0 && (check === "number" || check === "sql") ? check : undefined;
}

export const readsAnswers = (task: Task, settings: Protocol): boolean =>
  hasSimulatedUser(task, settings) && extracted(task) !== undefined;

/** A reply that was not classified answers a whole request, and so is an attempt. */
export const isAttempt = ({ kind }: Turn): boolean => kind === undefined || kind === "answer_attempt";

export const isSolved = (turns: Turn[]): boolean => decidingTurn(turns)?.grade?.score === 1;

function gradeOf(task: Task, expect: Expect, { reply, span }: Turn, marker: Marker) {
  // The same in every view, so that a judge cannot favour one.
  const context = { turns: userTurns("cleaned", task, 0), ...marker };
  // A span outlasts its check when a run is graded again by another.
  return grade(expect, (extracted(task) && span) ?? reply, context);
}

/** Under the lic protocol. */
export async function markAttempt(task: Task, turn: Turn, marker: Marker): Promise<void> {
  if (task.expect && isAttempt(turn)) turn.grade = await gradeOf(task, task.expect, turn, marker);
}

/** Under the lic protocol, once the chat has ended. */
export function markSilence(task: Task, turns: Turn[]): void {
  const last = turns.at(-1);
  if (task.expect && last && !decidingTurn(turns)) last.grade = unanswered("No reply attempted an answer.");
}

/** Earlier replies are graded only to show the way, so they cost no judge and cannot fail the conversation. */
export async function markLast(task: Task, turns: Turn[], marker: Marker): Promise<void> {
  const { expect } = task;
  if (!expect) return;
  for (const turn of turns) {
    if (turn.grade) continue;
    if (turn === turns.at(-1)) turn.grade = await gradeOf(task, expect, turn, marker);
    else if (judgeCalls(expect) === 0)
      turn.grade = await gradeOf(task, expect, turn, marker).catch(() => undefined);
  }
}
