// Chats whose culprit is known, because a script wrote their replies.
import { assistant, opening, user } from "../../server/conversation/messages";
import type { Chat } from "../../server/protocol";
import { Random } from "../../server/random";
import { filledForm, otherValue, stated } from "../../server/tasks/families/forms";

const FIELDS = 3;

/**
 * The user tells one fact of a form a turn, and then asks for all of it. Each reply gives the facts so far.
 * Reply `culprit` gets its new fact wrong, and the later replies repeat that.
 */
export function scriptedChat(seed: number, index: number) {
  const random = new Random("scripted", seed, index);
  const culprit = (index % FIELDS) + 1;
  const { intent, entries, system, closing = "", expect } = filledForm(random, FIELDS);
  const spoiled = entries[culprit - 1];
  const wrong = otherValue(random, spoiled);

  const reply = (turn: number) => {
    const fields = entries.slice(0, turn).map((entry) => {
      const value = entry === spoiled && turn >= culprit ? wrong : entry.value;
      return `"${entry.field.key}": ${JSON.stringify(value)}`;
    });
    return `{${fields.join(", ")}}`;
  };
  const [first, ...later] = entries.map(stated);
  const turns = [`${intent} ${first}`, ...later, closing];
  const messages = turns.flatMap((text, place) => [user(text), assistant(reply(place + 1))]);
  const chat: Chat = { id: `scripted-${seed}-${index}`, expect, messages: [...opening(system), ...messages] };
  return { chat, culprit, wrong: String(wrong) };
}
