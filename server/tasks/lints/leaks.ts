// An answer that a shard gives away. A given may equal the answer by chance, so a match alone proves nothing.
import { quote } from "../../grading/verdict";
import { carriesNumber } from "../facts";
import type { Finding } from "../problems";
import type { Span } from "../records";
import type { TaskLine } from "../task";

const announcement =
  /(?:\b(?:answer|result|solution)(?: is| was| should be| will be| would be|:)|####)[ :*"'$€£]{0,4}$/i;
const calculation = /\d[^=]{0,20}= ?[$€£]?$/;
const precedes = (cue: RegExp, text: string, start: number): boolean =>
  cue.test(text.slice(Math.max(0, start - 32), start));

function occurrences(text: string, part: string, isWhole: (span: Span) => boolean): Span[] {
  const spans: Span[] = [];
  for (let start = text.indexOf(part); start >= 0; start = text.indexOf(part, start + part.length)) {
    const span = { start, end: start + part.length };
    if (isWhole(span)) spans.push(span);
  }
  return spans;
}

function numberIn(shard: string, answer: number, isTold: (answer: number) => boolean): Span | undefined {
  const forms =
    Math.abs(answer) < 1000
      ? [String(answer)]
      : [String(answer), String(answer).replace(/\B(?=(\d{3})+$)/g, ",")];
  const standsAlone = ({ start, end }: Span) =>
    !/[\w.,/:-]/.test(shard.charAt(start - 1)) && !/^(?:\w|[.,/:]\d)/.test(shard.slice(end, end + 2));
  const spans = forms.flatMap((form) => occurrences(shard, form, standsAlone));
  const [first] = spans;
  if (!first) return undefined;
  if (!isTold(answer)) return first;
  return spans.find(
    ({ start }) => precedes(announcement, shard, start) || precedes(calculation, shard, start),
  );
}

function textIn(shard: string, answer: string, isTold: boolean): Span | undefined {
  const lower = shard.toLowerCase();
  // "The answer is yes or no" only lists the choices.
  const standsAlone = ({ start, end }: Span) =>
    !/\w/.test(lower.charAt(start - 1)) &&
    !/^(?:\w|["']?,? or |["']?, \S+,? or |["']? if )/.test(lower.slice(end, end + 24));
  return occurrences(lower, answer.trim().toLowerCase(), standsAlone).find(
    ({ start }) => precedes(announcement, lower, start) || !isTold,
  );
}

/** What `full` tells is looked up once, however many shards there are. */
function leakFinder({ expect = {}, full }: TaskLine): (shard: string) => Span | undefined {
  const { number, equals, contains = [], sql } = expect;
  const isInFull = (text: string | undefined) =>
    text === undefined ? undefined : full?.toLowerCase().includes(text.trim().toLowerCase());
  const [tellsEquals = true, tellsQuery = false] = [equals, sql?.query].map(isInFull);
  let tellsNumber: boolean | undefined;
  const isTold = (answer: number) => (tellsNumber ??= full === undefined || carriesNumber(full, answer));
  return (shard) =>
    (number === undefined ? undefined : numberIn(shard, number, isTold)) ??
    (equals === undefined ? undefined : textIn(shard, equals, tellsEquals)) ??
    (sql && textIn(shard, sql.query, tellsQuery)) ??
    // Words that a reply must contain are often just what the user asked for.
    (typeof contains === "string" ? textIn(shard, contains, true) : undefined);
}

export function leaks(task: TaskLine): Finding[] {
  const leakIn = leakFinder(task);
  return task.shards.flatMap((shard, index): Finding[] => {
    const within = leakIn(shard);
    if (!within) return [];
    const answer = quote(shard.slice(within.start, within.end));
    const message = `This shard gives away the answer, ${answer}, so a model can pass by copying it. Leave it for the model to work out.`;
    return [{ severity: "warning", path: ["shards", index], within, message }];
  });
}
