// Says what a model needs that this machine lacks. It installs nothing, and loads no model.
import { parseModel } from "../backends/connect";
import type { Checkup, Diagnosis, Params } from "../protocol";
import { checkEngine } from "./engine";
import { checkDisk, checkMemory, checkSandbox } from "./machine";
import { checkModel, checkOllama } from "./models";

/** What the chosen model does not use cannot keep it from running. */
const neededIf = (isNeeded: boolean, diagnosis: Diagnosis): Diagnosis =>
  !isNeeded && diagnosis.state === "missing" ? { ...diagnosis, state: "note" } : diagnosis;

export async function checkUp(
  { model, access, ollama }: Params<"doctor/check">,
  signal?: AbortSignal,
): Promise<Checkup> {
  const { kind } = parseModel(model);
  const [engine, server, { diagnosis, weightBytes }] = await Promise.all([
    checkEngine(access, signal),
    checkOllama(ollama, kind === "ollama"),
    checkModel(model, access, signal),
  ]);
  const mustInstall = engine.some(({ name, state }) => name === "Packages" && state === "later");
  const checks = [
    ...engine.map((each) => neededIf(kind === "hf", each)),
    neededIf(kind === "ollama", server),
    diagnosis,
    checkSandbox(),
    await checkDisk(kind === "hf" && mustInstall),
    checkMemory(weightBytes),
  ];
  return { model, ready: checks.every(({ state }) => state !== "missing"), checks };
}
