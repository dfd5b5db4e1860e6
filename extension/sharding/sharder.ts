import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import type { Preparation, ShardedPrompt, SharderChoice, ShardingStep } from "../../server/protocol";
import type { Services } from "../feature";
import { askModel } from "../modelPicker";
import { withProgress } from "../progress";
import { serverOf } from "../servers";
import { isSet, setting } from "../settings";
import { ensureTrusted } from "../workspace";

const CHOSEN = "sharding.model";

type Work<T> = (
  common: { request: string; sharder?: SharderChoice },
  token: vscode.CancellationToken,
) => Promise<T>;

/** Runs the worker's sharding with a progress notification that can cancel it. */
export class Sharder {
  private readonly listeners = new Map<string, (step: ShardingStep) => void>();

  constructor(private readonly services: Services) {
    services.worker.on("sharding/progress", ({ request, step }) => this.listeners.get(request)?.(step));
  }

  /** The last one chosen for sharding, or else the helper, or else the model under test, if there is one. */
  get model(): string | undefined {
    if (!vscode.workspace.isTrusted) return undefined;
    const configured = setting("helperModel") || (isSet("model") ? setting("model") : undefined);
    return this.services.context.globalState.get<string>(CHOSEN) ?? configured;
  }

  /** Leaves the model under test as it is, since a larger one shards better. */
  async chooseModel(): Promise<string | undefined> {
    const { worker, servers, context } = this.services;
    const model = ensureTrusted() ? await askModel(worker, servers, "Model to shard with") : undefined;
    if (model) await context.globalState.update(CHOSEN, model);
    return model;
  }

  draft(prompt: string, model: string | undefined): Promise<ShardedPrompt | undefined> {
    const { worker } = this.services;
    return this.run(model, (common, token) => worker.call("sharding/draft", { ...common, prompt }, token));
  }

  /** Undefined if it was cancelled before it had an answer. */
  async run<T>(model: string | undefined, work: Work<T>): Promise<T | undefined> {
    const sharder = model === undefined ? undefined : await this.choice(model);
    const request = randomUUID();
    const location = sharder ? vscode.ProgressLocation.Notification : vscode.ProgressLocation.Window;
    const follow = (show: (step: Preparation) => void) => {
      this.listeners.set(request, ({ message, fraction, detail }) =>
        show({ message: detail ? `${message}: ${detail}` : message, fraction }),
      );
      return new vscode.Disposable(() => this.listeners.delete(request));
    };
    return withProgress({ location, follow }, (token) => work({ request, sharder }, token));
  }

  private async choice(model: string): Promise<SharderChoice> {
    return {
      model,
      access: await this.services.servers.access(serverOf(model)),
      context: setting("context") ?? undefined,
      concurrency: setting("concurrency") ?? undefined,
    };
  }
}
