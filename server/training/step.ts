// One MAIGO step: roll out, distil, update.
import { mean, sum } from "simple-statistics";
import { Random } from "../random";
import type { Task } from "../tasks/task";
import type { ShownLesson, StepFigures } from "./format";
import { forEngine, preservationLessons, shardedLessons } from "./lessons";
import { rollOut, type Session } from "./rollouts";
import { batchAt, isPreservation } from "./schedule";

const meanOf = (values: number[]): number | undefined => (values.length > 0 ? mean(values) : undefined);

/** Returns nothing, and leaves the student as it was, if the loss or its gradient is not a number. */
export async function takeStep(
  session: Session,
  tasks: Task[],
  step: number,
): Promise<(StepFigures & { lessons: ShownLesson[] }) | undefined> {
  const { trainer } = session;
  const {
    recipe,
    choices: { seed },
  } = session.job;
  const started = performance.now();

  const preserving = isPreservation(step, seed, recipe);
  const rollouts = await rollOut(
    session,
    batchAt(step, seed, recipe, tasks),
    preserving ? "full" : "sharded",
    step,
  );
  const random = new Random(seed, "middle turn", step);
  const dialogues = rollouts.map((rollout) => ({
    task: rollout.task,
    lessons: preserving ? preservationLessons(rollout) : shardedLessons(rollout, recipe, random),
  }));
  const figures = await trainer.distil(
    dialogues.map(({ task, lessons }) =>
      lessons.map((lesson) => forEngine(lesson, task, 1 / rollouts.length)),
    ),
    "average",
  );
  if (!figures || !(await trainer.step(recipe.learningRate, recipe.ema))) return undefined;

  const taught = dialogues.map(({ lessons }, dialogue) =>
    lessons.flatMap((lesson, index) => {
      const measured = figures[dialogue]?.[index];
      return lesson.trained && measured ? [{ ...lesson, ...measured }] : [];
    }),
  );
  const inBranch = (name: ShownLesson["branch"]) => taught.flat().filter(({ branch }) => branch === name);
  const lossOf = (name: ShownLesson["branch"]) =>
    meanOf(inBranch(name).map(({ divergence, weight }) => divergence * weight));
  const lengths = rollouts.flatMap(({ earlier, last }) =>
    [...earlier, last].map(({ reply }) => reply.replyTokens),
  );
  const seconds = (performance.now() - started) / 1000;
  return {
    step,
    loss: { middle: lossOf("middle"), answer: lossOf("answer"), preservation: lossOf("preservation") },
    delta: meanOf(inBranch("middle").map(({ delta }) => delta)),
    weight: meanOf(inBranch("middle").map(({ weight }) => weight)),
    entropy: mean(taught.flat().map(({ entropy }) => entropy)),
    replyTokens: mean(lengths),
    cut: mean(rollouts.map(({ last }) => Number(last.reply.cut))),
    empty: mean(rollouts.map(({ last }) => Number(last.reply.text.trim() === ""))),
    skipped: recipe.batch - rollouts.length,
    seconds,
    tokensPerSecond: sum(lengths) / seconds,
    lessons: (taught[0] ?? []).map(({ branch, exchange, reference, delta, weight }) => ({
      branch,
      student: exchange.context,
      teacher: reference,
      reply: exchange.reply.text,
      delta,
      weight,
    })),
  };
}
