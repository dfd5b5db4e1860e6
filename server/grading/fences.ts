export interface Fence {
  /** In lower case; empty where none is named. */
  language: string;
  code: string;
}

export const squeezed = (code: string): string => code.replace(/\s+/g, "");

/** Takes off the indent of the first line, as under a list item. */
export function dedent(code: string): string {
  const indent = /^[ \t]*(?=\S)/.exec(code.split("\n").find((line) => line.trim()) ?? "")?.[0] ?? "";
  const lines = code.split("\n").map((line) => (line.startsWith(indent) ? line.slice(indent.length) : line));
  return lines.join("\n").trim();
}

/** Markdown's code blocks, as models write them: a fence may share a line with text, and the last may stay open. */
export function fencesIn(reply: string): Fence[] {
  const insides = reply
    .replaceAll("\r\n", "\n")
    .split(/`{3,}|^[ \t]{0,8}~{3,}/m)
    .filter((_, index) => index % 2 === 1);
  return insides.map((inside) => {
    const [label = ""] = /^ ?[\w+#-]{0,20}[ \t]*\n|^(?:sql|python|json) /i.exec(inside) ?? [];
    // A query may begin on the fence's own line.
    const length = /^\s*(?:select|with)\b/i.test(label) ? 0 : label.length;
    return { language: label.slice(0, length).trim().toLowerCase(), code: dedent(inside.slice(length)) };
  });
}
