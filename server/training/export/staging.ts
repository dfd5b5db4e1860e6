// Outputs are written under temporary names, and get their own only when all of them are whole.
import { existsSync } from "node:fs";
import { mkdir, mkdtemp, rename, rm } from "node:fs/promises";
import { basename, dirname, join, sep } from "node:path";
import { Failure, messageOf } from "../../failure";
import { assertRoom, nearestExisting } from "../disk";

function refuseExisting(path: string): void {
  if (existsSync(path)) throw new Failure(`${path} already exists. Choose another path, or remove it first.`);
}

export class Staging {
  private readonly folders: string[] = [];
  private readonly moves: { draft: string; path: string }[] = [];

  /** Where to write what will become the absolute `path`. */
  async draftOf(path: string): Promise<string> {
    refuseExisting(path);
    const holds = (outer: string, inner: string) => (inner + sep).startsWith(outer + sep);
    const other = this.moves.find((move) => holds(move.path, path) || holds(path, move.path));
    if (other) throw new Failure(`${other.path} and ${path} overlap. Give each output a path of its own.`);
    // A rename cannot cross disks, and missing parents are made only once there is something to put in them.
    const draft = await this.temporary(nearestExisting(dirname(path)), basename(path));
    this.moves.push({ draft, path });
    return draft;
  }

  /** A path under `parent` that lasts until `discard`. */
  async temporary(parent: string, name: string): Promise<string> {
    const folder = await mkdtemp(join(parent, "unlost-export-")).catch((error: unknown) => {
      throw new Failure(`Cannot write in ${parent} (${messageOf(error)}). Choose another folder.`);
    });
    this.folders.push(folder);
    return join(folder, name);
  }

  async commit(): Promise<void> {
    for (const { path } of this.moves) refuseExisting(path);
    for (const { draft, path } of this.moves) {
      await mkdir(dirname(path), { recursive: true });
      await rename(draft, path);
    }
  }

  async discard(): Promise<void> {
    // On Windows a killed engine holds its files for a moment.
    for (const folder of this.folders) await rm(folder, { recursive: true, force: true, maxRetries: 10 });
  }
}

/** Drafts that share a disk must fit on it together. */
export const checkDisks = (needs: [draft: string | undefined, bytes: number][]): Promise<void> =>
  assertRoom(
    needs.map(([draft, bytes]) => [draft && dirname(dirname(draft)), bytes]),
    "export",
    "export to another disk",
  );
