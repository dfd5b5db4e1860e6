// A run's conversations, as chats.
import { Failure } from "../failure";
import type { OpenedChat } from "../protocol";
import { decidingTurn, type Result, systemOf } from "../runs/format";
import type { Run } from "../runs/open";
import type { Task } from "../tasks/task";
import type { Chat, ChatMessage } from "./chat";
import { type Collection, conversationId, type Entry } from "./collection";

/** Of several tries that each began afresh, the one that gave the score. */
function turnsOf({ turns }: Result) {
  const deciding = decidingTurn(turns);
  const start = turns.slice(0, deciding && turns.indexOf(deciding) + 1).findLastIndex(({ fresh }) => fresh);
  const end = turns.findIndex(({ fresh }, index) => fresh && index > start);
  return turns.slice(Math.max(0, start), end < 0 ? undefined : end);
}

function messagesOf(result: Result, system: string | undefined): ChatMessage[] {
  const exchanges = turnsOf(result).flatMap(({ user, reply, reasoning, grade, kind, cut }): ChatMessage[] => [
    { role: "user", content: user },
    { role: "assistant", content: reply, reasoning, grade, kind, cut: cut || undefined },
  ]);
  return system ? [{ role: "system", content: system }, ...exchanges] : exchanges;
}

export class RunChats implements Collection {
  readonly entries = new Map<string, Entry>();
  readonly skipped = [];
  private readonly tasks: Map<string, Task>;

  private constructor(
    private readonly run: Run,
    readonly file: string,
  ) {
    this.tasks = new Map(run.tasks.map((task) => [task.id, task]));
  }

  /** By task, then by view and sample, whatever the order in which they were finished. */
  static async open(run: Run): Promise<RunChats> {
    const index = new RunChats(run, run.resultsPath);
    const { views, model } = run.manifest.settings;
    const ranks = new Map(run.tasks.map(({ id }, rank) => [id, rank]));
    const rankOf = (task: string) => ranks.get(task) ?? 0;
    const outcomes = (await run.outcomes()).sort(
      (a, b) =>
        rankOf(a.task) - rankOf(b.task) ||
        views.indexOf(a.view) - views.indexOf(b.view) ||
        a.sample - b.sample,
    );
    for (const { task, view, sample, sameAs, score, turns } of outcomes) {
      const ref = { folder: run.path, task, view, sample };
      const id = conversationId(ref);
      index.entries.set(id, {
        ref,
        id,
        key: conversationId({ ...ref, view: sameAs ?? view }),
        title: titleOf(ref),
        source: view,
        model,
        turns,
        score: score ?? undefined,
      });
    }
    return index;
  }

  async read({ ref, id }: Entry): Promise<OpenedChat> {
    const result = "folder" in ref ? await this.run.result(ref) : undefined;
    const task = result && this.tasks.get(result.task);
    if (!result || !task) throw new Failure(`${this.run.path} no longer has the conversation ${id}.`);
    const { settings } = this.run.manifest;
    return { chat: this.chatOf(result, task), run: { task, settings, error: result.error } };
  }

  async *chats(): AsyncGenerator<Chat> {
    for await (const result of this.run.results()) {
      const task = this.tasks.get(result.task);
      if (task) yield this.chatOf(result, task);
    }
  }

  private chatOf(result: Result, task: Task): Chat {
    const { settings, created } = this.run.manifest;
    return {
      id: conversationId(result),
      title: titleOf(result),
      time: created,
      source: result.view,
      model: settings.model,
      score: result.error === undefined ? decidingTurn(result.turns)?.grade?.score : undefined,
      expect: task.expect,
      tools: task.tools,
      messages: messagesOf(result, systemOf(task, settings)),
    };
  }
}

const titleOf = ({ task, view, sample }: Pick<Result, "task" | "view" | "sample">): string =>
  `${task}, ${view}, sample ${sample + 1}`;
