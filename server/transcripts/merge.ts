// Decides, for each chat that comes in, whether a file has it already. It keeps no text, and touches no file.
import type { Chat } from "./chat";
import type { Draft } from "./formats/format";
import { chainOf, familyOf, Ids, wantedId } from "./identity";

export interface Verdict {
  id: string;
  /** "grown" has every message of the chat that it replaces. */
  state: "new" | "grown" | "known";
}

export class Merger {
  /** The ids of the chats that end at each link of a family's chains. */
  private readonly ends = new Map<string, string[]>();
  /** The chat that bears its family's name, to tell when an older export of it comes. */
  private readonly heads = new Map<string, number[]>();
  /** How many of the chats in `ends` the present input has matched. They come first there. */
  private readonly matched = new Map<string, number>();
  private readonly seen = new Set<string>();

  constructor(readonly ids = new Ids()) {}

  /** A chat that the file has, under an id from `ids`. */
  know({ id, messages }: Chat): void {
    this.remember(id, chainOf(messages));
  }

  /** Two records of one input are two chats, even where one begins or repeats the other. */
  startInput(): void {
    this.matched.clear();
    this.seen.clear();
  }

  judge(chat: Draft): Verdict {
    const verdict = this.match(chat);
    this.seen.add(verdict.id);
    return verdict;
  }

  private match(chat: Draft): Verdict {
    const wanted = wantedId(chat);
    const family = familyOf(wanted);
    const chain = chainOf(chat.messages);
    const end = keyOf(family, chain.at(-1));
    const taken = this.matched.get(end) ?? 0;
    const twins = this.ends.get(end) ?? [];
    // An id says that it is the same chat again.
    const same = twins[taken] ?? (chat.id === family ? twins[0] : undefined);
    const head = this.heads.get(family);
    if (!same && !this.seen.has(family) && head?.[chain.length - 1] === chain.at(-1))
      return { id: family, state: "known" };
    this.matched.set(end, Math.min(taken + 1, twins.length + (same ? 0 : 1)));
    if (same) return { id: same, state: "known" };

    for (const link of chain.slice(0, -1).reverse()) {
      const key = keyOf(family, link);
      const [id] = this.ends.get(key)?.splice(this.matched.get(key) ?? 0, 1) ?? [];
      if (id === undefined) continue;
      this.remember(id, chain);
      return { id, state: "grown" };
    }
    const id = this.ids.take({ ...chat, id: wanted });
    this.remember(id, chain);
    return { id, state: "new" };
  }

  private remember(id: string, chain: number[]): void {
    const family = familyOf(id);
    const key = keyOf(family, chain.at(-1));
    if (!this.ends.get(key)?.push(id)) this.ends.set(key, [id]);
    if (id === family) this.heads.set(family, chain);
  }
}

const keyOf = (family: string, link = 0): string => `${link} ${family}`;
