// A workspace may come from anyone, so what its files name or link to is read only in folders that the user chose.
import { existsSync } from "node:fs";
import { readdir, realpath, stat } from "node:fs/promises";
import native, { dirname, join, resolve, win32 } from "node:path";
import { Failure } from "./failure";

/** For the command, the working folder. The worker puts the editor's folders here. */
export const workspace = { folders: ["."] };

const NAMED_TEMPLATES = "additional_chat_templates";

export const foldersAround = (taskFile: string): string[] =>
  [dirname(taskFile), ...workspace.folders].map((folder) => resolve(folder));

const isInside = (path: string, folders: string[], paths = native): boolean =>
  folders.some((folder) => {
    const way = paths.relative(folder, path);
    return way.split(paths.sep)[0] !== ".." && !paths.isAbsolute(way);
  });

/** Whether `path` lies in one of `folders`, and so does what it links to. It need not exist. */
export async function isConfined(path: string, folders: string[]): Promise<boolean> {
  const real = await Promise.all(folders.filter(existsSync).map((folder) => realpath(folder)));
  // Before the disk is asked, since even a look at a network path sends credentials on Windows.
  if (!isInside(path, [...folders, ...real])) return false;
  return !existsSync(path) || isInside(await realpath(path), real);
}

const leadsOutside = (path: string): Failure =>
  new Failure(`${path} links to outside the workspace, so it is not read. Put a copy in its place.`);

/** For a file that Unlost wrote itself, and so is no link to elsewhere, no device and not huge. It need not exist. */
export async function assertStored(path: string, megabytes = Infinity): Promise<void> {
  if (!existsSync(path)) return;
  if (!(await isConfined(resolve(path), foldersAround(path)))) throw leadsOutside(path);
  const stats = await stat(path);
  if (!stats.isFile()) throw new Failure(`${path} is not a file. Restore it, or remove it.`);
  if (stats.size > megabytes * 1e6)
    throw new Failure(`${path} is larger than the limit of ${megabytes} MB. Restore it, or remove it.`);
}

/**
 * Any text is a valid chat template or vocabulary, so a link in place of one would put a private file in a run.
 * A model outside the workspace is the user's own, and in the Hugging Face cache every file is a link.
 */
export async function assertOwnFiles(model: string): Promise<void> {
  const folders = workspace.folders.map((folder) => resolve(folder));
  const real = await realpath(model);
  if (!(await isConfined(real, folders))) return;
  for (const folder of [real, join(real, NAMED_TEMPLATES)].filter(existsSync))
    for (const name of await readdir(folder)) {
      if (name.startsWith(".") || name.endsWith(".safetensors")) continue;
      if (!(await isConfined(join(folder, name), folders))) throw leadsOutside(join(folder, name));
    }
}

/** For a model or an adapter, whose path a stored run or a workspace's settings may give. */
export function assertNotShared(path: string): void {
  if (!/^[\\/]{2}/.test(path) || isInside(path, workspace.folders, win32)) return;
  throw new Failure(
    `${path} is a network path, which Unlost does not open. Map it to a drive, or copy it to this machine.`,
  );
}
