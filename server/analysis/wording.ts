// The analysis in words: the verdict, and the notes that qualify it.
import { sum } from "simple-statistics";
import type { ViewName } from "../conversation/views";
import type { Manifest } from "../runs/format";
import { figure } from "../units";
import { findingOf, MEANINGFUL, pairedEffect, tasksNeeded } from "./intervals";
import { leadsOverSharded, type PairedTask } from "./pairing";
import type { Conditions, Summary } from "./types";

/** The share of a view's conversations that may be cut without a note. */
const MANY_CUT = 0.1;
/** A one-message score under this leaves next to nothing to lose. */
const FLOOR = 10;

const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;
const between = (low: number, high: number): string => `95% interval ${figure(low)} to ${figure(high)}`;

export function verdictOn(tasks: PairedTask[], views: ViewName[]): string {
  const missing = (["sharded", "cleaned"] as const).filter((view) => !views.includes(view));
  if (missing.length > 0)
    return `To measure what the model loses to its own earlier replies, run the ${missing.join(" and ")} ${missing.length > 1 ? "views" : "view"} too.`;

  const differences = leadsOverSharded("cleaned", tasks);
  if (differences.length === 0) {
    if (tasks.length > 0 && tasks.every(({ task }) => !task.expect))
      return 'Nothing can be graded, since no task has an "expect".';
    return tasks.some(({ failed }) => failed.length > 0)
      ? "Nothing is graded in every view yet, and some conversations ended in an error."
      : "Nothing is graded in every view yet.";
  }

  const { difference, low, high } = pairedEffect(differences);
  const size = counted(figure(Math.abs(difference)), "point");
  switch (findingOf({ low, high })) {
    case "positive":
      return `The model loses ${size} to its own earlier replies (${between(low, high)}).`;
    case "negative":
      return `The model is helped by its own earlier replies: it gains ${size} from them (${between(-high, -low)}).`;
    case "negligible":
      return `The model's own earlier replies have no meaningful effect: they move its score by less than ${MEANINGFUL} points (${between(low, high)}).`;
    case "undecided": {
      const seen =
        figure(difference) === 0
          ? "scores the same with and without"
          : difference > 0
            ? `loses ${size} to`
            : `gains ${size} from`;
      return `Too few tasks to tell: on ${counted(differences.length, "task")} the model ${seen} its own earlier replies, but the truth may be anything from a gain of ${figure(-low)} to a loss of ${figure(high)}, and about ${tasksNeeded(differences)} tasks are needed.`;
    }
  }
}

/** A log has no cleaned view, so it cannot tell what the model's own replies cost. */
export function verdictOnLog(views: Summary["views"]): string {
  const scores = Object.entries(views).flatMap(([view, { score }]) =>
    score === null ? [] : `${score.toFixed(1)} in ${view}`,
  );
  return scores.length > 0
    ? `The logged conversations score ${new Intl.ListFormat("en").format(scores)}.`
    : "No logged conversation has a grade.";
}

const tasksHave = (count: number): string => `${counted(count, "task")} ${count === 1 ? "has" : "have"}`;

function errorNote(tasks: PairedTask[]): string | false {
  const errors = sum(tasks.map(({ failed }) => failed.length));
  const dropped = sum(tasks.map((task) => task.dropped));
  const partners = dropped > 0 ? `, along with ${counted(dropped, "partner")} in other views` : "";
  return (
    errors > 0 &&
    `The scores leave out ${counted(errors, "conversation")} that ended in an error${partners}; resume the run to retry.`
  );
}

function floorNote({ full, cleaned, concat, shuffled }: Summary["views"]): string | false {
  const scores = [full, cleaned, concat, shuffled].flatMap((view) => view?.score ?? []);
  return (
    scores.length > 0 &&
    Math.max(...scores) < FLOOR &&
    "The model fails nearly every task even in one message, so it has little to lose; read a few replies, then try easier tasks or a stronger model."
  );
}

function cutNote(views: Summary["views"]): string | false {
  const shares = Object.entries(views)
    .filter(([, { cut, n }]) => cut > MANY_CUT * n)
    .map(([view, { cut, n }]) => `${figure((100 * cut) / n)}% of ${view}`);
  return (
    shares.length > 0 &&
    `A reply was cut at the token limit in ${new Intl.ListFormat("en").format(shares)} conversations, which were graded as they stood; raise the limit to rule it out as a cause.`
  );
}

export function notesOn(
  tasks: PairedTask[],
  views: Summary["views"],
  { protocol, logged }: Conditions,
): string[] {
  const played = logged ? [] : tasks;
  const unchecked = played.filter(({ task }) => !task.expect).length;
  const withoutFull = views.full ? played.filter(({ task }) => task.full === undefined).length : 0;
  const overruled = sum(tasks.map((task) => task.counted.filter((outcome) => outcome.overruled).length));
  return [
    errorNote(tasks),
    floorNote(views),
    cutNote(views),
    overruled > 0 &&
      `A person overruled the grade of ${counted(overruled, "conversation")}, and the scores follow that.`,
    unchecked > 0 && `${tasksHave(unchecked)} no "expect", and so no score.`,
    withoutFull > 0 &&
      `${tasksHave(withoutFull)} no "full" form, so the full view there is ${protocol === "lic" ? "its shards in one message" : "the cleaned conversation, run once"}.`,
  ].filter((note) => note !== false);
}

function regradingNote({ from, checks, unmatched, judge }: NonNullable<Manifest["regraded"]>): string {
  const how = `${checks ? ` by the checks of ${checks}` : ""}${judge ? `, with ${judge} as the judge` : ""}`;
  const rest = unmatched ? ` That file lacks ${counted(unmatched, "task")}, whose grading is unchanged.` : "";
  return `These are the replies of ${from}, graded again${how}.${rest}`;
}

export function notesOnOrigin({ model, regraded, settings, logged }: Manifest): string[] {
  const helpsItself = settings.protocol === "lic" && settings.helperModel === undefined && !logged;
  return [
    helpsItself &&
      "The model also played its own user and read its own replies; a stronger helper model does that better.",
    model.remoteHost !== undefined && `This is a cloud model: its prompts go to ${model.remoteHost}.`,
    regraded !== undefined && regradingNote(regraded),
  ].filter((note) => note !== false);
}
