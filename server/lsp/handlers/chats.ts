import { existsSync } from "node:fs";
import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { editAnnotations, readAnnotated, undoAnnotation } from "../../annotations/edit";
import { exportAnnotations } from "../../annotations/export";
import { assertStored } from "../../confine";
import { messageOf } from "../../failure";
import { assertNoLink } from "../../links";
import { chatsFolder } from "../../paths";
import type { ChatCalls, ChatEvents } from "../../protocol";
import { throttle } from "../../throttle";
import { importChats } from "../../transcripts/import";
import { listChats, nextChat } from "../../transcripts/list";
import { type Handlers, type Notify, PROGRESS_MS } from "./handler";

/** One file for all, since each export has a new name and must find the annotations of the last. */
const DEFAULT_FILE = "imported.chats.jsonl";

async function chatFiles(folder: string): Promise<string[]> {
  const names = existsSync(folder) ? await readdir(folder) : [];
  const paths = names.filter((name) => name.endsWith(".chats.jsonl")).map((name) => join(folder, name));
  const files = [];
  for (const path of paths) {
    try {
      await assertStored(path);
      files.push({ path, changed: (await stat(path)).mtimeMs });
    } catch (error) {
      console.warn(messageOf(error));
    }
  }
  return files.sort((a, b) => b.changed - a.changed).map(({ path }) => path);
}

export const chatHandlers = (notify: Notify): Handlers<ChatCalls> => ({
  "chats/import": ({ from, workspace, out }, signal) => {
    const file = out ?? join(chatsFolder(workspace), DEFAULT_FILE);
    if (out === undefined) assertNoLink(file);
    const updates = throttle(PROGRESS_MS, (progress: ChatEvents["chats/progress"]) =>
      notify("chats/progress", progress),
    );
    return importChats(from, file, { signal, onProgress: updates.push }).finally(updates.flush);
  },
  "chats/files": ({ workspace }) => chatFiles(chatsFolder(workspace)),
  "chats/list": ({ path, ...query }, signal) => listChats(path, query, signal),
  "chats/next": nextChat,
  "chats/read": ({ ref }) => readAnnotated(ref),
  "annotations/edit": ({ ref, edit }) => editAnnotations(ref, edit),
  "annotations/undo": ({ path }) => undoAnnotation(path),
  "annotations/export": exportAnnotations,
});
