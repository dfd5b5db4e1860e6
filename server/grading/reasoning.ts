const openTag = "<think>";
const closeTag = "</think>";

/**
 * Takes `<think>` blocks out of a reply. The opening tag is absent where the chat template wrote it, and the
 * closing tag where the reply was cut short.
 */
export function splitReasoning(reply: string): { text: string; reasoning?: string } {
  if (!reply.includes(openTag) && !reply.includes(closeTag)) return { text: reply };
  const text: string[] = [];
  const thoughts: string[] = [];
  const parts = reply.split(closeTag);
  parts.forEach((part, index) => {
    const start = part.indexOf(openTag);
    if (start >= 0) {
      text.push(part.slice(0, start));
      thoughts.push(part.slice(start + openTag.length));
    } else {
      // A closing tag that is repeated after the answer must not take the answer with it.
      (index === 0 && parts.length > 1 ? thoughts : text).push(part);
    }
  });
  const reasoning = thoughts
    .map((thought) => thought.trim())
    .filter(Boolean)
    .join("\n\n");
  return { text: text.join("").trim(), ...(reasoning && { reasoning }) };
}
