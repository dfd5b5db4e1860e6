// A chats file, indexed by byte offsets so that opening one chat reads only its line.
import { open } from "node:fs/promises";
import { Failure, messageOf } from "../failure";
import type { JsonObject } from "../grading/last-object";
import type { OpenedChat, Skipped } from "../protocol";
import { assertKnownFormat } from "../versions";
import { cannotRead, chunksOf, currentStamp, stampOf } from "./bytes";
import { type Chat, CHAT_FORMAT } from "./chat";
import { type Collection, decidingReply, type Entry } from "./collection";
import { Rows } from "./columns";
import { finish } from "./formats";
import { openai } from "./formats/openai";
import { digestOf, Ids } from "./identity";
import { describePlace, missCounter, parseRecord, type Place, splitRecords } from "./records";

const TITLE_LENGTH = 100;

export type Stored = { place: Place } & ({ chat: Chat } | Skipped);

function readLine(record: JsonObject) {
  assertKnownFormat("It", record, CHAT_FORMAT);
  if (!("messages" in record)) throw new Failure('It has no "messages". To read another format, import it.');
  return finish(openai.read(record));
}

/** Gives an id to each chat that lacks one, or repeats one. */
export async function* storedIn(path: string): AsyncGenerator<Stored> {
  const taken = new Rows();
  const ids = new Ids(taken);
  const countMiss = missCounter();
  try {
    for await (const place of splitRecords(chunksOf(path))) {
      try {
        if ("fault" in place) throw new Failure(place.fault);
        const draft = readLine(place.value);
        const id = ids.free(draft);
        taken.add(id);
        yield { place, chat: { ...draft, id } };
      } catch (error) {
        countMiss();
        yield { place, where: describePlace(path, place), reason: messageOf(error) };
      }
    }
  } catch (error) {
    throw cannotRead(path, error);
  }
}

function titleOf({ title, messages }: Chat): string {
  const text = title ?? messages.find(({ role }) => role === "user")?.content ?? "";
  const start = text
    .trim()
    .slice(0, 4 * TITLE_LENGTH)
    .replace(/\s+/g, " ");
  return start.length > TITLE_LENGTH ? `${start.slice(0, TITLE_LENGTH).replace(/\p{Cs}$/u, "")}…` : start;
}

export class ChatFile implements Collection {
  readonly entries = new Map<string, Entry & Pick<Place, "start" | "end">>();
  readonly skipped: Skipped[] = [];

  private constructor(
    readonly file: string,
    private readonly stamp: string,
  ) {}

  static async open(file: string): Promise<ChatFile> {
    const index = new ChatFile(file, currentStamp(file));
    for await (const stored of storedIn(file)) {
      if ("chat" in stored) index.add(stored.chat, stored.place);
      else index.skipped.push({ where: stored.where, reason: stored.reason });
    }
    return index;
  }

  async read({ id }: Entry): Promise<OpenedChat> {
    const { start = 0, end = 0 } = this.entries.get(id) ?? {};
    const file = await open(this.file);
    try {
      const record = parseRecord((await file.read(Buffer.alloc(end - start), 0, end - start, start)).buffer);
      if ("fault" in record || stampOf(await file.stat()) !== this.stamp)
        throw new Failure(`${this.file} changed while it was being read. Try again.`);
      return { chat: { ...readLine(record.value), id } };
    } finally {
      await file.close();
    }
  }

  async *chats(): AsyncGenerator<Chat> {
    for await (const stored of storedIn(this.file)) if ("chat" in stored) yield stored.chat;
  }

  private add(chat: Chat, { start, end }: Place): void {
    const { id, time, source, model, messages } = chat;
    const reply = decidingReply(messages);
    this.entries.set(id, {
      ref: { file: this.file, id },
      id,
      key: id,
      title: titleOf(chat),
      time,
      source,
      model,
      turns: messages.filter(({ role }) => role === "user").length,
      score: chat.score ?? reply?.grade?.score,
      deciding: reply ? digestOf(reply) : "",
      start,
      end,
    });
  }
}
