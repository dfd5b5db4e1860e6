// The files that runs and jobs keep: written whole and atomically, or appended to and followed.
import { appendFileSync, createReadStream, existsSync, statSync, truncateSync } from "node:fs";
import { readFile, rm, stat, writeFile } from "node:fs/promises";
import { z } from "zod";
import { assertStored } from "./confine";
import { cannotWrite, Failure, messageOf } from "./failure";
import { assertNoLink } from "./links";
import { assertKnownFormat } from "./versions";
import { renamePatiently } from "./whole-folder";

const NEWLINE = 10;
/** For a manifest, and for one line. */
const MOST_MEGABYTES = 64;
const LINE_REMEDY = "Repair or delete that line.";

export const asLines = (records: unknown[]): string =>
  records.map((record) => `${JSON.stringify(record)}\n`).join("");

const sizeOf = (path: string): number => statSync(path, { throwIfNoEntry: false })?.size ?? 0;

/**
 * Synchronous, so that lines never interleave and nothing finished is only in memory.
 * With `flush`, the text also outlasts a power cut.
 */
export function appendText(path: string, text: string, { flush = false } = {}): void {
  assertNoLink(path);
  const size = sizeOf(path);
  try {
    appendFileSync(path, text, { flush });
  } catch (error) {
    // A full disk takes part of a line, which would spoil the next line that fits.
    if (sizeOf(path) > size) truncateSync(path, size);
    throw cannotWrite(path, error);
  }
}

export const appendLines = (path: string, records: unknown[]): void => appendText(path, asLines(records));

export async function replaceFile(path: string, content: string | AsyncIterable<Uint8Array>): Promise<void> {
  const partial = `${path}.partial`;
  try {
    // One that is left over may be a link, which a write would follow.
    await rm(partial, { force: true });
    await writeFile(partial, content, { flag: "wx", flush: true });
    await renamePatiently(partial, path);
  } catch (error) {
    await rm(partial, { force: true }).catch(() => undefined);
    throw cannotWrite(path, error);
  }
}

function parse<T>(schema: z.ZodType<T>, text: string, place: string, remedy: string): T {
  try {
    return schema.parse(JSON.parse(text));
  } catch (error) {
    const cause =
      error instanceof z.ZodError ? z.prettifyError(error).replace(/\s+/g, " ") : messageOf(error);
    throw new Failure(`${place} is damaged (${cause}). ${remedy}`);
  }
}

/** Reads a JSON file that has a `format` number. */
export async function readVersioned<T>(path: string, schema: z.ZodType<T>, current: number): Promise<T> {
  await assertStored(path, MOST_MEGABYTES);
  const text = new TextDecoder().decode(await readFile(path));
  const remedy = "Restore it, or start again in a new folder.";
  assertKnownFormat(path, parse(z.object({ format: z.number() }), text, path, remedy), current);
  return parse(schema, text, path, remedy);
}

export interface Line<T> {
  record: T;
  /** The line's bytes in the file, with its line break. */
  start: number;
  end: number;
}

/** Follows a file that grows by whole lines. A line without its line break is still being written. */
export class Follower<T> {
  /** The bytes that have been read. */
  position = 0;
  private lines = 0;
  private identity = "";
  private idle: Promise<unknown> = Promise.resolve();

  constructor(
    readonly path: string,
    private readonly schema: z.ZodType<T>,
  ) {}

  /** Passes on the lines added since the last call. If the file was replaced, it says so and starts over. */
  catchUp(onLine: (line: Line<T>) => void, onReplaced?: () => void): Promise<void> {
    const reading = this.idle.then(() => this.read(onLine, onReplaced));
    this.idle = reading.catch(() => undefined);
    return reading;
  }

  private async read(onLine: (line: Line<T>) => void, onReplaced?: () => void): Promise<void> {
    if (!existsSync(this.path)) return;
    await assertStored(this.path);
    const { ino, birthtimeMs, size } = await stat(this.path);
    const identity = `${ino} ${birthtimeMs}`;
    if (identity !== this.identity || size < this.position) {
      [this.identity, this.position, this.lines] = [identity, 0, 0];
      onReplaced?.();
    }
    let pending: Buffer[] = [];
    let length = 0;
    const chunks = createReadStream(this.path, { start: this.position, highWaterMark: 2 ** 20 });
    for await (let rest of chunks as AsyncIterable<Buffer>) {
      while (rest.length > 0) {
        const piece = rest.subarray(0, rest.indexOf(NEWLINE) + 1 || rest.length);
        rest = rest.subarray(piece.length);
        pending.push(piece);
        length += piece.length;
        if (length > MOST_MEGABYTES * 1e6)
          throw new Failure(`${this.place} is longer than the limit of ${MOST_MEGABYTES} MB. ${LINE_REMEDY}`);
        if (piece.at(-1) !== NEWLINE) break;
        this.take(pending.length === 1 ? piece : Buffer.concat(pending), onLine);
        [pending, length] = [[], 0];
      }
    }
  }

  private get place(): string {
    return `Line ${this.lines + 1} of ${this.path}`;
  }

  private take(bytes: Buffer, onLine: (line: Line<T>) => void): void {
    const text = bytes.toString().trim();
    const record = text ? parse(this.schema, text, this.place, LINE_REMEDY) : undefined;
    this.lines++;
    this.position += bytes.length;
    if (record !== undefined) onLine({ record, start: this.position - bytes.length, end: this.position });
  }
}

export async function readLines<T>(path: string, schema: z.ZodType<T>): Promise<T[]> {
  if (!existsSync(path)) throw new Failure(`${path} is missing. Restore it, or start again in a new folder.`);
  const records: T[] = [];
  await new Follower(path, schema).catchUp(({ record }) => records.push(record));
  return records;
}
