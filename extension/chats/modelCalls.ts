import { randomUUID } from "node:crypto";
import type { ModelCall, ModelStep, SettingsInput } from "../../server/protocol";
import type { Services } from "../feature";

const events = ["inspect/progress", "inspect/text", "inspect/reply", "inspect/blaming"] as const;

/** Gives a call of the worker its addresses and keys, and passes its events on to whoever made it. */
export class ModelCalls {
  private readonly listeners = new Map<string, (step: ModelStep) => void>();

  constructor(private readonly services: Pick<Services, "worker" | "servers">) {
    for (const event of events) services.worker.on(event, (step) => this.listeners.get(step.request)?.(step));
  }

  async make<Result>(
    settings: SettingsInput,
    report: (step: ModelStep) => void,
    call: (model: ModelCall) => Promise<Result>,
  ): Promise<Result> {
    const request = randomUUID();
    this.listeners.set(request, report);
    try {
      return await call({ request, settings, execution: await this.services.servers.execution(settings) });
    } finally {
      this.listeners.delete(request);
    }
  }
}
