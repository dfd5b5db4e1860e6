// One MAIGO step of 8 generated forms on SmolLM2-360M, against TRL.
import { parseModel } from "../../server/backends/connect";
import { DEFAULT_MODEL } from "../../server/runs/format";
import { generateTasks } from "../../server/tasks/generate";
import { raceSteps, STEPS } from "./peers/steps";

const BATCH = 8;

export default async function step(folder: string) {
  const tasks = generateTasks({ family: "forms", count: STEPS * BATCH, seed: 7 });
  const changes = { batch: BATCH, middleTokens: 96, answerTokens: 256 };
  const { name } = parseModel(DEFAULT_MODEL);
  return [await raceSteps({ name, tasks, changes, microBatch: 4, target: 3 }, folder)];
}
