import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { TextReader, Uint8ArrayReader, Uint8ArrayWriter, ZipWriter } from "@zip.js/zip.js";
import { asLines } from "../../server/jsonl";
import { importChats } from "../../server/transcripts/import";
import { linesOf, scratch } from "./scratch";

/** Messages that take turns, the user first. */
export const said = (...texts: string[]) =>
  texts.map((content, index) => ({ role: index % 2 ? "assistant" : "user", content }));

export const turnsOf = ({ messages }) => messages.map(({ role, content }) => `${role}: ${content}`);

/** A folder with a chats file to import into. A list is written as lines. */
export function chatFolder(folder = scratch()) {
  const file = join(folder, "some.chats.jsonl");
  const write = (name: string, content: unknown[] | string | Uint8Array) => {
    writeFileSync(join(folder, name), Array.isArray(content) ? asLines(content) : content);
    return join(folder, name);
  };
  return {
    folder,
    file,
    write,
    take: (content: Parameters<typeof write>[1]) => importChats([write("input", content)], file),
    chats: () => linesOf(file),
  };
}

export async function zipOf(files: Record<string, string | Uint8Array>, options = {}) {
  const archive = new ZipWriter(new Uint8ArrayWriter(), { useWebWorkers: false, ...options });
  for (const [name, content] of Object.entries(files))
    await archive.add(
      name,
      typeof content === "string" ? new TextReader(content) : new Uint8ArrayReader(content),
    );
  return Buffer.from(await archive.close());
}
