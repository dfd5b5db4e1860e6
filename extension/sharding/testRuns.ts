// Runs what is chosen in the Test Explorer: one ordinary run for each file, with results as they arrive.
import * as vscode from "vscode";
import type { TestOutcome, ViewName } from "../../server/protocol";
import { asFailure } from "../failures";
import type { Services } from "../feature";
import { views } from "../runs/setup";
import { isSet, reach, runSettings } from "../settings";
import { savedWorkspaceOf } from "../target";
import { throttled } from "../throttle";
import type { TestTree } from "./testTree";

/** For each message, the editor rebuilds its list of all started tests, so a large run has few of both. */
const MOST_MESSAGES = 100;
const MOST_STARTED = 1000;

export function addProfiles(tree: TestTree, services: Services): void {
  for (const view of Object.keys(views) as ViewName[]) {
    const isDefault = view === "sharded";
    tree.controller.createRunProfile(
      isDefault ? "Contaminated, against cleaned" : view.charAt(0).toUpperCase() + view.slice(1),
      vscode.TestRunProfileKind.Run,
      (request) => new TestRun(tree, services, view, request).play(),
      isDefault,
    );
  }
}

/** The diff calls its sides expected and actual, and does not wrap their lines. */
const side = (title: string, reply: string): string =>
  `${title}:\n\n${reply.replace(/(?=.{61})(.{1,60}) /g, "$1\n")}`;

function messageFor(
  { message, reply = "", cleanedReply }: TestOutcome,
  item: vscode.TestItem,
): vscode.TestMessage {
  const shown =
    cleanedReply === undefined
      ? new vscode.TestMessage(`${message}\n\n${reply}`.trim())
      : vscode.TestMessage.diff(message, side("Cleaned", cleanedReply), side("Contaminated", reply));
  if (item.uri && item.range) shown.location = new vscode.Location(item.uri, item.range.start);
  return shown;
}

class TestRun {
  private readonly run;
  private failures = 0;

  constructor(
    private readonly tree: TestTree,
    private readonly services: Services,
    private readonly view: ViewName,
    private readonly request: vscode.TestRunRequest,
  ) {
    this.run = tree.controller.createTestRun(request);
  }

  async play(): Promise<void> {
    const { remedies } = this.services;
    try {
      for (const [file, chosen] of await this.chosenByFile()) {
        const workspace = file.uri && (await savedWorkspaceOf(file.uri));
        if (!workspace || (!isSet("model") && !(await remedies.apply("choose-model")))) return;
        if (this.run.token.isCancellationRequested) return;
        await this.playFile(file, workspace, await this.itemsOf(file, chosen));
      }
    } finally {
      if (this.failures > MOST_MESSAGES)
        this.say(
          `Only the first ${MOST_MESSAGES} failures have details. Run another task alone to see its replies.`,
        );
      this.run.end();
    }
  }

  /** A file that is chosen whole is in its own set. */
  private async chosenByFile(): Promise<Map<vscode.TestItem, Set<vscode.TestItem>>> {
    const { include, exclude } = this.request;
    if (!include) await this.tree.discover();
    const byFile = new Map<vscode.TestItem, Set<vscode.TestItem>>();
    for (const item of include ?? Array.from(this.tree.controller.items, ([, file]) => file)) {
      const file = item.parent ?? item;
      if (!exclude?.includes(file)) byFile.set(file, (byFile.get(file) ?? new Set()).add(item));
    }
    return byFile;
  }

  /** By task. */
  private async itemsOf(
    file: vscode.TestItem,
    chosen: Set<vscode.TestItem>,
  ): Promise<Map<string, vscode.TestItem>> {
    await this.tree.load(file);
    const excluded = new Set(this.request.exclude);
    const items = new Map<string, vscode.TestItem>();
    for (const [, item] of file.children) {
      const entry = this.tree.entryOf(item);
      if (!entry || excluded.has(item) || !(chosen.has(file) || chosen.has(item))) continue;
      if (entry.hasCheck) items.set(entry.id, item);
      else {
        this.run.skipped(item);
        this.say(`${entry.id} is skipped: it has no "expect", and so cannot pass or fail.`);
      }
    }
    if (chosen.has(file) && typeof file.error === "string")
      this.run.errored(file, new vscode.TestMessage(file.error));
    return items;
  }

  private async playFile(
    file: vscode.TestItem,
    workspace: vscode.Uri,
    pending: Map<string, vscode.TestItem>,
  ) {
    if (!file.uri || pending.size === 0) return;
    const { worker, runner, remedies } = this.services;
    const { view, run } = this;
    const experiment = {
      tasks: file.uri.fsPath,
      only: [...pending.keys()],
      ...reach(workspace),
      settings: { ...runSettings(), views: view === "sharded" ? [view, "cleaned" as const] : [view] },
    };
    const subscriptions: vscode.Disposable[] = [];
    try {
      const { folder } = await worker.call("runs/plan", { experiment, workspace: workspace.fsPath });
      if (run.token.isCancellationRequested) return;
      let reading = Promise.resolve();
      const read = (last: boolean) =>
        (reading = reading.then(async () => {
          for (const outcome of await worker.call("sharding/tests", { folder, view, last }))
            this.show(outcome, pending);
        }));
      // A read is not waited for: one that queued behind the run's set-up would earn a pause four times as long.
      // A failure stays in `reading`, and comes out of the last read.
      const look = throttled(300, () => {
        if (runner.working(folder)) read(false).catch(() => undefined);
      });
      subscriptions.push(
        run.token.onCancellationRequested(() => runner.stop(folder)),
        runner.onDidChange((attempt) => attempt.folder === folder && look()),
      );
      for (const item of pending.values()) run[pending.size > MOST_STARTED ? "enqueued" : "started"](item);
      const { activity, models } = await runner.start(experiment, folder);
      await read(true);
      if (activity.state === "budget") this.say("The token budget is spent. Resume the run under Runs.");
      if (activity.state !== "failed") return;
      this.fail(pending, activity.message);
      void remedies.notify(activity, models);
    } catch (error) {
      this.fail(pending, asFailure(error).message);
    } finally {
      vscode.Disposable.from(...subscriptions).dispose();
    }
  }

  private show(outcome: TestOutcome, pending: Map<string, vscode.TestItem>): void {
    const item = pending.get(outcome.task);
    if (!item) return;
    pending.delete(outcome.task);
    this.say(`${outcome.task}: ${outcome.message}`);
    if (outcome.state === "passed") this.run.passed(item);
    else this.run[outcome.state](item, ++this.failures > MOST_MESSAGES ? [] : messageFor(outcome, item));
  }

  private fail(pending: Map<string, vscode.TestItem>, message: string): void {
    for (const task of pending.keys()) this.show({ task, state: "errored", message }, pending);
  }

  /** The output is a terminal, which would obey a reply's control codes. */
  private say(line: string): void {
    this.run.appendOutput(`${line.replace(/\p{Cc}+/gu, " ")}\r\n`);
  }
}
