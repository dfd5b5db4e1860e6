// The one conversation loop. It does not know what a task, a view or a grade is.
import type { Reply } from "../backends/backend";
import { splitReasoning } from "../grading/reasoning";
import { assistant, type Message, opening, user } from "./messages";

export interface Exchange<R extends Reply> {
  user: string;
  /** What the model saw when it wrote the reply. */
  context: Message[];
  reply: R;
}

/**
 * Yields each exchange as it ends, so that a failure keeps those before it. `start` is a system prompt, or
 * the chat so far. Turns count from 0, and each is asked for only after the exchange before it.
 */
export async function* converse<R extends Reply>(
  start: string | undefined | Message[],
  turns: Iterable<string> | AsyncIterable<string>,
  respond: (context: Message[], turn: number) => Promise<R>,
): AsyncGenerator<Exchange<R>> {
  let history = Array.isArray(start) ? start : opening(start);
  let turn = 0;
  for await (const text of turns) {
    const context = [...history, user(text)];
    const written = await respond(context, turn++);
    const spoken = splitReasoning(written.text);
    const reply = { ...written, text: spoken.text, reasoning: written.reasoning ?? spoken.reasoning };
    history = [...context, assistant(reply.text)];
    yield { user: text, context, reply };
  }
}
