// The paper's step, on the engine and in TRL, on the same conversations.
import { sum } from "simple-statistics";
import { downloadModel } from "../../../server/backends/embedded/download";
import { withTrainer } from "../../../server/backends/embedded/trainer";
import { opening, user } from "../../../server/conversation/messages";
import { userTurns } from "../../../server/conversation/views";
import { choicesSchema } from "../../../server/training/format";
import { answerReference } from "../../../server/training/lessons";
import { recipeFor } from "../../../server/training/presets";
import { batchAt } from "../../../server/training/schedule";
import { takeStep } from "../../../server/training/step";
import { runPeer } from "./python";

/** The first only warms each side up. */
export const STEPS = 3;

export async function raceSteps({ name, tasks, changes, microBatch, target }, folder: string) {
  const choices = choicesSchema.parse({
    preset: "paper-objective",
    preservation: 0,
    steps: STEPS,
    ...changes,
  });
  const recipe = recipeFor(choices, "cpu", 960);
  const numbers = Array.from({ length: STEPS }, (_, index) => index + 1);

  const ours = [];
  await withTrainer({ name, rank: recipe.rank, alpha: recipe.alpha, seed: 0 }, {}, async (trainer) => {
    const session = { job: { recipe, choices }, trainer, signal: new AbortController().signal };
    for (const step of numbers) {
      const { seconds, tokensPerSecond } = await takeStep(session, tasks, step);
      ours.push({ seconds, tokens: Math.round(seconds * tokensPerSecond) });
    }
  });

  const conversations = numbers
    .flatMap((step) => batchAt(step, choices.seed, recipe, tasks))
    .map((task) => {
      const [first, ...later] = userTurns("sharded", task, 0).map(user);
      const prompt = [...opening(task.system), first];
      return { prompt, later, privileged_context: answerReference(task, [...prompt, ...later], recipe) };
    });
  const model = await downloadModel(name, {});
  const theirs = await runPeer(
    "trl_steps.py",
    { folder: model.folder, recipe, microBatch, conversations },
    folder,
  );

  const perStep = (steps, figure: string) => sum(steps.slice(1).map((step) => step[figure])) / (STEPS - 1);
  return {
    seconds: Number(perStep(ours, "seconds").toFixed(1)),
    tokens: perStep(ours, "tokens"),
    "TRL's seconds": Number(perStep(theirs, "seconds").toFixed(1)),
    "TRL's tokens": perStep(theirs, "tokens"),
    ratio: Number((perStep(theirs, "seconds") / perStep(ours, "seconds")).toFixed(2)),
    target,
  };
}
