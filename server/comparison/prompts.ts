// Short system prompts against self-contamination. Each follows the task's own, whose output rules stay in force.
import { existsSync } from "node:fs";
import { parse } from "node:path";
import { Failure } from "../failure";
import type { NamedPrompt } from "../protocol";
import { readPromptFile } from "../tasks/read";

const OVER_TURNS = "The user may give the details over several messages.";
const AS_ASKED = "Give the answer itself in the form that was asked for.";

const written = (name: string, summary: string, advice: string) => ({
  name,
  summary,
  text: `${OVER_TURNS} ${advice} ${AS_ASKED}`,
});

export const promptLibrary = [
  written(
    "ask-dont-guess",
    "Ask for a missing detail instead of inventing it",
    "Never invent or assume a detail that they have not given. While one is missing, ask for it in one short question instead of answering.",
  ),
  written(
    "trust-the-user",
    "Take facts from the user, never from its own replies",
    "Your earlier replies may hold guesses that are wrong. Take every fact from the user's messages and none from your own. Where two of theirs disagree, the later one counts.",
  ),
  written(
    "start-afresh",
    "Work each answer out again instead of patching the last",
    "Each time you answer, reread all of their messages and work the answer out from the beginning. Do not copy or patch an earlier attempt.",
  ),
  written(
    "be-brief",
    "Say little until the request is complete",
    "Until the request is complete, reply in one short sentence, with no draft, example or placeholder. Once it is complete, answer in full.",
  ),
];

export const NO_PROMPT = "none";

export const promptFile = async (path: string): Promise<NamedPrompt> => ({
  name: parse(path).name,
  text: await readPromptFile(path),
});

/** From the library, or else from a file. */
export async function promptNamed(nameOrPath: string): Promise<NamedPrompt> {
  const known = promptLibrary.find(({ name }) => name === nameOrPath);
  if (known) return { name: known.name, text: known.text };
  if (!existsSync(nameOrPath)) {
    const names = promptLibrary.map(({ name }) => name).join(", ");
    throw new Failure(`The prompt "${nameOrPath}" is neither a file nor one of ${names}.`);
  }
  const prompt = await promptFile(nameOrPath);
  if (!prompt.text) throw new Failure(`The prompt file ${nameOrPath} is empty. Write the text to add in it.`);
  return prompt;
}
