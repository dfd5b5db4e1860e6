import { existsSync } from "node:fs";
import { realpath } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { Failure, reasonOf } from "../failure";
import { lock } from "../lock";
import { makeDataFolder } from "../paths";
import type { ChatEvents, Imported, Skipped } from "../protocol";
import { plural } from "../units";
import { Destination } from "./destination";
import { findFiles, type Found, type Input, pasted, withInputs } from "./inputs";
import { readInput } from "./read";
import { TOO_LARGE } from "./records";

const NO_CHATS =
  'It holds no chat in a format that Unlost knows. Text needs lines that start with "User:" and "Assistant:", in UTF-8.';
const SHOWN_REASONS = 5;

interface Hooks {
  signal?: AbortSignal;
  onProgress?: (progress: ChatEvents["chats/progress"]) => void;
}

export const describeSkipped = ({ where, reason }: Skipped): string => `${where}: ${reason}`;

export class NothingImported extends Failure {
  constructor(readonly skipped: Skipped[]) {
    const more = skipped.length - SHOWN_REASONS;
    const reasons = skipped.slice(0, SHOWN_REASONS).map(describeSkipped);
    super(
      ["No chat was imported.", ...reasons, ...(more > 0 ? [`And ${plural(more, "other")}.`] : [])].join(
        "\n",
      ),
    );
  }
}

class Importer {
  firstId: string | undefined;
  readonly skipped: Skipped[] = [];
  readonly otherFiles: string[] = [];
  private fraction = 0;

  constructor(
    private readonly destination: Destination,
    private readonly hooks: Hooks,
  ) {}

  async takePaths(paths: string[]): Promise<void> {
    const files: Found[] = [];
    for (const path of paths) {
      for await (const found of findFiles(path)) {
        if ("reason" in found) this.skipped.push(found);
        else if (found.named || !this.destination.owns(found.path)) files.push(found);
      }
    }
    const total = files.reduce((sum, { size }) => sum + size, 1);
    for (const file of files) await withInputs(file, (inputs) => this.take(inputs, file.size / total));
    if (this.destination.chats + this.skipped.length === 0)
      for (const where of paths) this.skipped.push({ where, reason: NO_CHATS });
  }

  /** `share` is their part of the whole import. */
  async take(inputs: (Input | Skipped)[], share: number): Promise<void> {
    const total = inputs.reduce((sum, input) => sum + ("size" in input ? input.size : 0), 1);
    for (const input of inputs) {
      if ("reason" in input) this.skipped.push(input);
      else await this.takeInput(input, share / total);
    }
  }

  private async takeInput(input: Input, sharePerByte: number): Promise<void> {
    const end = this.fraction + input.size * sharePerByte;
    const onBytes = (bytes: number) => {
      this.hooks.signal?.throwIfAborted();
      this.fraction += bytes * sharePerByte;
      this.hooks.onProgress?.({ chats: this.destination.chats, fraction: Math.min(1, this.fraction) });
    };
    let isEmpty = true;
    this.destination.startInput();
    for await (const reading of readInput(input, onBytes)) {
      isEmpty = false;
      const id = "chat" in reading ? await this.destination.add(reading.chat) : undefined;
      if (id !== undefined) this.firstId ??= id;
      else this.skipped.push("reason" in reading ? reading : { where: reading.where, reason: TOO_LARGE });
    }
    if (isEmpty && input.named) this.skipped.push({ where: input.name, reason: NO_CHATS });
    else if (isEmpty) this.otherFiles.push(input.name);
    this.fraction = end;
  }
}

async function importInto(
  destination: Destination,
  from: string[] | { text: string },
  file: string,
  hooks: Hooks,
) {
  const importer = new Importer(destination, hooks);
  await (Array.isArray(from) ? importer.takePaths(from) : importer.take([pasted(from.text)], 1));
  const { firstId: id, skipped, otherFiles } = importer;
  if (id === undefined) throw new NothingImported(skipped);
  await destination.save(hooks.signal);
  return { file, ...destination.counts, skipped, otherFiles, first: { file, id } };
}

/** Merges chats into `out`, which changes in one step or not at all. */
export async function importChats(
  from: string[] | { text: string },
  out: string,
  hooks: Hooks = {},
): Promise<Imported> {
  const file = resolve(out);
  try {
    await makeDataFolder(dirname(file));
    const real = existsSync(file) ? await realpath(file) : file;
    const release = await lock(real, { signal: hooks.signal });
    return await Destination.use(real, (destination) => importInto(destination, from, file, hooks)).finally(
      release,
    );
  } catch (error) {
    if (!(error instanceof Error && "syscall" in error)) throw error;
    throw new Failure(`Cannot write ${out}, which is left as it was. ${reasonOf(error)}`, { cause: error });
  }
}
