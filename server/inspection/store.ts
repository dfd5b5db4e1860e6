// A chat's last blame and heat map, filed by what was said in it. They outlast a new import or a new name.
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import type { z } from "zod";
import { messageOf } from "../failure";
import { readVersioned, replaceFile } from "../jsonl";
import { lock } from "../lock";
import { inspectionsFolder, makeDataFolder } from "../paths";
import { fingerprint } from "../random";
import type { Chat } from "../transcripts/chat";
import { NewerFormat } from "../versions";
import { dialogueOf } from "./dialogue";
import { type Blame, blameSchema, type Heat, heatSchema, INSPECTION_FORMAT } from "./format";

export interface Saved {
  blame: Blame | null;
  heat: Heat | null;
}

const stemOf = (workspace: string, chat: Chat): string =>
  join(inspectionsFolder(workspace), fingerprint(dialogueOf(chat)).slice(0, 24));

/** A damaged file is as good as none, since measuring again replaces it. */
async function read<T>(path: string, schema: z.ZodType<T>): Promise<T | null> {
  if (!existsSync(path)) return null;
  return readVersioned(path, schema, INSPECTION_FORMAT).catch((error: unknown) => {
    if (error instanceof NewerFormat) throw error;
    console.warn(messageOf(error));
    return null;
  });
}

export async function readSaved(workspace: string, chat: Chat): Promise<Saved> {
  const stem = stemOf(workspace, chat);
  return {
    blame: await read(`${stem}.blame.json`, blameSchema),
    heat: await read(`${stem}.heat.json`, heatSchema),
  };
}

export async function save(workspace: string, chat: Chat, kind: keyof Saved, result: Blame | Heat) {
  // What a newer Unlost measured is not replaced.
  await readSaved(workspace, chat);
  const path = `${stemOf(workspace, chat)}.${kind}.json`;
  await makeDataFolder(dirname(path));
  const release = await lock(path);
  await replaceFile(path, JSON.stringify(result)).finally(release);
}
