import type { Message } from "../conversation/messages";
import { fingerprint } from "../random";
import type { GenerateRequest } from "./backend";

/** Far more than the conversations that are ever open at once. */
const REMEMBERED = 4096;
/** A prompt this short fits any server, so a low count for it is a placeholder rather than a cut. */
const ALWAYS_FITS = 256;

/** Templates drop the reasoning of earlier replies, so it does not count. */
const wordsOf = ({ content }: Message): number =>
  content
    .split("</think>")
    .at(-1)
    ?.match(/[\p{L}\p{N}]\S*/gu)?.length ?? 0;

/**
 * Notices a server that silently drops part of a prompt, without knowing its tokenizer: a word takes at least
 * one token, and a conversation grows by at least the words that were added since its last turn.
 */
export class PromptWatch {
  private readonly counts = new Map<string, number>();

  /** Whether the server read all of the request, going by the number of tokens that it reported. */
  isWhole({ messages, tools, schema }: GenerateRequest, promptTokens: number): boolean {
    const keyOf = (part: Message[]) => fingerprint([part, tools, schema]);
    const lastReply = Math.max(
      0,
      messages.findLastIndex(({ role }) => role === "assistant"),
    );
    const earlier = this.counts.get(keyOf(messages.slice(0, lastReply)));
    const unmeasured = earlier === undefined ? messages : messages.slice(lastReply);
    const least = unmeasured.reduce((sum, message) => sum + wordsOf(message), earlier ?? 0);
    if (least > ALWAYS_FITS && promptTokens < least) return false;

    const key = keyOf(messages);
    this.counts.delete(key);
    this.counts.set(key, promptTokens);
    const [oldest] = this.counts.keys();
    if (oldest && this.counts.size > REMEMBERED) this.counts.delete(oldest);
    return true;
  }
}
