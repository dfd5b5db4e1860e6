// Turns chats into tasks, by way of drafts that the user reviews.
import { setMaxListeners } from "node:events";
import { existsSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import pMap from "p-map";
import { joinTurns } from "../conversation/messages";
import { Failure } from "../failure";
import type { Answer, ChatRef, DraftTurn, TaskDraft } from "../protocol";
import { fingerprint } from "../random";
import { readTaskFile } from "../tasks/read";
import type { TaskLine } from "../tasks/task";
import { appendTasks } from "../tasks/write";
import { readChat } from "../transcripts/library";
import { checkOf, GENERAL_CHECK } from "./check";
import { type Dialogue, dialogueOf } from "./dialogue";
import { leaningWords } from "./leaning";
import { rewriteTurn } from "./rewrite";
import { assertCanGoOn, type Hooks, type ModelUse, toolsOf, withSession } from "./session";
import { readSaved } from "./store";

const NO_MODEL = "No model was at hand to rewrite this. Write it so that it stands without the reply.";

/** A task cannot call tools between its turns, so what they gave becomes a turn of its own. */
function turnsOf({ turns }: Dialogue): DraftTurn[] {
  return turns.flatMap(({ inputs }, index) => {
    const reply = turns[index - 1]?.reply?.text;
    const runs: typeof inputs = [];
    for (const input of inputs) {
      const before = !input.fromUser && runs.at(-1)?.fromUser === false ? runs.splice(-1) : [];
      runs.push({ ...input, text: joinTurns([...before, input].map(({ text }) => text)) });
    }
    return runs.map(({ text, fromUser }): DraftTurn =>
      fromUser && reply && leaningWords(text, reply)
        ? { original: text, text, state: "leaning", leansOn: reply, problem: NO_MODEL }
        : { original: text, text, state: "kept" },
    );
  });
}

async function draftOf(ref: ChatRef, workspace: string): Promise<TaskDraft> {
  const opened = await readChat(ref);
  const dialogue = dialogueOf(opened.chat);
  const blamedBy = (await readSaved(workspace, opened.chat)).blame?.expect;
  return {
    chat: ref,
    id: opened.run?.task.id ?? opened.chat.id,
    system: dialogue.system,
    expect: checkOf(opened, isDeepStrictEqual(blamedBy, GENERAL_CHECK) ? undefined : blamedBy),
    tools: toolsOf(opened),
    turns: turnsOf(dialogue),
  };
}

async function rewriteAll(turns: DraftTurn[], rewriter: ModelUse, hooks: Hooks): Promise<void> {
  const { signal, onProgress } = hooks;
  setMaxListeners(0, signal);
  await withSession(rewriter, { ...hooks, needsHelper: true }, async ({ helper }) => {
    let done = 0;
    const rewrite = async (turn: DraftTurn) => {
      try {
        const text = await rewriteTurn(helper, turn.original, turn.leansOn ?? "", signal);
        Object.assign(turn, { text, state: "rewritten", problem: undefined });
      } catch (fault) {
        assertCanGoOn(fault, signal);
        turn.problem = fault.message;
      }
      onProgress?.({ message: "Rewriting", fraction: ++done / turns.length });
    };
    await pMap(turns, rewrite, { concurrency: helper.concurrency });
  });
}

export async function draftTasks(
  { chats, workspace, rewriter }: { chats: ChatRef[]; workspace: string; rewriter?: ModelUse },
  hooks: Hooks,
): Promise<TaskDraft[]> {
  const drafts = await pMap(chats, (ref) => draftOf(ref, workspace), {
    concurrency: 1,
    signal: hooks.signal,
  });
  const leaning = drafts.flatMap(({ turns }) => turns.filter(({ state }) => state === "leaning"));
  if (rewriter && leaning.length > 0) await rewriteAll(leaning, rewriter, hooks);
  return drafts;
}

function taskOf({ id, system, turns, expect, tools }: TaskDraft): TaskLine {
  const shards = turns.map(({ text }) => text).filter((text) => text.trim());
  if (shards.length > 0) return { id, system, shards, expect, tools };
  throw new Failure(`No task was added, since "${id}" has no user turn. Write one, or leave that chat out.`);
}

export async function addTasks(path: string, drafts: TaskDraft[]): Promise<Answer<"inspect/addTasks">> {
  const essence = ({ system, shards, expect }: TaskLine) => fingerprint([system, shards, expect]);
  const entries = existsSync(path) ? (await readTaskFile(path)).entries : [];
  const lines = new Map(entries.map(({ task, line }) => [essence(task), line]));
  const wanted = new Map(drafts.map(taskOf).map((task) => [essence(task), task]));
  const fresh = [...wanted].filter(([key]) => !lines.has(key)).map(([, task]) => task);
  const [first] = await appendTasks(path, fresh);
  const [firstKey = ""] = wanted.keys();
  return {
    added: fresh.length,
    repeated: drafts.length - fresh.length,
    line: first?.line ?? lines.get(firstKey) ?? 1,
  };
}
