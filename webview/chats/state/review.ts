import type { ChatRef, TaskDraft } from "../../../server/protocol";
import { ask } from "./link";
import { Work } from "./work";

/** Tasks drafted from chats, which the user edits in place before any is written. */
export class Review {
  drafts: TaskDraft[] = [];
  readonly leftOut = new Set<TaskDraft>();
  readonly work: Work;

  constructor(readonly chats: ChatRef[]) {
    this.work = new Work({
      act: async (hooks) => void (this.drafts = await ask("inspect/draftTasks", { chats }, hooks)),
    });
  }

  get kept(): TaskDraft[] {
    return this.drafts.filter((draft) => !this.leftOut.has(draft));
  }
}
