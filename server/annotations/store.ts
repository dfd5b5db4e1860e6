// An annotations file. Lines are only ever added, under a lock, so two windows and a git merge lose nothing.
import { statSync } from "node:fs";
import { join, resolve } from "node:path";
import pLimit from "p-limit";
import { assertStored } from "../confine";
import { appendText, asLines } from "../jsonl";
import { lock } from "../lock";
import type { Skipped } from "../protocol";
import { cannotRead, chunksOf, currentStamp, endsLine } from "../transcripts/bytes";
import { describePlace, NOT_AN_OBJECT, type Piece, splitRecords } from "../transcripts/records";
import { assertKnownFormat } from "../versions";
import { ANNOTATIONS_FORMAT, type Revision, revisionSchema } from "./annotation";

const MOST_MEGABYTES = 200;

/** Any two readers choose alike, even between revisions that two branches made at once. */
function outranks(a: Revision, b: Revision): boolean {
  if (a.revision !== b.revision) return a.revision > b.revision;
  return a.time === b.time ? JSON.stringify(a) > JSON.stringify(b) : a.time > b.time;
}

export const stands = ({ state }: Revision): boolean => state === "confirmed" || state === "suggested";

export class AnnotationStore {
  skipped: Skipped[] = [];
  /** Goes up whenever an overrule may have changed. */
  overruleChanges = 0;
  /** When each label was first given. */
  firstUses = new Map<string, string>();
  /** The latest revision of each annotation, by chat and by id. */
  private chats = new Map<string, Map<string, Revision>>();
  private stamp = "";
  private endsLine = true;
  private readonly inTurn = pLimit(1);

  constructor(readonly path: string) {}

  get annotatedChats(): string[] {
    return [...this.chats.keys()];
  }

  /** Removed and dismissed ones too. */
  latest(chat: string): Revision[] {
    return [...(this.chats.get(chat)?.values() ?? [])];
  }

  standing(chat: string): Revision[] {
    return this.latest(chat).filter(stands);
  }

  /** What overrules the chat's score. `digest` is its deciding reply's, where that may have changed. */
  overrule(chat: string, digest?: string): (Revision & { score: number }) | undefined {
    return this.standing(chat).findLast(
      (one): one is Revision & { score: number } =>
        one.score !== undefined && !!one.decisive && (digest === undefined || one.anchor?.digest === digest),
    );
  }

  refresh(): Promise<void> {
    return this.inTurn(() => this.read());
  }

  /** `revise` sees the file as it is now, and no other window writes until its revisions are in. */
  write(revise: () => Revision[]): Promise<void> {
    return this.inTurn(async () => {
      const release = await lock(this.path);
      try {
        await this.read();
        const revisions = revise().map((revision) => revisionSchema.parse(revision));
        if (revisions.length === 0) return;
        appendText(this.path, (this.endsLine ? "" : "\n") + asLines(revisions), { flush: true });
        for (const revision of revisions) this.take(revision);
        [this.stamp, this.endsLine] = [currentStamp(this.path), true];
      } finally {
        await release();
      }
    });
  }

  private async read(): Promise<void> {
    const stamp = currentStamp(this.path);
    if (stamp === this.stamp) return;
    await assertStored(this.path, MOST_MEGABYTES);
    // Built aside, so that a list never sees half of the file.
    const fresh = new AnnotationStore(this.path);
    if (stamp) for await (const piece of splitRecords(fresh.chunks())) fresh.takePiece(piece);
    const { chats, skipped, firstUses, endsLine } = fresh;
    Object.assign(this, {
      chats,
      skipped,
      firstUses,
      endsLine,
      stamp,
      overruleChanges: this.overruleChanges + 1,
    });
  }

  private async *chunks(): AsyncGenerator<Buffer> {
    try {
      for await (const chunk of chunksOf(this.path)) {
        this.endsLine = endsLine(chunk);
        yield chunk;
      }
    } catch (error) {
      throw cannotRead(this.path, error);
    }
  }

  private takePiece(piece: Piece): void {
    const where = describePlace(this.path, piece);
    if ("fault" in piece) {
      // Git's conflict markers do no harm: both sides are wanted.
      if (piece.fault !== NOT_AN_OBJECT) this.skipped.push({ where, reason: piece.fault });
      return;
    }
    assertKnownFormat(where, piece.value, ANNOTATIONS_FORMAT);
    const { data } = revisionSchema.safeParse(piece.value);
    if (data) this.take(data);
    else this.skipped.push({ where, reason: "It is not an annotation. Repair or remove it." });
  }

  private take(revision: Revision): void {
    const { label, time, score } = revision;
    if (score !== undefined) this.overruleChanges++;
    if (label && time <= (this.firstUses.get(label) ?? time)) this.firstUses.set(label, time);
    const chat = this.chats.get(revision.chat) ?? new Map<string, Revision>();
    this.chats.set(revision.chat, chat);
    const known = chat.get(revision.id);
    if (!known || outranks(revision, known)) chat.set(revision.id, revision);
  }
}

export function annotationsPath(path: string): string {
  if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) return join(path, "annotations.jsonl");
  return `${path.replace(/\.chats\.jsonl$/, "")}.annotations.jsonl`;
}

const stores = new Map<string, AnnotationStore>();

/** Those of a chats file or of a run, as they now stand. */
export async function annotationsOf(path: string): Promise<AnnotationStore> {
  const file = annotationsPath(resolve(path));
  const store = stores.get(file) ?? new AnnotationStore(file);
  stores.set(file, store);
  await store.refresh();
  return store;
}
