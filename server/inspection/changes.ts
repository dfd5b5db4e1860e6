import type { Change } from "../protocol";

/** In words. Texts that differ by more are shown as one replacing the other, since the search is quadratic. */
const MOST_EDITS = 2000;

export async function changesBetween(before: string, after: string): Promise<Change[]> {
  const { diffWordsWithSpace } = await import("diff");
  const parts = diffWordsWithSpace(before, after, { maxEditLength: MOST_EDITS });
  if (!parts) {
    return [
      { kind: "removed", text: before },
      { kind: "added", text: after },
    ];
  }
  return parts.map(({ added, removed, value }) => ({
    kind: added ? "added" : removed ? "removed" : "same",
    text: value,
  }));
}
