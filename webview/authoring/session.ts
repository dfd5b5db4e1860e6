// Keeps the page and the text in step. Requests go one at a time, so each edit builds on the one before.
import type {
  FormPage,
  FormTarget,
  PageParams,
  ShownTask,
  TaskEdit,
  TaskForm,
  ViewName,
} from "../../server/protocol";
import { requester } from "../host";
import { flushFields } from "./Field";

export const ask = requester<FormPage>();

export interface Snapshot extends TaskForm {
  /** Changes when the form turns to another task. */
  visit: number;
}

const isSameText = (a: FormTarget, b: FormTarget): boolean =>
  a.json === b.json && a.place === b.place && a.twins === b.twins;

/** Lines above may come and go, and an edit may change the id, but seldom both at once. */
const isSameTask = (a: ShownTask | undefined, b: ShownTask | undefined): boolean =>
  a?.index === b?.index || (a?.id !== undefined && a.id === b?.id);

export class Session {
  private snapshot: Snapshot = { count: 0, visit: 0 };
  /** Edits that wait in the queue share it with the one that is under way, which moves it on. */
  private aim: { target: FormTarget } | undefined;
  private queue: Promise<unknown> = Promise.resolve();
  private isReadQueued = false;

  constructor(
    public view: ViewName,
    private readonly show: (snapshot: Snapshot) => void,
    private readonly fail: (error: unknown) => void,
  ) {}

  /** After the text or the cursor has changed. */
  refresh(): void {
    if (this.isReadQueued) return;
    this.isReadQueued = true;
    this.enqueue(() => {
      this.isReadQueued = false;
      return this.read();
    }).catch(this.fail);
  }

  /** Settles once the form shows the result. */
  edit(edits: TaskEdit[]): Promise<void> {
    const { aim } = this;
    return this.enqueue(async () => {
      try {
        if (aim) aim.target = await ask("form/edit", { target: aim.target, edits });
      } finally {
        await this.read();
      }
    });
  }

  /** Asks the editor for something, once all that was typed is in the text. */
  request<Method extends keyof FormPage>(method: Method, params: PageParams<FormPage[Method]>): void {
    flushFields();
    this.enqueue(() => ask(method, params)).catch(this.fail);
  }

  private enqueue<Result>(work: () => Promise<Result>): Promise<Result> {
    const done = this.queue.then(work);
    this.queue = done.catch(() => undefined);
    return done;
  }

  private async read(): Promise<void> {
    const form = await ask("tasks/form", { view: this.view });
    const target = form.shown?.target;
    if (!target || !this.aim || !isSameText(target, this.aim.target)) {
      // What is being typed was meant for the text as it was.
      flushFields();
      this.aim = target && { target };
    }
    const { visit, shown } = this.snapshot;
    this.snapshot = { ...form, visit: isSameTask(shown, form.shown) ? visit : visit + 1 };
    this.show(this.snapshot);
  }
}
