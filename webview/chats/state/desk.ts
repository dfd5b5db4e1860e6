import type {
  Annotation,
  AnnotationEdit,
  ChatRef,
  Expect,
  Failed,
  Imported,
  InspectorSetup,
  ReplyFacts,
  Target,
} from "../../../server/protocol";
import { plural } from "../../../server/units";
import { failureOf, store, stored } from "../../host";
import { Inspection } from "./inspection";
import { Library } from "./library";
import { ask, keyOf, redraw } from "./link";
import { Review } from "./review";
import { Work } from "./work";

type Layout = Record<"list" | "markdown", boolean>;

/** What the user is looking at and pointing at, and all that they can do to it. */
export class Desk {
  readonly library = new Library();
  setup: InspectorSetup | undefined;
  imported: Imported | undefined;
  inspection: Inspection | undefined;
  /** What a label would go on. */
  target: Target = {};
  /** A new object each time that the page should scroll to the target. */
  revealed: Target = {};
  prompt: "label" | "note" | "help" | undefined;
  review: Review | undefined;
  suggesting: Work | undefined;
  layout = stored<Layout>("layout", { list: true, markdown: true });
  failure: Failed | undefined;
  /** Says what a key did where nothing else shows it. */
  notice = "";
  /** Scores in place of a model whose server cannot. */
  private scorer = stored<string | undefined>("scorer", undefined);
  private readonly withWork = new Map<string, Inspection>();
  private queue = Promise.resolve();

  /** Acts run in order, so that keys pressed quickly each meet the chat that the last one left. */
  act(action: () => unknown): void {
    this.queue = this.queue.then(() => {
      [this.failure, this.notice] = [undefined, ""];
      return this.attempt(action);
    });
  }

  /** Shows an error rather than throwing it. */
  async attempt(action: () => unknown): Promise<void> {
    try {
      await action();
    } catch (error) {
      this.failure = failureOf(error);
    }
    redraw();
  }

  readonly refresh = (): void => {
    this.queue = this.queue.then(() => this.attempt(() => this.load()));
  };

  set(change: Partial<Pick<Desk, "prompt" | "review" | "imported" | "failure" | "target">>): void {
    Object.assign(this, change);
    redraw();
  }

  toggle(part: keyof Layout): void {
    this.layout = { ...this.layout, [part]: !this.layout[part] };
    store("layout", this.layout);
    redraw();
  }

  async open(ref: ChatRef): Promise<void> {
    const left = this.inspection;
    if (left?.hasWork) this.withWork.set(keyOf(left.ref), left);
    const stays = left && keyOf(left.ref) === keyOf(ref);
    this.inspection = await Inspection.open(ref, stays ? left : this.withWork.get(keyOf(ref)));
    if (this.inspection !== left) this.pointAt({});
    this.library.current = ref;
    store("chat", ref);
    redraw();
    await this.library.load();
  }

  async step(direction: "next" | "previous" | "unlabelled"): Promise<void> {
    const found = await ask("chats/next", {
      filter: this.library.filter,
      after: this.inspection?.ref,
      unlabelled: direction === "unlabelled",
      backwards: direction === "previous",
    });
    if (found) await this.open(found.ref);
    else
      this.notice = direction === "unlabelled" ? "Every chat in the list has a label." : "No chat matches.";
  }

  pointAt(target: Target): void {
    this.target = this.revealed = target;
    redraw();
  }

  /** Before the first message comes the chat as a whole. */
  move(by: number): void {
    const last = (this.inspection?.opened.chat.messages.length ?? 0) - 1;
    const message = Math.min((this.target.message ?? -1) + by, last);
    getSelection()?.removeAllRanges();
    this.pointAt(message < 0 ? {} : { message });
  }

  /** In a heat map, a span is also traced to the reply that it came from. */
  select(target: Target): void {
    this.set({ target });
    const { inspection } = this;
    const reply = inspection?.replies.get(target.message ?? -1);
    if (
      target.span &&
      reply &&
      reply.turn > 1 &&
      inspection?.heatShown &&
      inspection.heat?.state === "scored"
    )
      inspection.traceSpan(reply, target.span, this.scorer);
  }

  /** Does something to the reply pointed at, or else to the last one. */
  withReply<Result>(action: (inspection: Inspection, reply: ReplyFacts) => Result): Result | undefined {
    const { inspection } = this;
    const reply = inspection?.replies.get(this.target.message ?? -1) ?? inspection?.lastReply;
    if (!inspection || !reply) return undefined;
    if (reply.message !== this.target.message) this.pointAt({ message: reply.message });
    return action(inspection, reply);
  }

  /** Those on exactly the target. */
  get annotations(): Annotation[] {
    const { message, span } = this.target;
    const ofMessage = this.inspection?.annotations.get(message) ?? [];
    return ofMessage.filter(
      (one) => !one.detached && one.span?.start === span?.start && one.span?.end === span?.end,
    );
  }

  /** The annotation that holds the target's note, or that would. */
  get noted(): Annotation | undefined {
    const confirmed = this.annotations.filter(({ suggested }) => !suggested);
    return confirmed.find(({ note }) => note) ?? confirmed.at(-1);
  }

  async edit(edit: AnnotationEdit): Promise<void> {
    const { inspection } = this;
    if (!inspection) return;
    inspection.annotate(await ask("annotations/edit", { ref: inspection.ref, edit }));
    redraw();
    await this.library.load();
  }

  toggleLabel(label: string): Promise<void> {
    const given = this.annotations.find((one) => one.label === label && !one.suggested);
    return this.edit(given ? { type: "remove", id: given.id } : { type: "add", label, ...this.target });
  }

  async note(note: string): Promise<void> {
    const { noted } = this;
    if (!noted) return note ? this.edit({ type: "add", note, ...this.target }) : undefined;
    const saysMore = note !== "" || noted.label !== undefined || noted.score !== undefined;
    return this.edit(saysMore ? { type: "change", id: noted.id, note } : { type: "remove", id: noted.id });
  }

  /** Settles the suggestion on the message pointed at, or else the chat's first. */
  async settleSuggestion(type: "accept" | "remove"): Promise<void> {
    const open = [...(this.inspection?.annotations.values() ?? [])]
      .flat()
      .filter(({ suggested }) => suggested);
    const suggestion = open.find(({ message }) => message === this.target.message) ?? open[0];
    if (!suggestion) return void (this.notice = "This chat has no suggested label.");
    this.pointAt({ message: suggestion.message });
    await this.edit({ type, id: suggestion.id });
  }

  /** Turns the grade round, or takes that back. */
  overrule({ message, grade }: ReplyFacts): Promise<void> {
    const given = this.inspection?.annotations.get(message)?.find(({ score }) => score !== undefined);
    const score = grade && grade.score < 1 ? 1 : 0;
    return this.edit(given ? { type: "remove", id: given.id } : { type: "overrule", message, score });
  }

  async undo(): Promise<void> {
    const ref = await ask("annotations/undo", {});
    if (ref) await this.open(ref);
    this.notice = ref ? "Undone." : "Nothing to undo.";
  }

  suggest(chats: ChatRef[]): void {
    this.suggesting?.stop();
    this.suggesting = new Work({
      act: async ({ signal }) => {
        const { suggested } = await ask("inspect/suggest", { chats }, { signal });
        this.notice = suggested ? `${plural(suggested, "label")} suggested.` : "Nothing new to suggest.";
        this.refresh();
      },
    });
  }

  askCheck(): void {
    this.inspection?.askCheck(true);
    this.pointAt({});
  }

  blame(expect: Expect | undefined, samples?: number): void {
    this.inspection?.findCulprit({ expect, samples }, this.refresh);
  }

  toggleHeat(): void {
    const { inspection } = this;
    if (!inspection) return;
    inspection.heatShown = !inspection.heatShown;
    if (inspection.heatShown && inspection.heat?.state !== "scored" && !inspection.heating?.working)
      this.measureHeat();
    // The last reply is the one that went wrong.
    const message = this.target.message ?? inspection.lastReply?.message;
    if (inspection.heatShown) this.pointAt({ message });
    redraw();
  }

  measureHeat(scorer = this.scorer): void {
    this.scoreWith(scorer);
    this.inspection?.measureHeat(scorer, this.refresh);
  }

  async chooseModel(): Promise<boolean> {
    const chosen = await ask("inspector/mend", { remedy: "choose-model" });
    if (chosen) this.scoreWith(undefined);
    return chosen;
  }

  /** The ticked chats, or else the open one. */
  get chosen(): ChatRef[] {
    const { selected, current } = this.library;
    return selected.size > 0 ? [...selected.values()] : current ? [current] : [];
  }

  makeTasks(chats: ChatRef[]): void {
    this.review?.work.stop();
    this.set({ review: chats.length > 0 ? new Review(chats, this.setup?.trusted === true) : undefined });
  }

  private scoreWith(model: string | undefined): void {
    this.scorer = model;
    store("scorer", model);
  }

  private async load(): Promise<void> {
    const { arrival, path } = (this.setup = await ask("inspector/setup", null));
    // After a reload, the extension finds a run by this.
    store("folder", path);
    this.imported = arrival?.imported ?? this.imported;
    const wanted = arrival?.chat ?? this.library.current ?? stored<ChatRef | undefined>("chat", undefined);
    try {
      if (wanted) return await this.open(wanted);
    } catch {
      // It has left the file. If the whole file cannot be read, the list says so.
      this.inspection = this.library.current = undefined;
    }
    await this.library.load();
    const first = this.library.list?.rows[0];
    if (first) await this.open(first.ref);
  }
}
