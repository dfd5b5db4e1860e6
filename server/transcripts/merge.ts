// Decides, for each chat that comes in, whether a file has it already. It keeps no text, and touches no file.
import type { Chat } from "./chat";
import type { Draft } from "./formats/format";
import { chainOf, familyOf, Ids, wantedId } from "./identity";

interface Known {
  id: string;
  chain: number[];
  /** The last input that held it, from 1. */
  input: number;
}

/** Chats with the same messages. Those that the present input has held come first, up to `next`. */
interface Twins {
  chats: Known[];
  input: number;
  next: number;
}

export interface Verdict {
  id: string;
  /** "grown" has every message of the chat that it replaces. */
  state: "new" | "grown" | "known";
}

export class Merger {
  /** How many different chats the inputs have held. */
  count = 0;
  private input = 0;
  private readonly chats = new Map<string, Known>();
  private readonly ids = new Ids(this.chats);
  /** The chats whose id has a suffix, by their family and the last link of their chain. */
  private readonly variants = new Map<string, Twins>();

  /** A chat that the file has. */
  know({ id, messages }: Chat): void {
    this.remember({ id, chain: chainOf(messages), input: 0 });
  }

  /** Without ids, two records of one input are two chats, even where one begins or repeats the other. */
  startInput(): void {
    this.input++;
  }

  judge(chat: Draft): Verdict {
    const wanted = wantedId(chat);
    const family = familyOf(wanted);
    const chain = chainOf(chat.messages);
    const end = chain.at(-1);
    const head = this.chats.get(family);
    // An id says that it is the same chat again, even in one input.
    const mayRepeat = chat.id === family;
    const isHeadFree = head !== undefined && (mayRepeat || head.input !== this.input);

    const isHead = isHeadFree && head.chain.at(-1) === end;
    const twins = this.twins(family, end);
    const twin = isHead ? head : (twins?.chats[twins.next] ?? (mayRepeat ? twins?.chats[0] : undefined));
    if (twin) {
      if (twins?.chats[twins.next] === twin) twins.next++;
      return { id: this.claim(twin).id, state: "known" };
    }
    // An older export leaves the chat free for a record that has all of it.
    if (isHeadFree && head.chain[chain.length - 1] === end)
      return { id: this.claim(head, -1).id, state: "known" };

    for (const link of chain.slice(0, -1).reverse()) {
      const shorter = this.twins(family, link);
      const grown =
        isHeadFree && head.chain.at(-1) === link ? head : shorter?.chats.splice(shorter.next, 1)[0];
      if (grown) return { id: this.remember(this.claim(Object.assign(grown, { chain }))), state: "grown" };
    }
    const id = this.ids.free({ ...chat, id: wanted });
    return { id: this.remember(this.claim({ id, chain, input: 0 })), state: "new" };
  }

  private claim(known: Known, input = this.input): Known {
    if (known.input === 0) this.count++;
    known.input = input;
    return known;
  }

  private twins(family: string, link: number | undefined): Twins | undefined {
    const twins = this.variants.get(keyOf(family, link));
    if (twins && twins.input !== this.input) [twins.input, twins.next] = [this.input, 0];
    return twins;
  }

  private remember(known: Known): string {
    const { id, chain } = known;
    const family = familyOf(id);
    this.chats.set(id, known);
    if (id === family) return id;
    const twins = this.twins(family, chain.at(-1)) ?? { chats: [], input: this.input, next: 0 };
    twins.next = twins.chats.push(known);
    this.variants.set(keyOf(family, chain.at(-1)), twins);
    return id;
  }
}

const keyOf = (family: string, link = 0): string => `${link} ${family}`;
