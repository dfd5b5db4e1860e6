import type { ChatRef, TaskDraft } from "../../../server/protocol";
import { ask } from "./link";
import { Work } from "./work";

/** Tasks drafted from chats, which the user edits in place before any is written. */
export class Review {
  drafts: TaskDraft[] = [];
  readonly leftOut = new Set<TaskDraft>();
  readonly work: Work;

  constructor(
    readonly chats: ChatRef[],
    mayUseModel: boolean,
  ) {
    this.work = new Work({
      act: async (hooks) => {
        // Most chats need no model, and these drafts can be finished by hand if it fails.
        this.take(await ask("inspect/draftTasks", { chats }, hooks));
        const leans = this.drafts.some(({ turns }) => turns.some(({ state }) => state === "leaning"));
        if (leans && mayUseModel)
          this.take(await ask("inspect/draftTasks", { chats, rewritten: true }, hooks));
      },
    });
  }

  get kept(): TaskDraft[] {
    return this.drafts.filter((draft) => !this.leftOut.has(draft));
  }

  private take(drafts: TaskDraft[]): void {
    this.drafts = drafts;
    this.leftOut.clear();
  }
}
