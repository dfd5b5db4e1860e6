// The chats file that an import goes into. New lines wait in a spool, and the file is replaced in one step.
import { existsSync } from "node:fs";
import { chmod, type FileHandle, open, rm, stat } from "node:fs/promises";
import { resolve } from "node:path";
import { buffer, text } from "node:stream/consumers";
import { Failure } from "../failure";
import { asLines, replaceFile } from "../jsonl";
import { chunksOf, currentStamp, endsLine } from "./bytes";
import { storedIn } from "./chat-file";
import { type Range, Ranges } from "./columns";
import type { Draft } from "./formats/format";
import { Merger } from "./merge";
import { MAX_RECORD_BYTES, parseRecord } from "./records";

const FLUSH_BYTES = 2 ** 20;
const HEAD_BYTES = 2 ** 16;
const OWNER_ONLY = 0o600;

export class Destination {
  private readonly merger = new Merger();
  /** By the merger's rows: first those of the file, and then those that are added. */
  private readonly stored = new Ranges();
  private readonly spooled = new Ranges();
  private kept = 0;
  private added = 0;
  private updated = 0;
  private waiting: Buffer[] = [];
  private flushed = 0;
  private size = 0;

  private constructor(
    private readonly path: string,
    private readonly stamp: string,
    private readonly spool: FileHandle,
  ) {}

  /** The caller holds the file's lock. */
  static async use<T>(path: string, work: (destination: Destination) => Promise<T>): Promise<T> {
    const clear = () =>
      Promise.all([spoolOf(path), `${path}.partial`].map((name) => rm(name, { force: true })));
    // What lies there could be a link to another file.
    await clear();
    const spool = await open(spoolOf(path), "wx", OWNER_ONLY);
    try {
      const destination = new Destination(path, currentStamp(path), spool);
      if (existsSync(path)) await destination.readStored();
      return await work(destination);
    } finally {
      await spool.close();
      await clear();
    }
  }

  get chats(): number {
    return this.merger.count;
  }

  get counts(): { chats: number; added: number; updated: number } {
    return { chats: this.chats, added: this.added, updated: this.updated };
  }

  /** The file and its spool may lie in a folder that is being imported. */
  owns(path: string): boolean {
    return [this.path, spoolOf(this.path)].includes(resolve(path));
  }

  startInput(): void {
    this.merger.startInput();
  }

  /** Gives the chat's id, or nothing if its line would be too large to read back. */
  async add(draft: Draft): Promise<string | undefined> {
    const rest = Buffer.from(asLines([{ ...draft, id: undefined }]).slice(1));
    if (rest.length + 6 * (draft.id?.length ?? 0) + 100 > MAX_RECORD_BYTES) return undefined;
    const { id, row, state } = this.merger.judge(draft);
    if (state === "known") return id;
    const opening = Buffer.from(`{"id":${JSON.stringify(id)},`);
    const start = this.size;
    this.size += opening.length + rest.length;
    if (state === "new") this.added++;
    else if (!this.spooled.get(row)) this.updated++;
    this.spooled.set(row, { start, end: this.size });
    this.waiting.push(opening, rest);
    if (this.size - this.flushed > FLUSH_BYTES) await this.flush();
    return id;
  }

  async save(signal?: AbortSignal): Promise<void> {
    if (this.size === 0) return;
    await this.flush();
    const mode = this.stamp ? (await stat(this.path)).mode : undefined;
    await replaceFile(this.path, this.merged(signal));
    if (mode) await chmod(this.path, mode);
  }

  private async readStored(): Promise<void> {
    let isList = false;
    for await (const stored of storedIn(this.path)) {
      if (!("chat" in stored)) continue;
      isList ||= stored.place.item > 0;
      this.kept = this.merger.know(stored.chat);
      this.stored.set(this.kept, stored.place);
    }
    const head = await text(chunksOf(this.path, 0, HEAD_BYTES));
    // Added lines would spoil a list, or a pretty-printed record, for whatever reads it.
    if (isList || (this.kept > 0 ? /^\s*\{\s*\n/ : /\S/).test(head))
      throw new Failure(`${this.path} exists, and does not have one chat a line. Import into another file.`);
  }

  private async flush(): Promise<void> {
    await this.spool.writeFile(Buffer.concat(this.waiting));
    [this.waiting, this.flushed] = [[], this.size];
  }

  private async *merged(signal?: AbortSignal): AsyncGenerator<Uint8Array> {
    for (const part of [this.oldLines(), this.newLines()]) {
      for await (const chunk of part) {
        signal?.throwIfAborted();
        yield chunk;
      }
    }
    if (currentStamp(this.path) !== this.stamp)
      throw new Failure(`${this.path} was changed during the import, and is left as it is. Import again.`);
  }

  /** Byte for byte, broken lines included, except where a chat has grown. */
  private async *oldLines(): AsyncGenerator<Uint8Array> {
    if (!this.stamp) return;
    let position = 0;
    for (let row = 1; row <= this.kept; row++) {
      const [old, grown] = [this.stored.get(row), this.spooled.get(row)];
      if (!old || !grown) continue;
      if (old.start > position) yield* chunksOf(this.path, position, old.start);
      const [before, now] = await Promise.all([
        recordAt(this.path, old),
        recordAt(spoolOf(this.path), grown),
      ]);
      // The user's own keys stay, and a score that was for the shorter chat goes.
      yield Buffer.from(JSON.stringify({ ...before, score: undefined, ...now }));
      position = old.end;
    }
    let isClosed = position === 0;
    for await (const chunk of chunksOf(this.path, position)) {
      isClosed = endsLine(chunk);
      yield chunk;
    }
    if (!isClosed) yield Buffer.from("\n");
  }

  private async *newLines(): AsyncGenerator<Uint8Array> {
    const runs: Range[] = [];
    for (let row = this.kept + 1; row <= this.kept + this.added; row++) {
      const range = this.spooled.get(row);
      if (!range) continue;
      const last = runs.at(-1);
      if (last?.end === range.start) last.end = range.end;
      else runs.push(range);
    }
    for (const { start, end } of runs) yield* chunksOf(spoolOf(this.path), start, end);
  }
}

const spoolOf = (path: string): string => `${path}.incoming`;

async function recordAt(path: string, { start, end }: Range) {
  const record = parseRecord(await buffer(chunksOf(path, start, end)));
  return "value" in record ? record.value : {};
}
