// What a search for a fix can try.
import { Failure } from "../../failure";
import { asFileName } from "../../paths";
import { promptLibrary, promptNamed } from "../prompts";
import type { Candidate } from "./format";

export const BASELINE: Candidate = { name: "baseline", summary: "The chat as it is", view: "sharded" };

const strategies = {
  cleaned: "Drop the model's replies from the history",
  recap: "After the last turn, repeat everything and ask again",
  snowball: "Repeat the earlier turns in every turn",
  consolidated: "Have the model rewrite the turns as one request, and start afresh",
} as const;

export const builtInRemedies: Candidate[] = [
  ...(Object.keys(strategies) as (keyof typeof strategies)[]).map((view) => ({
    name: view,
    summary: strategies[view],
    view,
  })),
  ...promptLibrary.map(({ name, summary, text }) => ({ name, summary, view: BASELINE.view, prompt: text })),
];

function builtIn(name: string): Candidate {
  const found = builtInRemedies.find((remedy) => remedy.name === name);
  if (found) return found;
  const names = builtInRemedies.map((remedy) => remedy.name).join(", ");
  throw new Failure(
    `There is no remedy "${name}". Choose among ${names}, or give your own prompt as a file.`,
  );
}

async function own(path: string): Promise<Candidate> {
  const { name, text } = await promptNamed(path);
  return {
    name: asFileName(name) || "prompt",
    summary: "Your own prompt",
    view: BASELINE.view,
    prompt: text,
  };
}

export async function chooseRemedies(
  names: string[] | undefined,
  prompts: string[] = [],
): Promise<Candidate[]> {
  const remedies = [...(names?.map(builtIn) ?? builtInRemedies), ...(await Promise.all(prompts.map(own)))];
  if (remedies.length === 0) throw new Failure("There is no remedy to try. Choose one at least.");
  // Each name is a folder, and some file systems ignore case.
  const taken = new Set([BASELINE.name]);
  for (const { name } of remedies) {
    if (taken.has(name.toLowerCase()))
      throw new Failure(`Two remedies are called "${name}". Give each once, or rename the prompt's file.`);
    taken.add(name.toLowerCase());
  }
  return remedies;
}
