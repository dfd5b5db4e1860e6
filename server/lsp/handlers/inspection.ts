import { blame } from "../../inspection/blame";
import { changesBetween } from "../../inspection/changes";
import { describeReplies, parseCheck } from "../../inspection/check";
import { dialogueOf, replyAt } from "../../inspection/dialogue";
import { addTasks, draftTasks } from "../../inspection/drafts";
import { keep, suggestLabels } from "../../inspection/findings";
import { heatMap } from "../../inspection/heat";
import { traceSpan } from "../../inspection/origin";
import { regenerate, replay, type ReplayHooks } from "../../inspection/replay";
import { readSaved } from "../../inspection/store";
import type { Blame, InspectionCalls, Preparation } from "../../protocol";
import { throttle } from "../../throttle";
import { readChat } from "../../transcripts/library";
import { type Handlers, type Notify, PROGRESS_MS } from "./handler";

type AllHooks = ReplayHooks & { onUpdate: (blame: Blame) => void };

export function inspectionHandlers(notify: Notify): Handlers<InspectionCalls> {
  /** Every event of a call is sent before its answer. */
  async function reporting<T>(
    { request }: { request: string } = { request: "" },
    signal: AbortSignal,
    work: (hooks: AllHooks) => Promise<T>,
  ): Promise<T> {
    const steps = throttle(PROGRESS_MS, (progress: Preparation) => {
      if (request) notify("inspect/progress", { request, progress });
    });
    const blames = throttle(PROGRESS_MS, (blame: Blame) => notify("inspect/blaming", { request, blame }));
    try {
      return await work({
        signal,
        onProgress: steps.push,
        onUpdate: blames.push,
        onText: (turn, piece) => {
          steps.flush();
          notify("inspect/text", { request, turn, piece });
        },
        onReply: (reply) => notify("inspect/reply", { request, reply }),
      });
    } finally {
      steps.flush();
      blames.flush();
    }
  }

  return {
    "inspect/check": ({ text }) => parseCheck(text),
    "inspect/replies": ({ chat, expect, judge }, signal) =>
      reporting(judge, signal, async (hooks) => describeReplies(await readChat(chat), expect, judge, hooks)),
    "inspect/changes": async ({ chat, turn }) => {
      const dialogue = dialogueOf((await readChat(chat)).chat);
      const { text } = replyAt(dialogue, turn);
      return turn > 1 ? changesBetween(replyAt(dialogue, turn - 1).text, text) : null;
    },
    "inspect/regenerate": (call, signal) =>
      reporting(call, signal, async (hooks) => regenerate(await readChat(call.chat), call, hooks)),
    "inspect/replay": (call, signal) =>
      reporting(call, signal, async (hooks) => replay(await readChat(call.chat), call, hooks)),
    "inspect/blame": (call, signal) =>
      reporting(call, signal, async (hooks) => {
        const opened = await readChat(call.chat);
        return keep(await blame(opened, call, hooks), call, opened.chat);
      }),
    "inspect/heat": (call, signal) =>
      reporting(call, signal, async (hooks) => {
        const opened = await readChat(call.chat);
        const heat = await heatMap(opened, call, hooks);
        return heat.state === "scored" ? keep(heat, call, opened.chat) : heat;
      }),
    "inspect/origin": (call, signal) =>
      reporting(call, signal, async (hooks) => traceSpan(await readChat(call.chat), call, hooks)),
    "inspect/saved": async ({ chat, workspace }) => readSaved(workspace, (await readChat(chat)).chat),
    "inspect/suggest": async ({ chats, workspace }, signal) => {
      let suggested = 0;
      for (const ref of chats) {
        signal.throwIfAborted();
        suggested += await suggestLabels(ref, (await readChat(ref)).chat, workspace);
      }
      return { suggested };
    },
    "inspect/draftTasks": (call, signal) =>
      reporting(call.rewriter, signal, (hooks) => draftTasks(call, hooks)),
    "inspect/addTasks": ({ path, drafts }) => addTasks(path, drafts),
  };
}
