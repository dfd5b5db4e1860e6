// One MAIGO step: roll out, distil, update.
import { mean, sum } from "simple-statistics";
import type { LessonFigures } from "../backends/embedded/trainer";
import { Random } from "../random";
import type { Task } from "../tasks/task";
import type { ShownLesson, StepFigures } from "./format";
import { type Planned, preservationLessons, shardedLessons } from "./lessons";
import { rollOut, type Session } from "./rollouts";
import { batchAt, isPreservation, learningRateAt } from "./schedule";

const meanOf = (values: number[]): number | undefined => (values.length > 0 ? mean(values) : undefined);

/** Returns nothing if a loss or a gradient is not a number. That update leaves the student as it was. */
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
  const dialogues = rollouts.map((rollout) =>
    preserving ? preservationLessons(rollout, recipe) : shardedLessons(rollout, recipe, random),
  );
  const taught = await learnFrom(session, dialogues, step);
  await trainer.release();
  if (!taught) return undefined;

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
    lessons: (taught[0] ?? []).map(({ branch, exchange, lesson, delta, weight }) => ({
      branch,
      student: exchange.context,
      teacher: lesson.reference,
      reply: exchange.reply.text,
      delta,
      weight,
    })),
  };
}

/** Returns each dialogue's lessons that were trained on. */
async function learnFrom(
  { trainer, job: { recipe } }: Session,
  dialogues: Planned[][],
  step: number,
): Promise<(Planned & LessonFigures)[][] | undefined> {
  const updates = Math.min(recipe.updates, dialogues.length);
  const cut = (update: number) => Math.floor((update * dialogues.length) / updates);
  const parts = Array.from({ length: updates }, (_, update) => dialogues.slice(cut(update), cut(update + 1)));
  const taught = [];
  for (const [update, part] of parts.entries()) {
    const figures = await trainer.distil(
      part.map((planned) => planned.map(({ lesson }) => ({ ...lesson, share: lesson.share / part.length }))),
      "average",
    );
    const rate = learningRateAt((step - 1 + update / parts.length) / recipe.steps, recipe);
    if (!figures || !(await trainer.step(rate, recipe.ema))) return undefined;
    for (const [dialogue, planned] of part.entries()) {
      taught.push(
        planned.flatMap((each, index) => {
          const found = figures[dialogue]?.[index];
          return each.lesson.share > 0 && found ? [{ ...each, ...found }] : [];
        }),
      );
    }
  }
  return taught;
}
