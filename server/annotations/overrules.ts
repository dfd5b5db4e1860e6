import type { Result } from "../runs/format";
import { conversationId } from "../transcripts/collection";
import { annotationsOf } from "./store";

export type OverruleOf = (
  conversation: Pick<Result, "task" | "view" | "sample" | "sameAs">,
) => { score: number; note?: string } | undefined;

/** The scores that a person gave to a run's conversations, in place of their grades. */
export async function readOverrules(run: string): Promise<OverruleOf> {
  const store = await annotationsOf(run);
  return ({ task, view, sample, sameAs }) =>
    store.overrule(conversationId({ task, view: sameAs ?? view, sample }));
}
