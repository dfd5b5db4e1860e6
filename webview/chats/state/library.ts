import type { ChatFilter, ChatList, ChatRef } from "../../../server/protocol";
import { store, stored } from "../../host";
import { ask, keyOf, redraw } from "./link";

const PAGE = 50;

/** The list of chats. It holds only the rows around those in view. */
export class Library {
  filter = stored<ChatFilter>("filter", {});
  list: ChatList | undefined;
  /** The index of the first of `list.rows`. */
  offset = 0;
  current: ChatRef | undefined;
  readonly selected = new Map<string, ChatRef>();
  private wantedOffset = 0;
  private lastTicked = 0;
  private loading: AbortController | undefined;

  get busy(): boolean {
    return this.loading !== undefined;
  }

  async load(): Promise<void> {
    // A search reads the whole file, and may be slower than typing.
    this.loading?.abort();
    const { signal } = (this.loading = new AbortController());
    const { filter, current, wantedOffset: offset } = this;
    try {
      const list = await ask("chats/list", { filter, current, offset, limit: 3 * PAGE }, { signal });
      if (!signal.aborted) [this.list, this.offset] = [list, offset];
    } catch (error) {
      if (!signal.aborted) throw error;
    } finally {
      if (!signal.aborted) this.loading = undefined;
      redraw();
    }
  }

  async scrollTo(row: number): Promise<void> {
    const offset = Math.max(0, Math.floor(row / PAGE) - 1) * PAGE;
    if (offset === this.wantedOffset) return;
    this.wantedOffset = offset;
    await this.load();
  }

  narrow(change: ChatFilter): Promise<void> {
    this.filter = { ...this.filter, ...change };
    this.wantedOffset = 0;
    store("filter", this.filter);
    redraw();
    return this.load();
  }

  tick(ref: ChatRef, row = this.lastTicked): void {
    if (!this.selected.delete(keyOf(ref))) this.selected.set(keyOf(ref), ref);
    this.lastTicked = row;
    redraw();
  }

  /** From the row that was ticked last. */
  tickUpTo(row: number): Promise<void> {
    return this.tickRows({
      offset: Math.min(row, this.lastTicked),
      limit: Math.abs(row - this.lastTicked) + 1,
    });
  }

  /** Without a range, every chat that matches the filter. */
  async tickRows(range: { offset?: number; limit?: number } = {}): Promise<void> {
    const { rows } = await ask("chats/list", { filter: this.filter, ...range });
    for (const { ref } of rows) this.selected.set(keyOf(ref), ref);
    redraw();
  }

  untickAll(): void {
    this.selected.clear();
    redraw();
  }
}
