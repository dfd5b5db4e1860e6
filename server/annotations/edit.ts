import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import pLimit from "p-limit";
import { Failure } from "../failure";
import type {
  Annotation,
  AnnotationEdit,
  Answer,
  ChatRef,
  OpenedChat,
  Suggestion,
  Target,
} from "../protocol";
import { fingerprint } from "../random";
import { decidingReply, pathOf } from "../transcripts/collection";
import { openEntry } from "../transcripts/library";
import { Anchors } from "./anchor";
import { ANNOTATIONS_FORMAT, builtInLabels, type Revision } from "./annotation";
import { type AnnotationStore, annotationsOf, stands } from "./store";

const MAX_LABEL_LENGTH = 100;
const MAX_NOTE_LENGTH = 100_000;

type Content = Omit<Revision, "format" | "revision" | "time">;

const revise = (content: Content, earlier?: Revision): Revision => ({
  ...content,
  format: ANNOTATIONS_FORMAT,
  revision: (earlier?.revision ?? 0) + 1,
  time: new Date().toISOString(),
});

function within(limit: number, name: string, text: string | undefined): string | undefined {
  if (text && text.length > limit)
    throw new Failure(`A ${name} is limited to ${limit.toLocaleString("en")} characters. Shorten it.`);
  return text || undefined;
}

const asNote = (text: string | undefined) => within(MAX_NOTE_LENGTH, "note", text?.trim());

function asLabel(text: string | undefined): string | undefined {
  const label = within(MAX_LABEL_LENGTH, "label", text?.trim().replace(/\s+/g, " "));
  return builtInLabels.find((builtIn) => builtIn === label?.toLowerCase()) ?? label;
}

/** Works out the revisions that an edit makes to one chat's annotations. */
class Editor {
  constructor(
    private readonly opened: OpenedChat & { key: string },
    private readonly anchors: Anchors,
    private readonly latest: Revision[],
  ) {}

  contentsOf(edit: AnnotationEdit): Content[] {
    switch (edit.type) {
      case "add":
        return [this.add(edit)];
      case "change":
        return [this.change(edit)];
      case "accept":
        return [{ ...this.named(edit.id), state: "confirmed" }];
      case "remove": {
        const annotation = this.named(edit.id);
        return [{ ...annotation, state: annotation.state === "suggested" ? "dismissed" : "removed" }];
      }
      case "overrule":
        return [this.overrule(edit)];
      case "suggest":
        return edit.suggestions.flatMap((suggestion) => this.suggest(suggestion));
    }
  }

  private named(id: string): Revision {
    const annotation = this.latest.find((one) => one.id === id && stands(one));
    if (!annotation) throw new Failure("That annotation has been removed, perhaps in another window.");
    return annotation;
  }

  private at({ message, span }: Target): Revision[] {
    return this.latest.filter(({ anchor }) => {
      const found = this.anchors.find(anchor);
      return found && found.message === message && isDeepStrictEqual(found.span, span);
    });
  }

  private add(edit: Target & { label?: string; note?: string }): Content {
    const [anchor, label, note] = [this.anchors.at(edit), asLabel(edit.label), asNote(edit.note)];
    if (!label && !note) throw new Failure("An annotation needs a label or a note.");
    const same = this.at(edit).find((one) => label && one.label === label && stands(one));
    if (!same) return { id: randomUUID(), chat: this.opened.key, anchor, label, note, state: "confirmed" };
    const notes = [...new Set([same.note, note])].filter(Boolean).join("\n");
    return { ...same, note: asNote(notes), state: "confirmed" };
  }

  private change(edit: { id: string; label?: string; note?: string }): Content {
    const annotation = this.named(edit.id);
    const [label, note] = [asLabel(edit.label ?? annotation.label), asNote(edit.note ?? annotation.note)];
    if (!label && !note && annotation.score === undefined) return { ...annotation, state: "removed" };
    // A label that a person chose is no longer a suggestion.
    return { ...annotation, label, note, state: label === annotation.label ? annotation.state : "confirmed" };
  }

  private overrule({ message, score, note }: { message: number; score: number; note?: string }): Content {
    const { key, chat, run } = this.opened;
    const anchor = this.anchors.at({ message });
    const reply = chat.messages[message];
    if (reply?.role !== "assistant") throw new Failure("Only a reply has a grade. Choose a reply.");
    if (!(score >= 0 && score <= 1)) throw new Failure("A score is a number from 0 to 1.");
    if (run?.error !== undefined)
      throw new Failure(
        "This conversation ended in an error, so it has no grade. Resume the run to play it again.",
      );
    const earlier = this.at({ message }).find((one) => one.score !== undefined);
    return {
      id: earlier?.id ?? this.idFor(anchor),
      chat: key,
      anchor,
      note: asNote(note),
      score,
      decisive: reply === decidingReply(chat.messages) || undefined,
      state: "confirmed",
    };
  }

  private suggest(suggestion: Suggestion): Content[] {
    const [anchor, label] = [this.anchors.at(suggestion), asLabel(suggestion.label)];
    const id = this.idFor(anchor, label);
    if (this.latest.some((one) => one.id === id) || this.at(suggestion).some((one) => one.label === label))
      return [];
    return [{ id, chat: this.opened.key, anchor, label, reason: suggestion.reason, state: "suggested" }];
  }

  /** The same on every branch, so that a merge leaves one. */
  private idFor(...parts: unknown[]): string {
    return fingerprint([this.opened.key, ...parts]).slice(0, 32);
  }
}

interface Step {
  ref: ChatRef;
  before: Revision | undefined;
  after: Revision;
}

const histories = new WeakMap<AnnotationStore, Step[]>();

const meaning = ({ label, note, score, state }: Revision) => JSON.stringify([label, note, score, state]);

export async function readAnnotated(ref: ChatRef): Promise<Answer<"chats/read">> {
  const { key, ...opened } = await openEntry(ref);
  const store = await annotationsOf(pathOf(ref));
  return { ...opened, annotations: new Anchors(opened.chat.messages).place(store.standing(key)) };
}

/** Keys are pressed faster than files are read, and must take effect in their order. */
const inOrder = pLimit(1);

export const editAnnotations = (ref: ChatRef, edit: AnnotationEdit): Promise<Annotation[]> =>
  inOrder(async () => {
    const opened = await openEntry(ref);
    const anchors = new Anchors(opened.chat.messages);
    const store = await annotationsOf(pathOf(ref));
    let steps: Step[] = [];
    await store.write(() => {
      const latest = store.latest(opened.key);
      steps = new Editor(opened, anchors, latest)
        .contentsOf(edit)
        .map((content) => {
          const before = latest.find(({ id }) => id === content.id);
          return { ref, before, after: revise(content, before) };
        })
        .filter(({ before, after }) => !before || meaning(before) !== meaning(after));
      return steps.map(({ after }) => after);
    });
    if (edit.type !== "suggest" && !histories.get(store)?.push(...steps)) histories.set(store, steps);
    return anchors.place(store.standing(opened.key));
  });

export const undoAnnotation = (path: string): Promise<ChatRef | null> =>
  inOrder(async () => {
    const store = await annotationsOf(path);
    const steps = histories.get(store) ?? [];
    const step = steps.at(-1);
    if (!step) return null;
    const { before, after } = step;
    await store.write(() => {
      const now = store.latest(after.chat).find(({ id }) => id === after.id);
      if (!now || meaning(now) !== meaning(after)) {
        steps.pop();
        throw new Failure(
          "That annotation has changed since, perhaps in another window, so it is left as it is.",
        );
      }
      return [revise(before ?? { ...after, state: "removed" }, now)];
    });
    // Only now, so that an undo which could not be written can be tried again.
    steps.pop();
    return step.ref;
  });
