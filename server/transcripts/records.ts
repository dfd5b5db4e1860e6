// Cuts a stream of bytes into JSON objects, whether they are lines, pretty-printed or in lists, and finds its
// feet again after a broken one. It holds one object at a time, and does not know what a chat is.
import { Failure, messageOf } from "../failure";
import type { JsonObject } from "../grading/last-object";

export const MAX_RECORD_BYTES = 64e6;
export const MAX_DEPTH = 64;
/** Parsed, a small value takes twenty times its bytes. */
const MAX_VALUES = 2_000_000;
/** Each is remembered, to be listed. */
const MAX_UNREADABLE = 100_000;
export const TOO_LARGE = `It is larger than the limit of ${MAX_RECORD_BYTES / 1e6} MB. Shorten it.`;
export const NOT_UTF8 = "It is not UTF-8 text. Save it as UTF-8.";
const TOO_DEEP = `It nests deeper than the limit of ${MAX_DEPTH} levels. Flatten it.`;
const tooMany = () => `It has more than the limit of ${MAX_VALUES.toLocaleString("en")} values. Shorten it.`;
const CUT_SHORT =
  "It is cut short, or lacks a quote or a bracket, so the rest of its line is unreadable. Repair it, or export it again.";
export const NOT_AN_OBJECT = "It is not a JSON object. Repair or remove it.";

export interface Place {
  line: number;
  /** Changes wherever a list opens or closes. */
  list: number;
  /** Its rank in its list, from 1; 0 outside a list. */
  item: number;
  /** Its bytes in the stream. */
  start: number;
  end: number;
}

export type Piece = Place & ({ value: JsonObject } | { fault: string });

export const describePlace = (name: string, { line, item }: Place): string =>
  `${name}, line ${line}${item ? `, item ${item}` : ""}`;

/** The function that it gives is called for each record of a file that cannot be used. */
export function missCounter(): () => void {
  let misses = 0;
  return () => {
    if (++misses <= MAX_UNREADABLE) return;
    throw new Failure(
      `It has more than the limit of ${MAX_UNREADABLE.toLocaleString("en")} unreadable records. Check that it is the right file.`,
    );
  };
}

export const isShallow = (value: unknown, levels: number): boolean =>
  typeof value !== "object" ||
  value === null ||
  (levels > 0 && Object.values(value).every((child) => isShallow(child, levels - 1)));

export const utf8 = new TextDecoder("utf-8", { fatal: true });
const stringOrNonFinite = /("[^"\\]*(?:\\.[^"\\]*)*")|NaN|-?Infinity/g;

export function parseRecord(bytes: Uint8Array): { value: JsonObject } | { fault: string } {
  let text;
  try {
    text = utf8.decode(bytes);
    return { value: JSON.parse(text) as JsonObject };
  } catch {
    if (text === undefined) return { fault: NOT_UTF8 };
  }
  try {
    // Python writes NaN and Infinity bare.
    const strict = text.replace(stringOrNonFinite, (_, string?: string) => string ?? "null");
    return { value: JSON.parse(strict) as JsonObject };
  } catch (error) {
    // The parser's message may go on to quote the chat, which is private.
    const cause = messageOf(error).replace(/(, | in JSON).*/s, "");
    return { fault: `It is not valid JSON (${cause}). Repair or remove it.` };
  }
}

const NEWLINE = 0x0a;
const SPACE = 0x20;
const QUOTE = 0x22;
const COMMA = 0x2c;
const COLON = 0x3a;
const OPEN_LIST = 0x5b;
const BACKSLASH = 0x5c;
const CLOSE_LIST = 0x5d;
const OPEN_OBJECT = 0x7b;
const CLOSE_OBJECT = 0x7d;
const BYTE_ORDER_MARK = [0xef, 0xbb, 0xbf];

interface Position {
  offset: number;
  line: number;
  lineStart: number;
}

/** What is being read: an object, or stray text where one should be. */
interface Open {
  start: Position;
  stray: boolean;
  depth: number;
  /** Its commas and opening brackets. */
  values: number;
  inString: boolean;
  escaped: boolean;
  fault?: string;
  /** Its brackets can no longer be trusted, so only the start of another record ends it. */
  lost?: boolean;
  /** The first line inside it that could start the next record. Reading goes back there if it is broken. */
  restart?: Position;
}

class Splitter {
  private buffer = Buffer.alloc(0);
  /** The stream's offsets of the buffer's first byte, and of the end of its content. */
  private base = 0;
  private filled = 0;
  private at: Position = { offset: 0, line: 1, lineStart: 0 };
  /** The last byte that is not space, and its line. */
  private previous = 0;
  private previousLine = 0;
  private open: Open | undefined;
  private lists = { count: 0, depth: 0, items: 0, line: 0, damaged: false };
  private pieces: Piece[] = [];

  write(chunk: Uint8Array): Piece[] {
    this.append(chunk);
    this.scan();
    return this.pieces.splice(0);
  }

  end(): Piece[] {
    while (this.open) {
      this.abandon(this.open);
      this.scan();
    }
    this.abandonLists();
    return this.pieces;
  }

  private append(chunk: Uint8Array): void {
    if (this.filled - this.base + chunk.length > this.buffer.length) {
      const needed = this.open && !this.open.fault ? this.open.start.offset : this.filled;
      const kept = this.buffer.subarray(needed - this.base, this.filled - this.base);
      const size = 2 * kept.length + chunk.length;
      if (size > this.buffer.length) this.buffer = Buffer.allocUnsafe(size);
      kept.copy(this.buffer);
      this.base = needed;
    }
    this.buffer.set(chunk, this.filled - this.base);
    this.filled += chunk.length;
  }

  private scan(): void {
    while (this.at.offset < this.filled) {
      if (this.open?.inString) this.readString(this.open);
      else if (this.open || !this.readLine())
        this.readByte(this.buffer[this.at.offset - this.base] as number);
      const { open } = this;
      if (!open) continue;
      if (this.at.offset - open.start.offset > MAX_RECORD_BYTES) open.fault ??= TOO_LARGE;
      if (open.fault && open.restart) this.abandon(open);
    }
  }

  /** The usual case needs no walk through the bytes: a short line that is one sound record. */
  private readLine(): boolean {
    const { offset: start, line, lineStart } = this.at;
    if (start !== lineStart || this.lists.depth > 0 || this.lists.damaged) return false;
    const rest = this.buffer.subarray(start - this.base, this.filled - this.base);
    const length = rest[0] === OPEN_OBJECT ? rest.indexOf(NEWLINE) : -1;
    if (rest[length - 1] !== CLOSE_OBJECT || length > MAX_VALUES) return false;
    const record = parseRecord(rest.subarray(0, length));
    if ("fault" in record || !isShallow(record.value, MAX_DEPTH)) return false;
    this.pieces.push({ line, list: this.lists.count, item: 0, start, end: start + length, ...record });
    [this.at.offset, this.previous] = [start + length, CLOSE_OBJECT];
    return true;
  }

  /** Most bytes are in strings, so this sets the pace. */
  private readString(open: Open): void {
    const { buffer, base } = this;
    const end = this.filled - base;
    let index = this.at.offset - base;
    let { escaped } = open;
    for (; index < end; index++) {
      const byte = buffer[index];
      if (byte === NEWLINE || (byte === QUOTE && !escaped)) break;
      escaped = byte === BACKSLASH && !escaped;
    }
    this.at.offset = base + index;
    open.escaped = escaped;
    if (index === end) return;
    open.inString = false;
    if (buffer[index] === QUOTE) this.at.offset++;
    else [open.lost, open.fault] = [true, open.fault ?? CUT_SHORT];
  }

  private readByte(byte: number): void {
    const { at, open } = this;
    if (open?.stray && this.endsStray(byte)) return this.close(open);
    if (byte > SPACE) {
      if (open && this.couldStartRecord(open, byte)) {
        open.restart ??= { ...at };
        if (open.fault || !this.expectsValue()) return this.abandon(open);
      }
      if (!open) this.readBetweenRecords(byte);
      this.previous = byte;
      this.previousLine = at.line;
    }
    at.offset++;
    if (byte === NEWLINE) [at.line, at.lineStart] = [at.line + 1, at.offset];
    else if (this.open && !this.open.lost) this.follow(this.open, byte);
  }

  private follow(open: Open, byte: number): void {
    if (byte === QUOTE) open.inString = true;
    else if (open.stray) return;
    else if (byte === COMMA || byte === OPEN_OBJECT || byte === OPEN_LIST) {
      if (++open.values > MAX_VALUES) open.fault ??= tooMany();
      if (byte !== COMMA && ++open.depth > MAX_DEPTH) open.fault ??= TOO_DEEP;
    } else if ((byte === CLOSE_OBJECT || byte === CLOSE_LIST) && --open.depth === 0) this.close(open);
  }

  private readBetweenRecords(byte: number): void {
    const { at, lists } = this;
    if (byte === COMMA || byte === BYTE_ORDER_MARK[at.offset - at.lineStart]) return;
    if (byte === OPEN_LIST) {
      const followsObjects = lists.items > 0 && at.offset === at.lineStart;
      if (!this.expectsValue() || lists.damaged || followsObjects) this.abandonLists();
      Object.assign(lists, { count: lists.count + 1, depth: lists.depth + 1, items: 0, line: at.line });
    } else if (byte === CLOSE_LIST) {
      Object.assign(lists, { count: lists.count + 1, depth: Math.max(0, lists.depth - 1), items: 0 });
    } else {
      const startsLine = at.offset === at.lineStart;
      // A list of messages was cut short, and this is the next line.
      if (startsLine && (!this.expectsValue() || lists.damaged)) this.abandonLists();
      if (lists.depth) lists.items++;
      const stray = byte !== OPEN_OBJECT;
      this.open = { start: { ...at }, stray, depth: 0, values: 0, inString: false, escaped: false };
      if (stray) this.open.fault = NOT_AN_OBJECT;
    }
  }

  private expectsValue(): boolean {
    return this.previous === COMMA || this.previous === OPEN_LIST || this.previous === COLON;
  }

  private endsStray(byte: number): boolean {
    return byte === NEWLINE || (this.lists.depth > 0 && (byte === COMMA || byte === CLOSE_LIST));
  }

  /** A bracket that opens a line, and is indented no further than the record. */
  private couldStartRecord({ start }: Open, byte: number): boolean {
    const { offset, line, lineStart } = this.at;
    return (
      line !== this.previousLine &&
      (byte === OPEN_OBJECT || byte === OPEN_LIST) &&
      offset - lineStart <= start.offset - start.lineStart
    );
  }

  private close(open: Open): void {
    const { start, fault, restart } = open;
    const end = this.at.offset;
    const { count: list, items: item } = this.lists;
    const content = fault
      ? { fault }
      : parseRecord(this.buffer.subarray(start.offset - this.base, end - this.base));
    // It lacks a bracket, and has closed on one that belongs to its list.
    if (!fault && restart && "fault" in content) return this.abandon(open);
    this.pieces.push({ line: start.line, list, item, start: start.offset, end, ...content });
    this.open = undefined;
  }

  private abandon(open: Open): void {
    open.fault ??= CUT_SHORT;
    this.at = open.restart ?? this.at;
    this.close(open);
    // The record may have taken its list's closing bracket with it.
    this.lists.damaged = this.lists.depth > 0;
  }

  private abandonLists(): void {
    const { count: list, depth, line, damaged } = this.lists;
    if (depth === 0 && !damaged) return;
    const { offset } = this.at;
    if (!damaged) this.pieces.push({ line, list, item: 0, start: offset, end: offset, fault: CUT_SHORT });
    Object.assign(this.lists, { count: list + 1, depth: 0, items: 0, damaged: false });
  }
}

export async function* splitRecords(
  chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
): AsyncGenerator<Piece> {
  const splitter = new Splitter();
  for await (const chunk of chunks) yield* splitter.write(chunk);
  yield* splitter.end();
}
