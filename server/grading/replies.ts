// Grades replies that were written elsewhere. A reply that cannot be graded costs only its own row.
import { z } from "zod";
import { userTurns } from "../conversation/views";
import { Failure, messageOf } from "../failure";
import { splitRecords } from "../tasks/records";
import type { Task } from "../tasks/task";
import { grade, type Judge } from "./grade";
import { splitReasoning } from "./reasoning";

const replySchema = z.object({
  id: z.union([z.string(), z.int().transform(String)]),
  reply: z.string().nullable(),
});
export type Reply = z.infer<typeof replySchema>;

export interface GradedReply {
  id: string;
  /** Null for an error. */
  score: number | null;
  answer: string | null;
  reason: string;
  error?: string;
}

/** Laid out as a task file may be: one on each line, or in one JSON array. */
export function parseReplies(path: string, text: string): Reply[] {
  const refuse = (offset: number, why: string) =>
    new Failure(`${path}:${text.slice(0, offset).split("\n").length}: ${why}`);
  return Array.from(splitRecords(text), (piece) => {
    const parsed = "fault" in piece ? undefined : replySchema.safeParse(piece.value).data;
    if (parsed) return parsed;
    const { offset } = "fault" in piece ? piece.fault() : piece;
    throw refuse(offset, 'This is not a reply. Write each as {"id": "a task\'s id", "reply": "the text"}.');
  });
}

export async function gradeReply(
  { id, reply }: Reply,
  task: Task | undefined,
  context: { judge: Judge; signal: AbortSignal },
): Promise<GradedReply> {
  try {
    if (!task)
      throw new Failure(`No task has the id ${JSON.stringify(id)}. Correct the id, or check the task file.`);
    if (!task.expect) throw new Failure(`The task ${JSON.stringify(id)} has no check. Give it an "expect".`);
    const { text } = splitReasoning(reply ?? "");
    return { id, ...(await grade(task.expect, text, { ...context, turns: userTurns("cleaned", task, 0) })) };
  } catch (fault) {
    context.signal.throwIfAborted();
    if (fault instanceof Failure && fault.fatal) throw fault;
    return { id, score: null, answer: null, reason: messageOf(fault), error: messageOf(fault) };
  }
}
