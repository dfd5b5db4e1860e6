// What an ablation varies: the paper's ablations by name, and any value of the recipe.
import { Failure, messageOf } from "../../failure";
import { parseSettings } from "../../settings";
import { type Recipe, recipeSchema } from "../format";

export const BASELINE = "baseline";

export const PAPERS_ABLATIONS: Record<string, { description: string; changes: Partial<Recipe> }> = {
  "no-middle-loss": { description: "Train on the answer alone", changes: { middleTurns: "none" } },
  "uniform-weight": { description: "Give every middle turn the weight 1", changes: { weighting: "uniform" } },
  "no-preservation": { description: "Never train on one-message tasks", changes: { preservation: 0 } },
  "full-only-reference": {
    description: "For the answer, the teacher reads the full task and not the turns",
    changes: { reference: "full" },
  },
};

/** A variant is a name from the paper or `SETTING=VALUE`, or several of these joined by commas. */
export function changesOf(variant: string): Partial<Recipe> {
  const changes = variant.split(",").flatMap((part) => {
    const [name = "", value] = part.split("=").map((side) => side.trim());
    if (value === undefined && Object.hasOwn(PAPERS_ABLATIONS, name))
      return Object.entries(PAPERS_ABLATIONS[name]?.changes ?? {});
    const setting = name.replace(/-(.)/g, (_, letter: string) => letter.toUpperCase());
    if (value && Object.hasOwn(recipeSchema.shape, setting))
      return [[setting, Number.isNaN(Number(value)) ? value : Number(value)] as const];
    throw new Failure(
      `"${part.trim()}" is not a variant. Name one of ${Object.keys(PAPERS_ABLATIONS).join(", ")}, or write SETTING=VALUE with one of ${Object.keys(recipeSchema.shape).join(", ")}.`,
    );
  });
  return parseSettings(recipeSchema.partial(), Object.fromEntries(changes));
}

export function objectionTo(variant: string): string | null {
  try {
    changesOf(variant);
    return null;
  } catch (error) {
    return messageOf(error);
  }
}
