// Runs or jobs, kept open so that each look reads only the lines that are new.
import { existsSync } from "node:fs";
import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { messageOf } from "./failure";

interface Kind<Folder, Listing> {
  /** The file that marks a folder as one of these. It is written once. */
  manifest: string;
  open: (path: string) => Promise<Folder>;
  describe: (folder: Folder) => Promise<Listing>;
  created: (listing: Listing) => string;
}

export class Library<Folder, Listing> {
  private readonly opened = new Map<string, { written: number; folder: Folder }>();

  constructor(private readonly kind: Kind<Folder, Listing>) {}

  async open(path: string): Promise<Folder> {
    if (!this.has(path)) return this.kind.open(path);
    const { mtimeMs: written } = await stat(join(path, this.kind.manifest));
    const known = this.opened.get(path);
    const folder = known?.written === written ? known.folder : await this.kind.open(path);
    this.opened.set(path, { written, folder });
    return folder;
  }

  /** Newest first, and then those that cannot be read. */
  async list(root: string): Promise<(Listing | { folder: string; unreadable: string })[]> {
    for (const path of this.opened.keys()) if (!this.has(path)) this.opened.delete(path);
    const paths = existsSync(root) ? (await readdir(root)).map((name) => join(root, name)) : [];
    const listings = [];
    const unreadable = [];
    for (const folder of paths.filter((path) => this.has(path))) {
      try {
        listings.push(await this.kind.describe(await this.open(folder)));
      } catch (error) {
        unreadable.push({ folder, unreadable: messageOf(error) });
      }
    }
    const { created } = this.kind;
    return [...listings.sort((a, b) => created(b).localeCompare(created(a))), ...unreadable];
  }

  private has(path: string): boolean {
    return existsSync(join(path, this.kind.manifest));
  }
}
