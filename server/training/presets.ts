import { parseSettings } from "../settings";
import { type Choices, PUBLISHED, type Recipe, recipeSchema } from "./format";

/** As published in arXiv 2605.27186, which leaves open the teacher's turns and when to validate. */
const paper: Recipe = {
  ...PUBLISHED,
  steps: 100,
  batch: 64,
  learningRate: 5e-6,
  rank: 64,
  alpha: 128,
  ema: 0.99,
  preservation: 0.2,
  teacherTurns: "joined",
  middleTokens: 256,
  answerTokens: 4096,
  validateEvery: 20,
};

/** The paper's objective, in fewer and larger strides: both `default` and `paper-objective`. */
const onCpu: Recipe = {
  ...paper,
  steps: 24,
  batch: 8,
  learningRate: 2e-4,
  rank: 16,
  alpha: 32,
  middleTokens: 96,
  answerTokens: 256,
  validateEvery: 8,
};
const onGpu: Recipe = {
  ...onCpu,
  steps: 100,
  batch: 32,
  middleTokens: 256,
  answerTokens: 1024,
  validateEvery: 20,
};

/** Where the default learning rate was measured. A wider model moves further for the same rate. */
const MEASURED_WIDTH = 960;

export function recipeFor(choices: Choices, device: string, width: number): Recipe {
  const fitted = device === "cuda" ? onGpu : onCpu;
  const learningRate = Number((fitted.learningRate * Math.min(1, MEASURED_WIDTH / width)).toPrecision(1));
  const preset = choices.preset === "paper" ? paper : { ...fitted, learningRate };
  const chosen = Object.entries<unknown>(choices).filter(([, value]) => value !== undefined);
  const alpha = (preset.alpha / preset.rank) * (choices.rank ?? preset.rank);
  return parseSettings(recipeSchema, { ...preset, alpha, ...Object.fromEntries(chosen) });
}
