import type { Failed, ModelStep, Preparation, Remedy } from "../../../server/protocol";
import { failureOf } from "../../host";
import { ask, redraw } from "./link";

interface Hooks {
  signal: AbortSignal;
  onProgress: (step: ModelStep) => void;
}

interface Plan {
  act: (hooks: Hooks) => Promise<void>;
  onStep?: (step: ModelStep) => void;
  /** Where it is not the tab's model, so that a remedy mends the right server. */
  model?: string;
}

/** Something slow that starts at once, and can be stopped, mended and tried again. */
export class Work {
  state: "working" | "done" | "stopped" | Failed = "working";
  progress: Preparation | undefined;
  private cancellation = new AbortController();

  constructor(private readonly plan: Plan) {
    void this.start();
  }

  get working(): boolean {
    return this.state === "working";
  }

  async start(): Promise<void> {
    const { signal } = (this.cancellation = new AbortController());
    [this.state, this.progress] = ["working", undefined];
    redraw();
    const onProgress = (step: ModelStep) => {
      if (signal.aborted) return;
      this.progress = "progress" in step ? step.progress : undefined;
      this.plan.onStep?.(step);
      redraw();
    };
    try {
      await this.plan.act({ signal, onProgress });
      this.state = "done";
    } catch (error) {
      this.state = signal.aborted ? "stopped" : failureOf(error);
    }
    redraw();
  }

  stop(): void {
    this.cancellation.abort();
  }

  async mend(remedy: Remedy): Promise<void> {
    if (await ask("inspector/mend", { remedy, model: this.plan.model })) await this.start();
  }
}
