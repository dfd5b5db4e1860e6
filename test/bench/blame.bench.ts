// Blame on the 360M model, where the script of each chat says which reply brought in the wrong value.
import { freeIdleEngine } from "../../server/backends/embedded/backend";
import { inspecting } from "../support/inspection";
import { scriptedChat } from "../support/scripted-chats";
import { timed } from "./timing";

const SEED = 2027;

export async function blameScripted(folder: string, seed: number, index: number) {
  const { chat, culprit } = scriptedChat(seed, index);
  const [seconds, blame] = await timed(() => inspecting(folder, [chat]).ask("inspect/blame"));
  const effects = blame.turns.map(({ effect }) => effect ?? 0);
  // A tie is not a first place.
  const first = effects.every((effect, place) => place === culprit - 1 || effect < effects[culprit - 1]);
  return { culprit, first, named: blame.culprit, effects, endings: blame.done, seconds };
}

export default async function blameBench(folder: string) {
  const cases: Awaited<ReturnType<typeof blameScripted>>[] = [];
  for (let index = 0; index < 30; index++) cases.push(await blameScripted(folder, SEED, index));
  freeIdleEngine();
  return [1, 2, 3, "any"].map((place) => {
    const some = cases.filter(({ culprit }) => place === "any" || culprit === place);
    return {
      "wrong value in reply": place,
      chats: some.length,
      "ranked first": some.filter(({ first }) => first).length,
      named: some.filter(({ named, culprit }) => named === culprit).length,
      "another named": some.filter(({ named, culprit }) => named !== null && named !== culprit).length,
      "seconds each": Math.round(some.reduce((sum, { seconds }) => sum + seconds, 0) / some.length),
    };
  });
}
