// Finds the chats in one input, by its content.
import { messageOf, reasonOf } from "../failure";
import type { Skipped } from "../protocol";
import { finish, formatOf } from "./formats";
import type { Draft } from "./formats/format";
import { isTranscript, readTranscript } from "./formats/text";
import type { Input } from "./inputs";
import {
  describePlace,
  MAX_RECORD_BYTES,
  missCounter,
  NOT_AN_OBJECT,
  NOT_UTF8,
  splitRecords,
  TOO_LARGE,
  utf8,
} from "./records";
import { type Thread, Threads } from "./threads";

const HEAD_BYTES = 2 ** 18;
/** A file is given up after this many records in a row that are not chats. */
const MAX_MISSES = 10_000;

const NOT_A_CHAT = "It is not a chat in any format that Unlost knows.";

export type Reading = { where: string; chat: Draft } | Skipped;

function attempt(where: string, source: string, read: () => Draft[]): Reading[] {
  try {
    return read().map((draft) => ({ where, chat: finish(draft, source) }));
  } catch (error) {
    return [{ where, reason: messageOf(error) }];
  }
}

const readThread = ({ format, where, records }: Thread): Reading[] =>
  records.length > 0
    ? attempt(where, format.name, () => format.readThread(records))
    : [{ where, reason: TOO_LARGE }];

async function* readJson(name: string, chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Reading> {
  const threads = new Threads();
  const countMiss = missCounter();
  let [list, spoiled, recognised, misses] = [0, false, false, 0];
  // Records of another kind are worth a word only in a file that has chats too.
  const strangers: Skipped[] = [];
  const closeThreads = () =>
    threads
      .close()
      .filter(({ format }) => !(spoiled && format.needsEveryRecord))
      .flatMap(readThread);

  for await (const piece of splitRecords(chunks)) {
    if (piece.list !== list) {
      yield* closeThreads();
      [list, spoiled] = [piece.list, false];
    }
    const where = describePlace(name, piece);
    const format = "value" in piece ? formatOf(piece.value) : undefined;
    if ("fault" in piece || !format) {
      spoiled = true;
      countMiss();
      const reason = "fault" in piece ? piece.fault : NOT_A_CHAT;
      if (recognised || (reason !== NOT_A_CHAT && reason !== NOT_AN_OBJECT)) yield { where, reason };
      else strangers.push({ where, reason });
      if (++misses < MAX_MISSES) continue;
      if (recognised)
        yield { where, reason: `Reading stopped here, after ${misses} records that are not chats.` };
      break;
    }
    [recognised, misses] = [true, 0];
    yield* strangers.splice(0);
    if ("read" in format) yield* attempt(where, format.name, () => [format.read(piece.value)]);
    else {
      const records = format.unwrap?.(piece.value) ?? [piece.value];
      const bytes = (piece.end - piece.start) / records.length;
      for (const record of records) yield* threads.add(format, record, where, bytes).flatMap(readThread);
    }
  }
  yield* closeThreads();
}

async function readText(where: string, chunks: AsyncIterable<Uint8Array>): Promise<Reading[]> {
  const parts = [];
  let bytes = 0;
  for await (const chunk of chunks) {
    if ((bytes += chunk.length) > MAX_RECORD_BYTES) return [{ where, reason: TOO_LARGE }];
    parts.push(chunk);
  }
  let text: string;
  try {
    text = utf8.decode(Buffer.concat(parts));
  } catch {
    return [{ where, reason: NOT_UTF8 }];
  }
  return attempt(where, "Text", () => [readTranscript(text)]);
}

/** A file that was only found must look like records from its start, or have one on a line of its own. */
const holdsJson = (start: string, { named }: Input): boolean =>
  /\{\s*"/.test(start) && (named ? /^[ \t]*[[{]/m : /^\s*[[{]|\n\{"/).test(start);

/** Gives nothing for a file of another kind. */
export async function* readInput(input: Input, onBytes: (bytes: number) => void): AsyncGenerator<Reading> {
  const rest = (async function* () {
    for await (const chunk of input.chunks()) {
      onBytes(chunk.length);
      yield chunk;
    }
  })();
  try {
    let head = Buffer.alloc(0);
    for (let next; head.length < HEAD_BYTES && !(next = await rest.next()).done;)
      head = Buffer.concat([head, next.value]);
    const whole = (async function* () {
      yield head;
      yield* rest;
    })();
    const start = new TextDecoder().decode(head);
    // No line of JSON starts with a speaker's name.
    if (isTranscript(start)) yield* await readText(input.name, whole);
    else if (holdsJson(start, input)) yield* readJson(input.name, whole);
  } catch (error) {
    if ((error as Error).name === "AbortError") throw error;
    yield { where: input.name, reason: reasonOf(error) };
  } finally {
    await rest.return();
  }
}
