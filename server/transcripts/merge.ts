// Decides, for each chat that comes in, whether a file has it already. It keeps no text, and touches no file.
import type { Chat } from "./chat";
import { Column, Ranges, Rows } from "./columns";
import type { Draft } from "./formats/format";
import { chainOf, familyOf, Ids, wantedId } from "./identity";

interface Known {
  id: string;
  /** From 1, in the order in which the chats became known. */
  row: number;
}

/** Chats with the same messages. Those that the present input has held come first, up to `next`. */
interface Twins {
  chats: Known[];
  input: number;
  next: number;
}

export interface Verdict extends Known {
  /** "grown" has every message of the chat that it replaces. */
  state: "new" | "grown" | "known";
}

export class Merger {
  /** How many different chats the inputs have held. */
  count = 0;
  private input = 0;
  private readonly rows = new Rows();
  private readonly ids = new Ids(this.rows);
  /** The last input that held each chat, from 1. */
  private readonly inputs = new Column();
  /** Where each chat's chain lies among the links. */
  private readonly chains = new Ranges();
  private readonly links = new Column();
  private linkCount = 0;
  /** The chats whose id has a suffix, by their family and the last link of their chain. */
  private readonly variants = new Map<string, Twins>();

  /** A chat that the file has. Gives its row. */
  know({ id, messages }: Chat): number {
    return this.remember({ id, row: this.rows.add(id) }, chainOf(messages)).row;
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
    const row = this.rows.find(family);
    // An id says that it is the same chat again, even in one input.
    const mayRepeat = chat.id === family;
    const head = row && (mayRepeat || this.inputs.get(row) !== this.input) ? { id: family, row } : undefined;
    const headChain = head ? this.chainAt(head.row) : [];

    const twins = this.twins(family, end);
    const twin =
      headChain.at(-1) === end
        ? head
        : (twins?.chats[twins.next] ?? (mayRepeat ? twins?.chats[0] : undefined));
    if (twin) {
      if (twins?.chats[twins.next] === twin) twins.next++;
      return { ...this.claim(twin), state: "known" };
    }
    // An older export leaves the chat free for a record that has all of it.
    if (head && headChain[chain.length - 1] === end) return { ...this.claim(head, -1), state: "known" };

    for (const link of chain.slice(0, -1).reverse()) {
      const shorter = this.twins(family, link);
      const grown = headChain.at(-1) === link ? head : shorter?.chats.splice(shorter.next, 1)[0];
      if (grown) return { ...this.remember(this.claim(grown), chain), state: "grown" };
    }
    const id = this.ids.free({ ...chat, id: wanted });
    return { ...this.remember(this.claim({ id, row: this.rows.add(id) }), chain), state: "new" };
  }

  private chainAt(row: number): number[] {
    const { start = 0, end = 0 } = this.chains.get(row) ?? {};
    return Array.from({ length: end - start }, (_, index) => this.links.get(start + index));
  }

  private claim(known: Known, input = this.input): Known {
    if (this.inputs.get(known.row) === 0) this.count++;
    this.inputs.set(known.row, input);
    return known;
  }

  private twins(family: string, link: number | undefined): Twins | undefined {
    const twins = this.variants.get(keyOf(family, link));
    if (twins && twins.input !== this.input) [twins.input, twins.next] = [this.input, 0];
    return twins;
  }

  private remember(known: Known, chain: number[]): Known {
    const start = this.linkCount;
    for (const link of chain) this.links.set(this.linkCount++, link);
    this.chains.set(known.row, { start, end: this.linkCount });
    const family = familyOf(known.id);
    if (known.id === family) return known;
    const twins = this.twins(family, chain.at(-1)) ?? { chats: [], input: this.input, next: 0 };
    twins.next = twins.chats.push(known);
    this.variants.set(keyOf(family, chain.at(-1)), twins);
    return known;
  }
}

const keyOf = (family: string, link = 0): string => `${link} ${family}`;
