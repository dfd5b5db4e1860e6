// What makes a chat the same chat, when it comes again or has grown.
import { hash } from "node:crypto";
import type { ChatMessage } from "./chat";
import type { Draft } from "./formats/format";

/** What was said, without what a source may add later, such as reasoning or a grade. */
const essence = ({ role, content, tool_calls }: ChatMessage): string =>
  `${role} ${content.length} ${content}${tool_calls ? JSON.stringify(tool_calls.map((call) => call.function)) : ""}`;

export const digestOf = (message: ChatMessage): string => hash("sha256", essence(message)).slice(0, 16);

/** For each message, a number that stands for the chat up to there. */
export function chainOf(messages: ChatMessage[]): number[] {
  let link = "";
  return messages.map((message) => {
    link = hash("sha256", link + essence(message));
    return parseInt(link.slice(0, 12), 16);
  });
}

const hex = (chain: number[]): string => (chain.at(-1) ?? 0).toString(16).padStart(12, "0");

/** Its source's id, or else one from its opening, which stays as the chat grows. */
export function wantedId({ id, messages }: Draft): string {
  if (id !== undefined) return id;
  const asked = messages.findIndex(({ role }) => role === "user");
  const answered = messages.findIndex(({ role }, index) => index > asked && role === "assistant");
  return hex(chainOf(answered < 0 ? messages : messages.slice(0, answered + 1)));
}

/** The id that a chat wanted, where another had it. */
export const familyOf = (id: string): string => id.replace(/(~[\da-f]{6}(-\d+)?)+$/, "");

export class Ids {
  /** The last number that was given to each suffix, so that many equal chats need no search. */
  private readonly repeats = new Map<string, number>();

  constructor(private readonly taken: { has(id: string): boolean }) {}

  /** A chat whose id is taken gets a suffix from its text, so that its id does not depend on its place. */
  free(chat: Draft): string {
    const wanted = wantedId(chat);
    if (!this.taken.has(wanted)) return wanted;
    const variant = `${wanted}~${hex(chainOf(chat.messages)).slice(0, 6)}`;
    let id = variant;
    while (this.taken.has(id)) {
      const number = (this.repeats.get(variant) ?? 1) + 1;
      this.repeats.set(variant, number);
      id = `${variant}-${number}`;
    }
    return id;
  }
}
