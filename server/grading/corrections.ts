// The words with which a reply takes back what it has said.

/** What follows stands in place of what came before, and is not added to it. */
export const replacement =
  /\b(?:corrected|correction|(?:updated|revised|correct|fixed) (?:\w+ )?(?:calls?|query|code|version))\b/i;

export const correction = new RegExp(
  String.raw`${replacement.source}|\b(?:wait,|oops\b|I forgot\b|(?:a|my) mistake\b|that(?:'s| is| was) wrong\b)`,
  "i",
);

/** The text after the last code block, from where it corrects that block. Empty if it does not. */
export function correctionAfterFences(reply: string): string {
  const [after = "", ...blocks] = reply.split(/`{3,}/).reverse();
  const start = blocks.length % 2 === 0 ? after.search(correction) : -1;
  return start < 0 ? "" : after.slice(start);
}
