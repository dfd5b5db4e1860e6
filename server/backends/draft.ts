import type { GenerateRequest, Reply } from "./backend";
import { overflow, type Place } from "./faults";

/** A reply that is still streaming in. */
export class Draft {
  text = "";
  reasoning = "";
  /** Pieces received, which is about the number of tokens. */
  pieces = 0;
  readonly calls: { name: string; arguments: unknown }[] = [];

  constructor(
    private readonly request: GenerateRequest,
    private readonly place: Place,
    private readonly advance: (text: string) => void,
  ) {}

  add(text: string, reasoning: string): void {
    this.text += text;
    this.reasoning += reasoning;
    this.pieces++;
    this.advance(text);
  }

  /** Counts that the server left out are estimated, so that a token budget still holds. */
  finish(end: "stop" | "length" | "loop", counts: { prompt?: number; reply?: number }): Reply {
    const { messages, sampling } = this.request;
    // Servers report a full context and the reply's own limit alike.
    if (end === "length" && counts.reply !== undefined && counts.reply < sampling.maxTokens) {
      throw overflow(this.place, `it filled up ${counts.reply} tokens into the reply`);
    }
    const calls = this.calls.map((call) => JSON.stringify(call)).join("\n");
    const tail = this.text && calls ? `\n${calls}` : calls;
    this.advance(tail);
    const characters = messages.reduce((sum, { content }) => sum + content.length, 0);
    return {
      text: this.text + tail,
      ...(this.reasoning && { reasoning: this.reasoning }),
      cut: end !== "stop",
      promptTokens: counts.prompt ?? Math.ceil(characters / 4),
      replyTokens: counts.reply ?? this.pieces,
    };
  }
}
