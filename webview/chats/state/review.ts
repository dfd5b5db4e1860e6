import type { ChatRef, DraftTurn, TaskDraft } from "../../../server/protocol";
import { ask } from "./link";
import { Work } from "./work";

const awaitsRewriting = ({ state, text, original }: DraftTurn) => state === "leaning" && text === original;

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
        if (this.drafts.length === 0) this.drafts = await ask("inspect/draftTasks", { chats }, hooks);
        if (mayUseModel && this.drafts.some(({ turns }) => turns.some(awaitsRewriting)))
          this.takeRewritten(await ask("inspect/draftTasks", { chats, rewritten: true }, hooks));
      },
    });
  }

  get kept(): TaskDraft[] {
    return this.drafts.filter((draft) => !this.leftOut.has(draft));
  }

  /** What the user changed between two tries stays. */
  private takeRewritten(rewritten: TaskDraft[]): void {
    for (const [index, draft] of this.drafts.entries())
      draft.turns = draft.turns.map((turn, place) => {
        const other = rewritten[index]?.turns[place];
        return awaitsRewriting(turn) && other?.original === turn.original ? other : turn;
      });
  }
}
