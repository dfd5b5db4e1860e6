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

/** The paper's objective in fewer and larger strides, on as many conversations as the default. */
const fittedToCpu: Recipe = {
  ...paper,
  steps: 40,
  batch: 8,
  learningRate: 2e-4,
  rank: 16,
  alpha: 32,
  middleTokens: 64,
  answerTokens: 256,
};
const fittedToGpu: Recipe = { ...fittedToCpu, steps: 100, batch: 32, middleTokens: 256, answerTokens: 1024 };

/**
 * A frozen, sharpened teacher cannot drift with its student, which keeps one-message skill without preservation.
 * Conversations are cheaper to play in large batches, and teach more in small ones.
 */
const improved = (fitted: Recipe, batch: number): Recipe => ({
  ...fitted,
  steps: (fitted.steps * fitted.batch) / batch,
  batch,
  updates: 8,
  validateEvery: (fitted.validateEvery * fitted.batch) / batch,
  learningRate: 3e-4,
  schedule: "linear",
  ema: 1,
  teacherTemperature: 0.5,
  preservation: 0,
  middleTurns: "all",
  middleLoss: "reverse-kl",
  weighting: "uniform",
});

const PRESETS = {
  default: { cpu: improved(fittedToCpu, 32), gpu: improved(fittedToGpu, 64) },
  "paper-objective": { cpu: fittedToCpu, gpu: fittedToGpu },
};

/** Where the default learning rate was measured. A wider model moves further for the same rate. */
const MEASURED_WIDTH = 960;

function presetFor(name: Choices["preset"], device: string, width: number): Recipe {
  if (name === "paper") return paper;
  const fitted = PRESETS[name][device === "cuda" ? "gpu" : "cpu"];
  const learningRate = fitted.learningRate * Math.min(1, MEASURED_WIDTH / width);
  return { ...fitted, learningRate: Number(learningRate.toPrecision(1)) };
}

export function recipeFor(choices: Choices, device: string, width: number): Recipe {
  const preset = presetFor(choices.preset, device, width);
  const chosen = Object.entries<unknown>(choices).filter(([, value]) => value !== undefined);
  const alpha = (preset.alpha / preset.rank) * (choices.rank ?? preset.rank);
  return parseSettings(recipeSchema, { ...preset, alpha, ...Object.fromEntries(chosen) });
}
