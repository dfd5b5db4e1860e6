// Turns paths into streams of bytes: a file, each file in a folder, each entry of a zip.
import type { Stats } from "node:fs";
import { type FileHandle, open, readdir, stat } from "node:fs/promises";
import { join, resolve } from "node:path";
import { foldersAround, isConfined } from "../confine";
import { Failure, messageOf, reasonOf } from "../failure";
import { isLink } from "../links";
import type { Skipped } from "../protocol";
import { plural } from "../units";
import { chunksOf } from "./bytes";

/** Chats shrink about tenfold. Only an archive that is made to fill a disk comes near this. */
const MAX_EXPANSION = 500;
const ALWAYS_EXPANDED_BYTES = 100e6;
/** Each takes several kilobytes while the zip is open. */
const MAX_ENTRIES = 50_000;
const ZIP_SIGNATURE = "PK\x03\x04";

export interface Input {
  name: string;
  /** The user named it, so it should hold chats. Folders and zips hold other files too. */
  named: boolean;
  size: number;
  chunks(): AsyncIterable<Uint8Array> | Iterable<Uint8Array>;
}

export interface Found {
  path: string;
  named: boolean;
  size: number;
}

export function pasted(text: string): Input {
  const bytes = Buffer.from(text);
  return { name: "The pasted text", named: true, size: bytes.length, chunks: () => [bytes] };
}

const isHidden = (name: string) => name.startsWith(".") || name === "node_modules" || name === "__MACOSX";

/** Links to folders are followed only where the user names them, since they may lead in a circle. */
export async function* findFiles(path: string, root = path): AsyncGenerator<Found | Skipped> {
  const named = path === root;
  try {
    const linked = !named && isLink(path);
    if (linked && !(await isConfined(resolve(path), foldersAround(join(root, "file")))))
      throw new Failure("It links to outside its folder and the workspace. To import it, name it.");
    const stats: Stats = await stat(path);
    if (stats.isFile()) yield { path, named, size: stats.size };
    else if (stats.isDirectory() && !linked) {
      const names = (await readdir(path)).filter((name) => !isHidden(name));
      for (const name of names.sort()) yield* findFiles(join(path, name), root);
    } else if (named) yield { where: path, reason: "It is neither a file nor a folder." };
  } catch (error) {
    yield { where: path, reason: reasonOf(error) };
  }
}

const readAt = async (file: FileHandle, position: number, length: number): Promise<Buffer> => {
  const { buffer, bytesRead } = await file.read(Buffer.alloc(length), 0, length, position);
  return buffer.subarray(0, bytesRead);
};

const damaged = (error: unknown) =>
  new Failure(`The zip cannot be read (${messageOf(error)}). Download it again, or unpack it first.`);

async function entriesOf({ path, size }: Found, file: FileHandle): Promise<(Input | Skipped)[]> {
  const { Reader, ZipReader } = await import("@zip.js/zip.js/lib/zip-core-native.js");
  const reader = Object.assign(new Reader(file), {
    size,
    readUint8Array: (position: number, length: number) => readAt(file, position, Math.min(length, size)),
  });
  const archive = new ZipReader(reader, { useWebWorkers: false, checkCrc32: true });
  const entries = [];
  let count = 0;
  try {
    for await (const entry of archive.getEntriesGenerator({
      onprogress: (_, total) => void (count = total),
    })) {
      if (count > MAX_ENTRIES) break;
      entries.push(entry);
    }
  } catch (error) {
    throw damaged(error);
  }
  if (count > MAX_ENTRIES)
    throw new Failure(`It has more than the limit of ${plural(MAX_ENTRIES, "file")}. Unpack it first.`);
  // An entry that outgrows the size that it declares is an error of its own.
  const expanded = entries.reduce((sum, entry) => sum + entry.uncompressedSize, 0);
  if (expanded > Math.max(ALWAYS_EXPANDED_BYTES, size * MAX_EXPANSION))
    throw new Failure(
      `It unpacks to more than the limit of ${MAX_EXPANSION} times its size. Unpack it first.`,
    );

  return entries.flatMap<Input | Skipped>((entry) => {
    if (entry.directory || entry.filename.split("/").some((name) => name !== "." && isHidden(name)))
      return [];
    const name = `${path}/${entry.filename}`;
    if (/\.zip$/i.test(name))
      return { where: name, reason: "It is a zip in a zip. Unpack the outer one first." };
    const getData = entry.getData.bind(entry);
    async function* chunks() {
      let fail: (error: unknown) => void = () => undefined;
      const { readable, writable } = new TransformStream<Uint8Array, Uint8Array>({
        start: (controller) => void (fail = (error) => controller.error(error)),
      });
      getData(writable).catch(fail);
      try {
        yield* readable as unknown as AsyncIterable<Uint8Array>;
      } catch (error) {
        throw damaged(error);
      }
    }
    return { name, named: false, size: entry.uncompressedSize, chunks };
  });
}

/** Hands over the file itself, or the entries of a zip, which can be read until `use` ends. */
export async function withInputs(found: Found, use: (inputs: (Input | Skipped)[]) => Promise<void>) {
  const { path, named, size } = found;
  let file: FileHandle | undefined;
  let inputs;
  try {
    file = await open(path);
    const isZip = (await readAt(file, 0, ZIP_SIGNATURE.length)).toString("latin1") === ZIP_SIGNATURE;
    inputs = isZip
      ? await entriesOf(found, file)
      : [{ name: path, named, size, chunks: () => chunksOf(path) }];
  } catch (error) {
    inputs = [{ where: path, reason: reasonOf(error) }];
  }
  await use(inputs).finally(() => file?.close());
}
