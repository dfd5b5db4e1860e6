// Grades a reply that the user pasted, exactly as a run would.
import { userTurns } from "../conversation/views";
import { Failure } from "../failure";
import type { Grade } from "../grading/expect";
import { grade, type Judge } from "../grading/grade";
import { splitReasoning } from "../grading/reasoning";
import type { Params } from "../protocol";
import { judgeWith, withPlayers } from "../runs/players";
import type { TaskDocument } from "../tasks/document";
import { costOf, findTarget } from "./form";

const noJudge: Judge = () => Promise.reject(new Error("This check has no judge."));

export async function tryReply(
  document: TaskDocument,
  { target, reply, trusted }: Params<"tasks/try">,
  signal: AbortSignal,
): Promise<Grade> {
  const record = findTarget(document, target);
  await document.files.load(record.content.parsed?.references ?? []);
  const task = document.taskOf(record);
  if (!task?.expect) throw new Failure("This task has an error, or no check. Mend that first.");
  const { expect } = task;
  const gradeWith = (judge: Judge) =>
    grade(expect, splitReasoning(reply).text, { turns: userTurns("cleaned", task, 0), judge, signal });

  const cost = costOf(expect);
  if (!trusted && cost !== "instant")
    throw new Failure(
      `This check runs ${cost === "judge" ? "a judge model" : "the reply as a program"}, which Unlost does only in a workspace that you trust. Choose Restricted Mode in the status bar to change that.`,
    );
  if (!trusted || cost !== "judge") return gradeWith(noJudge);
  const { judge, execution } = trusted;
  return withPlayers({ model: judge }, execution, { signal }, ({ helper }) =>
    gradeWith(judgeWith(helper, signal)),
  );
}
