// Grades replies that were written elsewhere. A reply that cannot be graded costs only its own row.
import { z } from "zod";
import { userTurns } from "../conversation/views";
import { Failure, messageOf } from "../failure";
import { objectsIn } from "../tasks/records";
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

const remedy = `Write each as JSON: {"id": "a task's id", "reply": "the text"}.`;

/** Laid out as a task file may be: one on each line, or in one JSON array. */
export function parseReplies(path: string, text: string): Reply[] {
  const objects = objectsIn(text);
  if (objects.length === 0) throw new Failure(`${path} has no replies. ${remedy}`);
  return objects.map((object) => {
    const reply = "value" in object ? replySchema.safeParse(object.value).data : undefined;
    if (reply) return reply;
    throw new Failure(`${path}:${object.line}: This is not a reply. ${remedy}`);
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
