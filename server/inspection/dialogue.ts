// A chat as turns of plain text, and the contexts that are made by deleting some of its replies.
import { assistant, clean, joinTurns, type Message, opening, user } from "../conversation/messages";
import { Failure } from "../failure";
import type { Chat, ChatMessage, ToolCall } from "../transcripts/chat";

export interface Input {
  text: string;
  /** The rest are tool calls, their results, and system messages in the middle of a chat. */
  fromUser: boolean;
}

export interface Said {
  /** From 1. */
  turn: number;
  /** Its index in the chat's messages. */
  message: number;
  text: string;
}

export interface Turn {
  /** What came since the reply before. */
  inputs: Input[];
  /** Only a chat's last turn can lack one. */
  reply?: Said;
}

export interface Dialogue {
  system: string | undefined;
  turns: Turn[];
}

/** A context in the two parts that the conversation loop takes. */
export interface Opening {
  history: Message[];
  prompt: string;
}

/** As backends write a call into a reply. */
function callText({ function: { name, arguments: written } }: ToolCall): string {
  return `{"name":${JSON.stringify(name)},"arguments":${written.trim() || "{}"}}`;
}

/**
 * Tool calls and results become text on the user's side. They then outlive the reply that they came with, and
 * reach every model: many chat templates refuse a tool message, or drop it without a word.
 */
function inputsOf({ role, content, name, tool_calls: calls = [] }: ChatMessage): Input[] {
  const aside = (text: string) => ({ text, fromUser: false });
  if (role === "assistant") return calls.map((call) => aside(`[Tool call] ${callText(call)}`));
  if (role === "tool") return [aside(`[Tool result${name ? ` of ${name}` : ""}] ${content}`)];
  if (!content.trim()) return [];
  return [role === "user" ? { text: content, fromUser: true } : aside(`[System] ${content}`)];
}

export function dialogueOf({ messages }: Pick<Chat, "messages">): Dialogue {
  const prompts: string[] = [];
  const turns: Turn[] = [];
  let inputs: Input[] = [];
  for (const [index, message] of messages.entries()) {
    const { role, content, tool_calls: calls = [] } = message;
    if (role === "system" && index === prompts.length) {
      prompts.push(content);
      continue;
    }
    const closingCalls = index === messages.length - 1 ? calls.map(callText) : [];
    const text = [content, ...closingCalls].filter(Boolean).join("\n");
    if (role === "assistant" && text.trim()) {
      turns.push({ inputs, reply: { turn: turns.length + 1, message: index, text } });
      inputs = [];
    }
    if (closingCalls.length === 0) inputs.push(...inputsOf(message));
  }
  if (inputs.length > 0) turns.push({ inputs });
  return { system: joinTurns(prompts) || undefined, turns };
}

export const repliesOf = ({ turns }: Dialogue): Said[] => turns.flatMap(({ reply }) => reply ?? []);

export const textsOf = (turns: Turn[]): string[] =>
  turns.flatMap(({ inputs }) => inputs.map(({ text }) => text));

export const userTextOf = ({ inputs }: Turn): string =>
  joinTurns(inputs.filter(({ fromUser }) => fromUser).map(({ text }) => text));

export function replyAt(dialogue: Dialogue, turn: number): Said {
  const reply = dialogue.turns[turn - 1]?.reply;
  if (reply) return reply;
  throw new Failure(`This chat has no reply ${turn}. Its replies are 1 to ${repliesOf(dialogue).length}.`);
}

/** The last turn up to `turn` that has something to answer, or 0. Replies in a row answer the same one. */
export const answeredBy = ({ turns }: Dialogue, turn: number): number =>
  turns.slice(0, turn).findLastIndex(({ inputs }) => inputs.length > 0) + 1;

/** What the model sees when it writes reply `turn`, with only the first `kept` replies before it. */
export function openingOf(dialogue: Dialogue, turn: number, kept: number): Opening {
  const turns = dialogue.turns.slice(0, answeredBy(dialogue, turn));
  if (turns.length === 0)
    throw new Failure(`Reply ${turn} comes before any user turn, so it answers nothing. Choose a later one.`);

  const history = opening(dialogue.system);
  let unanswered: Message[] = [];
  for (const [index, current] of turns.entries()) {
    unanswered.push(...textsOf([current]).map(user));
    if (!current.reply || index >= Math.min(kept, turns.length - 1)) continue;
    if (unanswered.length > 0) history.push(...clean(unanswered));
    unanswered = [];
    // Some templates insist that the roles alternate.
    const before = history.at(-1)?.role === "assistant" ? history.splice(-1) : [];
    history.push(assistant(joinTurns([...before.map(({ content }) => content), current.reply.text])));
  }
  return { history, prompt: clean(unanswered)[0]?.content ?? "" };
}

export function contextOf(dialogue: Dialogue, turn: number, kept: number): Message[] {
  const { history, prompt } = openingOf(dialogue, turn, kept);
  return [...history, user(prompt)];
}
