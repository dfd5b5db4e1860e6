// What a job's events add up to.
import { mean } from "simple-statistics";
import type { Preparation } from "../backends/backend";
import type { Job, JobEvent, ShownLesson, StepFigures, Validation } from "./format";
import { isValidated } from "./schedule";

const RECENT_STEPS = 10;

export class History {
  starts = 0;
  steps: StepFigures[] = [];
  validations: Validation[] = [];
  lessons: ShownLesson[] = [];
  phase: Preparation | undefined;
  halted: string | undefined;
  ending: Extract<JobEvent, { type: "stopped" | "failed" | "finished" }> | undefined;

  add(event: JobEvent): void {
    switch (event.type) {
      case "started":
        this.starts++;
        this.steps = this.steps.filter(({ step }) => step <= event.step);
        this.validations = this.validations.filter(({ step }) => step <= event.step);
        this.ending = this.phase = undefined;
        break;
      case "phase":
        this.phase = { message: event.message, fraction: event.fraction };
        break;
      case "step": {
        const { lessons, ...figures } = event;
        this.steps.push(figures);
        // A preservation step has nothing to compare: both sides see the same.
        if (figures.loss.answer !== undefined || this.lessons.length === 0) this.lessons = lessons;
        break;
      }
      case "validation":
        this.validations.push(event);
        break;
      case "halted":
        this.halted = event.reason;
        break;
      default:
        this.ending = event;
    }
  }

  get step(): number {
    return this.steps.at(-1)?.step ?? 0;
  }

  /** The rest of training, of validation, and the test before and after. */
  secondsLeft({ recipe, splits }: Job): number | null {
    const validation = this.validations.at(-1);
    if (this.steps.length === 0 || !validation) return null;
    const test = (2 * validation.seconds * splits.test) / splits.validation;
    if (this.halted !== undefined || validation.step === recipe.steps)
      return test * (1 - (this.phase?.fraction ?? 0));
    let seconds =
      test + (recipe.steps - this.step) * mean(this.steps.slice(-RECENT_STEPS).map((step) => step.seconds));
    for (let step = validation.step + 1; step <= recipe.steps; step++) {
      if (isValidated(step, recipe)) seconds += validation.seconds;
    }
    return seconds;
  }
}
