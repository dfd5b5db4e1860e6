import { mkdir } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { asCsv } from "../csv";
import { cannotWrite, Failure } from "../failure";
import { asLines, replaceFile } from "../jsonl";
import type { Annotation, Params } from "../protocol";
import type { Chat } from "../transcripts/chat";
import { openCollection } from "../transcripts/library";
import { Anchors } from "./anchor";
import { annotationsOf } from "./store";

const columns = [
  "chat",
  "message",
  "role",
  "start",
  "end",
  "label",
  "note",
  "score",
  "suggested",
  "detached",
  "time",
] as const;
/** A suggestion's reason may quote the chat. */
const textColumns = ["title", "quote", "reason", "text"] as const;

function rowOf(key: string, chat: Chat | undefined, annotation: Annotation) {
  const detached = annotation.detached || !chat;
  const message = chat?.messages[annotation.message ?? -1];
  const whole = () => chat?.messages.map(({ role, content }) => `${role}: ${content}`).join("\n\n");
  const text = detached ? undefined : (message?.content ?? whole());
  return {
    ...annotation,
    ...annotation.span,
    chat: key,
    role: message?.role,
    detached,
    title: chat?.title,
    text,
  };
}

/** Annotations whose chat is gone are given too, as detached. */
async function annotationRows(path: string, text: boolean) {
  const collection = await openCollection(path);
  const store = await annotationsOf(path);
  const names = text ? [...columns, ...textColumns] : [...columns];
  const annotated = new Set(store.annotatedChats);
  const inOrder = [...collection.entries.keys()].filter((id) => annotated.delete(id));
  const rows = [];
  for (const key of [...inOrder, ...[...annotated].sort()]) {
    const entry = collection.entries.get(key);
    const chat = entry && (await collection.read(entry)).chat;
    for (const annotation of new Anchors(chat?.messages ?? []).place(store.standing(key))) {
      const row = rowOf(key, chat, annotation);
      rows.push(names.map((name) => row[name] ?? null));
    }
  }
  return { names, rows, files: [collection.file, store.path] };
}

export async function exportAnnotations({ path, out, format, text }: Params<"annotations/export">) {
  const { names, rows, files } = await annotationRows(path, text);
  if (files.some((file) => resolve(file) === resolve(out)))
    throw new Failure(`An export would replace ${out}, which it is read from. Choose another name.`);
  const content =
    format === "csv"
      ? await asCsv([names, ...rows])
      : asLines(rows.map((row) => Object.fromEntries(names.map((name, index) => [name, row[index]]))));
  try {
    await mkdir(dirname(out), { recursive: true });
    await replaceFile(out, content);
  } catch (error) {
    throw cannotWrite(out, error);
  }
  return { annotations: rows.length };
}
