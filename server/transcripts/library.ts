// Opens chats files and runs, and keeps their indexes for as long as the files stay the same.
import { existsSync } from "node:fs";
import { basename } from "node:path";
import { annotationsOf } from "../annotations/store";
import { Failure } from "../failure";
import type { ChatRef, OpenedChat } from "../protocol";
import { runLibrary } from "../runs/library";
import { isLog } from "../runs/open";
import { currentStamp } from "./bytes";
import { ChatFile } from "./chat-file";
import { type Collection, type Entry, idOfRef, pathOf } from "./collection";
import { isLicLog } from "./lic-log";
import { RunChats } from "./run-chats";

const KEPT_OPEN = 8;

const runs = runLibrary();
const opened = new Map<string, { stamp: string; collection: Promise<Collection> }>();

async function isRun(path: string): Promise<boolean> {
  if (path.endsWith(".chats.jsonl") || !existsSync(path)) return false;
  return !isLog(path) || isLicLog(path);
}

export async function openCollection(path: string): Promise<Collection> {
  const run = (await isRun(path)) ? await runs.open(path) : undefined;
  // A run's outcomes hold its overrules.
  const overrules = run ? (await annotationsOf(path)).overruleChanges : 0;
  const stamp = `${currentStamp(run?.resultsPath ?? path)} ${overrules}`;
  const known = opened.get(path);
  const collection =
    known?.stamp === stamp ? known.collection : run ? RunChats.open(run) : ChatFile.open(path);
  opened.delete(path);
  opened.set(path, { stamp, collection });
  for (const old of [...opened.keys()].slice(0, -KEPT_OPEN)) opened.delete(old);
  return collection.catch((error: unknown) => {
    opened.delete(path);
    throw error;
  });
}

function entryIn({ entries, skipped }: Collection, path: string, id: string): Entry {
  const entry = entries.get(id);
  if (entry) return entry;
  const examples = [...entries.keys()].slice(0, 3).join(", ");
  const [broken] = skipped;
  const advice = [
    examples && `Its ids begin with ${examples}.`,
    broken && `Not all of ${basename(path)} can be read. ${broken.where}: ${broken.reason}`,
  ];
  throw new Failure([`${path} has no chat "${id}".`, ...advice].filter(Boolean).join(" "));
}

/** A run's conversations have ids such as `sharded/0/sofa-1`: the view, the sample and the task. */
export const refOf = async (path: string, id: string): Promise<ChatRef> =>
  entryIn(await openCollection(path), path, id).ref;

export async function openEntry(ref: ChatRef): Promise<OpenedChat & { key: string }> {
  const collection = await openCollection(pathOf(ref));
  const entry = entryIn(collection, pathOf(ref), idOfRef(ref));
  return { ...(await collection.read(entry)), key: entry.key };
}

export async function readChat(ref: ChatRef): Promise<OpenedChat> {
  const { chat, run } = await openEntry(ref);
  return { chat, run, path: pathOf(ref) };
}
