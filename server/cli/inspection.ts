import type { Block } from "../documents/document";
import { signed } from "../documents/figures";
import { asText } from "../documents/text";
import { blame } from "../inspection/blame";
import { percent } from "../inspection/blame-wording";
import { parseCheck } from "../inspection/check";
import { keep } from "../inspection/findings";
import type { Blame, Chat, ReplyEffect } from "../protocol";
import { isLog } from "../runs/open";
import { readChat, refOf } from "../transcripts/library";
import { count, INTERRUPTED, interruption, type Print, PROBLEMS_FOUND, type Program } from "./command";
import { defaults, executionOf, MODEL_HELP, withReplyOptions } from "./model-options";
import { ProgressDisplay } from "./progress";

const EXCERPT_LENGTH = 48;

function rowOf({ turn, message, stretch, ...own }: ReplyEffect, chat: Chat): string[][] {
  if (stretch && stretch.first !== turn) return [];
  const { effect, low, high, without, with: kept, samples } = stretch ?? own;
  const text = Array.from(chat.messages[message]?.content.replace(/\s+/g, " ").trim() ?? "");
  const start = text.slice(0, EXCERPT_LENGTH).join("") + (text.length > EXCERPT_LENGTH ? "…" : "");
  const name = stretch ? `${turn} to ${stretch.last}, together` : `${turn}  ${start}`;
  const figures = effect === null ? ["-", "-"] : [signed(effect), `${signed(low)} to ${signed(high)}`];
  return [[name, percent(without), percent(kept), ...figures, String(samples)]];
}

const blameBlocks = ({ verdict, turns, notes }: Blame, chat: Chat): Block[] => [
  { verdict },
  {
    table: {
      title: "Effects",
      head: ["Reply", "Without it", "With it", "Effect", "95% interval", "Samples"],
      rows: turns.flatMap((turn) => rowOf(turn, chat)),
    },
  },
  { lines: ["Both rates are of fresh endings, written with the replies after that one deleted.", ...notes] },
];

export function addInspectionCommands(program: Program, print: Print): void {
  const command = program
    .command("blame")
    .description("find which of a model's earlier replies made a chat end badly")
    .argument("<chats>", "a chats file, or a run's folder")
    .requiredOption("--id <id>", "the chat; in a run, VIEW/SAMPLE/TASK, such as sharded/0/sofa-1")
    .option("--model <model>", `${MODEL_HELP} (default: the run's own, or else ${defaults.model})`)
    .option(
      "--expect <check>",
      'a good ending: JSON such as {"contains":"chair"}, or a sentence for a judge ' +
        "(default: the chat's own check, or else a judge's view of whether the user got what they asked for)",
    )
    .option(
      "--samples <n>",
      "endings with and without each reply (default: 8 to 24, until it is clear)",
      count,
    );

  withReplyOptions(command).action(async (path, { id, expect: typed, samples, ...flags }) => {
    const expect = typed === undefined ? undefined : parseCheck(typed);
    const ref = await refOf(path, id);
    const opened = await readChat(ref);
    // A published log names a model that is not at hand.
    const played = flags.model === undefined && !isLog(path) ? opened.run?.settings : undefined;
    const model = flags.model ?? played?.model ?? defaults.model;
    const settings = { ...flags, model, adapter: flags.adapter ?? played?.adapter };
    const request = { settings, execution: executionOf(settings), expect, samples };
    const display = new ProgressDisplay();
    const measured = await blame(opened, request, {
      signal: interruption(),
      onProgress: ({ message, fraction }) => display.show(message, fraction),
      onUpdate: ({ done, planned }) =>
        display.show("Sampling", done / planned, `${done} of ${planned} endings`),
    }).finally(() => display.close());

    const result = await keep(measured, { chat: ref, workspace: "." }, opened.chat);
    print({
      value: result,
      text: asText(blameBlocks(result, opened.chat)),
      status: result.state === "cancelled" ? INTERRUPTED : result.errors > 0 ? PROBLEMS_FOUND : 0,
    });
  });
}
