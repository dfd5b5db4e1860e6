// Pasted text, in which each turn starts a line with its speaker's name.
import type { ChatMessage } from "../chat";
import type { Draft } from "./format";
import { roleOf } from "./messages";

const speaker =
  /^([ \t]*)(?:\*\*)?(system|user|human|you said|assistant|ai|chatgpt said)(?::\*\*|(?:\*\*)?:)/i;
const lineEnd = /\r\n?|\n/;
const fencedWhole = /^\s*```\w*\r?\n(.*)\n```\s*$/s;
const fence = /^\s*```(.*)$/;

function turnAt(line: string): { indent: string; role: ChatMessage["role"]; text: string } | undefined {
  const [label, indent = "", name = ""] = speaker.exec(line) ?? [];
  if (!label) return undefined;
  const role = roleOf(name.replace(/^you/i, "user").replace(/ said$/i, ""));
  return { indent, role, text: line.slice(label.length) };
}

export function isTranscript(text: string): boolean {
  const roles = new Set(text.split(lineEnd).map((line) => turnAt(line)?.role));
  return roles.has("user") && roles.has("assistant");
}

/** A block that is never closed hides nothing: its reply was cut short. */
function linesOfCode(lines: string[]): Set<number> {
  const code = new Set<number>();
  let opened: number | undefined;
  lines.forEach((line, index) => {
    const language = fence.exec(line.replace(speaker, ""))?.[1];
    if (language === undefined || language.includes("```")) return;
    if (opened === undefined || language.trim()) opened = index;
    else {
      while (++opened < index) code.add(opened);
      opened = undefined;
    }
  });
  return code;
}

export function readTranscript(text: string): Draft {
  const lines = text.replace(fencedWhole, "$1").split(lineEnd);
  const code = linesOfCode(lines);
  const first = lines.findIndex(turnAt);
  const margin = turnAt(lines[first] ?? "")?.indent.length ?? 0;
  const messages: ChatMessage[] = [];
  lines.forEach((line, index) => {
    const turn = code.has(index) ? undefined : turnAt(line);
    const last = messages.at(-1);
    if (turn && turn.indent.length <= margin && !(turn.role === "system" && last))
      messages.push({ role: turn.role, content: turn.text });
    else if (last) last.content += `\n${line}`;
  });
  return {
    title: lines.slice(0, first).find((line) => /\p{L}/u.test(line)),
    messages: messages.map(({ role, content }) => ({ role, content: content.trim() })),
  };
}
