// What makes a chat the same chat, when it comes again or has grown.
import { createHash } from "node:crypto";
import { fingerprint } from "../random";
import type { ChatMessage } from "./chat";
import type { Draft } from "./formats/format";

/** What was said, without what a source may add later, such as reasoning or a grade. */
const essence = ({ role, content, tool_calls }: ChatMessage): string =>
  `${role} ${content.length} ${content}${tool_calls ? JSON.stringify(tool_calls.map((call) => call.function)) : ""}`;

export const digestOf = (message: ChatMessage): string => fingerprint(essence(message)).slice(0, 16);

/** For each message, a number that stands for the chat up to there. */
export function chainOf(messages: ChatMessage[]): number[] {
  const hash = createHash("sha256");
  return messages.map((message) => hash.update(essence(message)).copy().digest().readUIntBE(0, 6));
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
  /** How often each was asked for. */
  private readonly asked = new Map<string, number>();

  /** A chat whose id is taken gets a suffix from its text, so that its id does not depend on its place. */
  take(chat: Draft): string {
    const wanted = wantedId(chat);
    if (this.ask(wanted) === 1) return wanted;
    const variant = `${wanted}~${hex(chainOf(chat.messages)).slice(0, 6)}`;
    for (;;) {
      const times = this.ask(variant);
      if (times === 1) return variant;
      if (this.ask(`${variant}-${times}`) === 1) return `${variant}-${times}`;
    }
  }

  private ask(id: string): number {
    const times = (this.asked.get(id) ?? 0) + 1;
    this.asked.set(id, times);
    return times;
  }
}
