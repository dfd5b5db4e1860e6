// A task file may come from anyone, so the files that it names are read only from folders that the user chose.
import { existsSync } from "node:fs";
import { realpath } from "node:fs/promises";
import { dirname, isAbsolute, relative, resolve, sep } from "node:path";

/** For the command, the working folder. The worker puts the editor's folders here. */
export const workspace = { folders: ["."] };

export const foldersAround = (taskFile: string): string[] =>
  [dirname(taskFile), ...workspace.folders].map((folder) => resolve(folder));

const isInside = (path: string, folders: string[]): boolean =>
  folders.some((folder) => {
    const way = relative(folder, path);
    return way.split(sep)[0] !== ".." && !isAbsolute(way);
  });

/** Whether `path` lies in one of `folders`, and so does what it links to. It need not exist. */
export async function isConfined(path: string, folders: string[]): Promise<boolean> {
  const real = await Promise.all(folders.filter(existsSync).map((folder) => realpath(folder)));
  // Before the disk is asked, since even a look at a network path sends credentials on Windows.
  if (!isInside(path, [...folders, ...real])) return false;
  return !existsSync(path) || isInside(await realpath(path), real);
}
