// Pasted text, in which each turn starts a line with its speaker's name.
import { Failure } from "../../failure";
import type { ChatMessage } from "../chat";
import type { Draft } from "./format";
import { joined } from "./messages";

type Role = ChatMessage["role"];

const usual: [Role, string][] = [
  ["system", "system"],
  ["user", "user|human|you said"],
  ["assistant", "assistant|ai|chatgpt said"],
];
const others: Partial<Record<Role, string>> = {
  user: "you",
  assistant: "chatgpt|claude|gemini|(?:github )?copilot",
};
const MAX_LINES = 200_000;

const lineEnd = /\r\n?|\n/;
const fencedWhole = /^\s*```\w*\r?\n(.*)\n```\s*$/s;
const fence = /^\s*```(.*)$/;

const withColon = (names: string) => `(?:\\*\\*)?(?:${names})(?::\\*\\*|(?:\\*\\*)?:)`;
const asHeading = (names: string) => `(?:#{1,6} (?:${names}):?|\\*\\*(?:${names})\\*\\*)\\s*$`;
const atStart = (pattern: string) => new RegExp(`^([ \\t]*)(?:${pattern})`, "i");

type Speakers = { role: Role; label: RegExp }[];

/** A reply may well hold a heading or a product's name, so those count only where the usual names are absent. */
const speakersIn = (lines: string[]): Speakers =>
  usual.map(([role, names]) => {
    const label = atStart(withColon(names));
    const all = joined([names, others[role]], "|");
    const isUsual = lines.some((line) => label.test(line));
    return { role, label: isUsual ? label : atStart(`${withColon(all)}|${asHeading(all)}`) };
  });

function turnAt(line: string, speakers: Speakers): { indent: number; role: Role; text: string } | undefined {
  for (const { role, label } of speakers) {
    const [name, indent = ""] = label.exec(line) ?? [];
    if (name) return { indent: indent.length, role, text: line.slice(name.length) };
  }
  return undefined;
}

export function isTranscript(text: string): boolean {
  const lines = text.split(lineEnd);
  const speakers = speakersIn(lines);
  const roles = new Set(lines.map((line) => turnAt(line, speakers)?.role));
  return roles.has("user") && roles.has("assistant");
}

/** A block that is never closed hides nothing: its reply was cut short. */
function linesOfCode(lines: string[]): Set<number> {
  const code = new Set<number>();
  let opened: number | undefined;
  lines.forEach((line, index) => {
    const language = fence.exec(line)?.[1];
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
  const lines = text.replace(fencedWhole, "$1").split(lineEnd, MAX_LINES + 1);
  if (lines.length > MAX_LINES)
    throw new Failure(`It has more than the limit of ${MAX_LINES.toLocaleString("en")} lines. Shorten it.`);
  const speakers = speakersIn(lines);
  const turns = lines.map((line) => turnAt(line, speakers));
  const code = linesOfCode(lines.map((line, index) => turns[index]?.text ?? line));
  const first = turns.findIndex(Boolean);
  const margin = turns[first]?.indent ?? 0;
  const messages: ChatMessage[] = [];
  lines.forEach((line, index) => {
    const turn = code.has(index) ? undefined : turns[index];
    const last = messages.at(-1);
    if (turn && turn.indent <= margin && !(turn.role === "system" && last))
      messages.push({ role: turn.role, content: turn.text });
    else if (last) last.content += `\n${line}`;
  });
  return {
    title: lines.slice(0, first).find((line) => /\p{L}/u.test(line)),
    messages: messages.map(({ role, content }) => ({ role, content: content.trim() })),
  };
}
