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

/** A docstring that opens under its `def` and closes a line. An example in it may have fences of its own. */
const docstring = String.raw`:[ \t]{0,40}\n[ \t]{1,40}r?(?<quotes>"""|''')(?:(?!\k<quotes>)[^]){0,5000}\k<quotes>[ \t]{0,40}\n[ \t\n]`;
const fenceOrDocstring = new RegExp(String.raw`${docstring}|\x60{3,}|^[ \t]{0,8}~{3,}`, "gm");

function insidesOf(text: string): string[] {
  const insides: string[] = [];
  let opened: number | undefined;
  for (const { 0: mark, index, groups } of text.matchAll(fenceOrDocstring)) {
    if (groups?.quotes) continue;
    if (opened !== undefined) insides.push(text.slice(opened, index));
    opened = opened === undefined ? index + mark.length : undefined;
  }
  return opened === undefined ? insides : [...insides, text.slice(opened)];
}

/** Markdown's code blocks, as models write them: a fence may share a line with text, and the last may stay open. */
export function fencesIn(reply: string): Fence[] {
  return insidesOf(reply.replaceAll("\r\n", "\n")).map((inside) => {
    const [label = ""] = /^ ?[\w+#-]{0,20}[ \t]*\n|^(?:sql|python|json) /i.exec(inside) ?? [];
    // A query may begin on the fence's own line.
    const length = /^\s*(?:select|with)\b/i.test(label) ? 0 : label.length;
    return { language: label.slice(0, length).trim().toLowerCase(), code: dedent(inside.slice(length)) };
  });
}
