// Holds the records of chats that are spread over several, until each is whole.
import type { JsonObject } from "../grading/last-object";
import type { ThreadFormat } from "./formats/format";
import { MAX_RECORD_BYTES } from "./records";

export interface Thread {
  format: ThreadFormat;
  /** The place of its first record. */
  where: string;
  /** Empty once it has passed the limit. */
  records: JsonObject[];
  bytes: number;
}

export class Threads {
  /** The one that was added to last comes last. */
  private readonly open = new Map<string, Thread>();
  private held = 0;

  /** Gives back the threads that must be read now: to stay within memory, those that have been quiet longest. */
  add(format: ThreadFormat, record: JsonObject, where: string, bytes: number): Thread[] {
    const name = format.thread(record);
    if (name === undefined) return [{ format, where, records: [record], bytes }];
    const key = `${format.name} ${name}`;
    const thread = this.open.get(key) ?? { format, where, records: [], bytes: 0 };
    this.open.delete(key);
    this.open.set(key, thread);
    this.held -= heldBy(thread);
    thread.bytes += bytes;
    this.held += heldBy(thread);
    if (heldBy(thread)) thread.records.push(record);
    else thread.records = [];

    const due = [];
    if (this.held <= MAX_RECORD_BYTES) return [];
    // In bulk, since each walk over a map passes its deleted keys again.
    for (const [oldKey, old] of this.open) {
      if (old === thread || this.held <= MAX_RECORD_BYTES / 2) break;
      this.open.delete(oldKey);
      this.held -= heldBy(old);
      due.push(old);
    }
    return due;
  }

  close(): Thread[] {
    const due = [...this.open.values()];
    this.open.clear();
    this.held = 0;
    return due;
  }
}

const heldBy = ({ bytes }: Thread): number => (bytes > MAX_RECORD_BYTES ? 0 : bytes);
