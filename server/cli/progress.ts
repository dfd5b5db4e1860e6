import { Presets, SingleBar } from "cli-progress";
import type { JobStatus, RunProgress } from "../protocol";
import { duration } from "../units";

const LOG_INTERVAL_MS = 15_000;
export const WATCH_MS = 500;

const timeLeft = (seconds: number | null): string => (seconds ? `, about ${duration(seconds)} left` : "");

/** On stderr: a bar on a terminal, and a line now and then in a log. */
export class ProgressDisplay {
  private bar: SingleBar | undefined;
  private stage = "";

  showRun(progress: RunProgress): void {
    if (progress.phase === "preparing") return this.show(progress.message, progress.fraction);
    const { calls, totalCalls, secondsLeft } = progress;
    if (calls === totalCalls && !this.bar) return;
    this.show("Running", calls / totalCalls, `${calls} of ${totalCalls} calls${timeLeft(secondsLeft)}`);
  }

  showJob({ step, lastStep, phase, secondsLeft }: JobStatus, prefix = ""): void {
    if (!phase) return;
    if (step === 0 || step === lastStep) return this.show(prefix + phase.message, phase.fraction);
    this.show(`${prefix}Training`, step / lastStep, `step ${step} of ${lastStep}${timeLeft(secondsLeft)}`);
  }

  show(stage: string, fraction?: number, detail = ""): void {
    if (stage !== this.stage) {
      this.close();
      this.stage = stage;
      if (fraction === undefined) return console.error(stage);
    }
    if (fraction === undefined) return;
    if (this.bar) return this.bar.update(fraction, { detail });
    this.bar = new SingleBar(
      {
        format: "{stage} {bar} {percentage}% {detail}",
        barsize: 24,
        noTTYOutput: true,
        notTTYSchedule: LOG_INTERVAL_MS,
        linewrap: true,
      },
      Presets.shades_classic,
    );
    this.bar.start(1, fraction, { stage, detail });
  }

  close(): void {
    this.bar?.stop();
    this.bar = undefined;
  }
}

/** For work whose progress is read from its folder. A look that fails only leaves the display as it was. */
export function watching(
  work: Promise<void>,
  look: (display: ProgressDisplay) => Promise<void>,
): Promise<void> {
  const display = new ProgressDisplay();
  const watcher = setInterval(() => void look(display).catch(() => undefined), WATCH_MS);
  return work.finally(() => {
    clearInterval(watcher);
    display.close();
  });
}
