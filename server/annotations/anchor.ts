// Ties an annotation to its text, and finds that text again. Where it is gone or ambiguous, nothing is guessed.
import { Failure } from "../failure";
import type { Annotation, Target } from "../protocol";
import type { ChatMessage } from "../transcripts/chat";
import { digestOf } from "../transcripts/identity";
import type { Anchor, Revision } from "./annotation";

const CONTEXT_LENGTH = 20;

export class Anchors {
  private readonly digests: string[];

  constructor(private readonly messages: ChatMessage[]) {
    this.digests = messages.map(digestOf);
  }

  at({ message, span }: Target): Anchor | undefined {
    if (message === undefined && !span) return undefined;
    const [content, digest] = [this.messages[message ?? -1]?.content, this.digests[message ?? -1]];
    if (message === undefined || content === undefined || digest === undefined)
      throw new Failure("The chat has no such message. Open it again.");
    if (!span) return { message, digest };
    const { start, end } = span;
    if (!(start >= 0 && start < end && end <= content.length))
      throw new Failure("That span is not in the message. Select it again.");
    const before = content.slice(Math.max(0, start - CONTEXT_LENGTH), start);
    const after = content.slice(end, end + CONTEXT_LENGTH);
    return { message, digest, span: { start, quote: content.slice(start, end), before, after } };
  }

  find(anchor: Anchor | undefined): Target | undefined {
    if (!anchor) return {};
    const { digest, span } = anchor;
    const isUnique = this.digests.indexOf(digest) === this.digests.lastIndexOf(digest);
    const message =
      this.digests[anchor.message] === digest ? anchor.message : isUnique ? this.digests.indexOf(digest) : -1;
    if (!span) return message < 0 ? undefined : { message };
    const spanAt = (index: number, start: number) => ({
      message: index,
      span: { start, end: start + span.quote.length },
    });
    if (this.messages[message]?.content.startsWith(span.quote, span.start))
      return spanAt(message, span.start);

    const passage = span.before + span.quote + span.after;
    const places = this.messages.flatMap(({ content }, index) =>
      [...new Set([content.indexOf(passage), content.lastIndexOf(passage)])]
        .filter((start) => start >= 0)
        .map((start) => spanAt(index, start + span.before.length)),
    );
    return places.length === 1 ? places[0] : undefined;
  }

  /** In the order of reading. */
  place(revisions: Revision[]): Annotation[] {
    return revisions
      .map(({ id, anchor, label, note, score, state, reason, time }) => {
        const target = this.find(anchor);
        const [suggested, quote] = [state === "suggested", anchor?.span?.quote];
        return { id, ...target, label, note, score, suggested, reason, quote, detached: !target, time };
      })
      .sort(
        (a, b) =>
          (a.message ?? -1) - (b.message ?? -1) ||
          (a.span?.start ?? -1) - (b.span?.start ?? -1) ||
          (a.label ?? "").localeCompare(b.label ?? "") ||
          a.id.localeCompare(b.id),
      );
  }
}
