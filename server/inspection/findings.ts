// Keeps what was measured of a chat, and turns it into suggested labels.
import { editAnnotations } from "../annotations/edit";
import { Failure } from "../failure";
import type { Blame, Chat, ChatRef, Heat } from "../protocol";
import { readSaved, save } from "./store";
import { suggestionsFor } from "./suggestions";

/** Gives the number of suggestions that the chat now has open. */
export async function suggestLabels(ref: ChatRef, chat: Chat, workspace: string): Promise<number> {
  const suggestions = suggestionsFor(chat, await readSaved(workspace, chat));
  if (suggestions.length === 0) return 0;
  const annotations = await editAnnotations(ref, { type: "suggest", suggestions });
  return annotations.filter(({ suggested }) => suggested).length;
}

/** A result took minutes to get, so a folder that cannot be written costs only a note. */
export async function keep<Result extends Blame | Heat>(
  result: Result,
  { chat: ref, workspace }: { chat: ChatRef; workspace: string },
  chat: Chat,
): Promise<Result> {
  if (result.state !== "scored" && (result.state !== "finished" || result.finding === "unmeasured"))
    return result;
  try {
    await save(workspace, chat, result.state === "scored" ? "heat" : "blame", result);
    await suggestLabels(ref, chat, workspace);
    return result;
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    return { ...result, notes: [...result.notes, `Not all of this was saved. ${error.message}`] };
  }
}
