// The runs of a workspace, kept open so that each look reads only the lines that are new.
import { existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { messageOf } from "../failure";
import { asFileName, runsFolder } from "../paths";
import type { RunListing } from "../protocol";
import type { Setup } from "./experiment";
import { RunFolder } from "./folder";

export function runFolderName({ source, settings }: Setup, suffix: string): string {
  const model = settings.model.split(/[/\\]/).findLast(Boolean) ?? "";
  return [source.replace(/(\.tasks)?\.jsonl?$/, ""), model, suffix].map(asFileName).join("-");
}

export class RunLibrary {
  private readonly opened = new Map<string, RunFolder>();

  async open(path: string): Promise<RunFolder> {
    const { created } = await RunFolder.readManifest(path);
    const known = this.opened.get(path);
    const folder = known?.manifest.created === created ? known : await RunFolder.open(path);
    this.opened.set(path, folder);
    return folder;
  }

  async list(workspace: string): Promise<RunListing[]> {
    for (const path of this.opened.keys()) if (!RunFolder.exists(path)) this.opened.delete(path);
    const root = runsFolder(workspace);
    const paths = existsSync(root) ? (await readdir(root)).map((name) => join(root, name)) : [];
    const listings = await Promise.all(
      paths.filter((path) => RunFolder.exists(path)).map((path) => this.describe(path)),
    );
    const created = (listing: RunListing) => ("manifest" in listing ? listing.manifest.created : "");
    return listings.sort((a, b) => created(b).localeCompare(created(a)));
  }

  private async describe(path: string): Promise<RunListing> {
    try {
      const { folder, manifest, state, done, total, failed, effects, verdict } = await (
        await this.open(path)
      ).report();
      return { folder, manifest, state, done, total, failed, effects, verdict };
    } catch (error) {
      return { folder: path, unreadable: messageOf(error) };
    }
  }
}
