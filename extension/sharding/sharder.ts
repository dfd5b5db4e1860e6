import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import type { SharderChoice, ShardingStep } from "../../server/protocol";
import { serverOf, type Servers } from "../servers";
import { isSet, setting } from "../settings";
import type { Worker } from "../worker";

/** The helper model, or else the model under test. None until the user has chosen one. */
export const shardingModel = (): string | undefined =>
  vscode.workspace.isTrusted
    ? setting("helperModel") || (isSet("model") ? setting("model") : undefined)
    : undefined;

type Work<T> = (
  common: { request: string; sharder?: SharderChoice },
  token: vscode.CancellationToken,
) => Promise<T>;

/** Runs the worker's sharding with a progress notification that can cancel it. */
export class Sharder {
  private readonly listeners = new Map<string, (step: ShardingStep) => void>();

  constructor(
    worker: Worker,
    private readonly servers: Servers,
  ) {
    worker.on("sharding/progress", ({ request, step }) =>
      this.listeners.get(request)?.(step),
    );
  }

  /** Undefined if it was cancelled before it had an answer. */
  async run<T>(model: string | undefined, work: Work<T>): Promise<T | undefined> {
    const sharder = model === undefined ? undefined : await this.choice(model);
    const request = randomUUID();
    const location = sharder ? vscode.ProgressLocation.Notification : vscode.ProgressLocation.Window;
    return vscode.window.withProgress({ location, cancellable: true }, async (progress, token) => {
      let shown = 0;
      this.listeners.set(request, ({ message, fraction, detail }) => {
        const percent = fraction === undefined ? undefined : Math.floor(100 * fraction);
        if (percent === undefined) return progress.report({ message });
        progress.report({ message: `${message}: ${detail ?? `${percent}%`}`, increment: percent - shown });
        shown = percent;
      });
      try {
        return await work({ request, sharder }, token);
      } catch (error) {
        if (token.isCancellationRequested) return undefined;
        throw error;
      } finally {
        this.listeners.delete(request);
      }
    });
  }

  private async choice(model: string): Promise<SharderChoice> {
    return {
      model,
      access: await this.servers.access(serverOf(model)),
      context: setting("context") ?? undefined,
      concurrency: setting("concurrency") ?? undefined,
    };
  }
}
