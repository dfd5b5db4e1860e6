// Plays one script: a conversation, and those that are built on it.
import { joinTurns } from "../conversation/messages";
import { consolidationRequest, recapTurn } from "../conversation/remedies";
import { isChat, type ViewName, withClosing, withoutClosing } from "../conversation/views";
import { Failure, messageOf } from "../failure";
import { assertGradable } from "../grading/databases";
import type { Result, Turn } from "./format";
import { chatWithUser, playUntilSolved, read, tryAnswer } from "./lic/chat";
import { hasSimulatedUser, isSolved, markLast } from "./marking";
import type { Script } from "./plan";
import { type Stage, Take } from "./take";
import { markUse } from "./use";

/**
 * Yields the results of each conversation as it ends. A fault becomes their `error`, and is thrown
 * afterwards if it would hit every request. `earlier` is the script's conversation, if that is done.
 */
export async function* play(script: Script, stage: Stage, earlier?: Result): AsyncGenerator<Result[]> {
  const { task, sample, view, recorded, followers } = script;
  let fatal: Failure | undefined;
  const attempt = async (played: ViewName, work: (take: Take) => Promise<void>): Promise<Result> => {
    const take = new Take(stage, script, played);
    const error = await work(take).then(
      () => undefined,
      (fault: unknown) => {
        stage.signal.throwIfAborted();
        if (fault instanceof Failure && fault.fatal) fatal = fault;
        return messageOf(fault);
      },
    );
    const hidden = take.hidden.length > 0 ? take.hidden : undefined;
    return { task: task.id, view: played, sample, turns: take.turns, hidden, error };
  };

  const lead = earlier ?? (await attempt(view, (take) => playAlone(take, script.turns)));
  yield recorded.map((same, index) => ({ ...lead, view: same, sameAs: index ? recorded[0] : undefined }));
  for (const follower of followers) {
    if (lead.error !== undefined) yield [{ ...lead, view: follower, turns: [], sameAs: undefined }];
    else yield [await attempt(follower, (take) => follow(take, lead.turns))];
  }
  if (fatal) throw fatal;
}

const isSimulated = ({ task, stage }: Take): boolean => hasSimulatedUser(task, stage.settings);

async function playAlone(take: Take, texts: string[]): Promise<void> {
  const { task, view, turns } = take;
  assertGradable(task);
  if (view === "consolidated") return answer(take, restart(take, texts));
  if (isSimulated(take) && isChat(view)) await playUntilSolved(take, chatWithUser(take));
  else await answer(take, take.chat(texts));
  markUse(task, view, turns);
}

async function follow(take: Take, sharded: Turn[]): Promise<void> {
  if (take.view !== "recap") return playUntilSolved(take, restartAtEach(take, sharded));
  const { task } = take;
  take.adopt(sharded);
  if (isSimulated(take) && isSolved(sharded)) return;
  const recap = recapTurn(sharded.map(({ user }) => withoutClosing(user, task)));
  await answer(take, take.chat([withClosing(recap, task)]));
}

/**
 * A fresh reply at each turn of the sharded chat, read as that chat's were. Chances that depended on how that
 * chat fared would favour it: so its questions count as turns, and it is carried on where it stopped early.
 */
async function* restartAtEach(take: Take, sharded: Turn[]): AsyncGenerator<Turn> {
  const told = [];
  for (const stretch of [sharded, chatWithUser(take.unrecorded(sharded))])
    for await (const { user, shard } of stretch) {
      told.push(user);
      for await (const turn of restart(take, told)) yield await read(take, Object.assign(turn, { shard }));
    }
}

/** The reply of a new chat to these user turns. */
async function* restart(take: Take, told: string[]): AsyncGenerator<Turn> {
  const prompt = take.view === "consolidated" ? await consolidate(take, told) : joinTurns(told);
  yield* take.restart(prompt, told.length - 1);
}

async function consolidate(take: Take, told: string[]): Promise<string> {
  const bare = told.map((text) => withoutClosing(text, take.task));
  const prompt = await take.askAside(consolidationRequest(bare), told.length - 1);
  return bare.at(-1) === told.at(-1) ? prompt : withClosing(prompt, take.task);
}

async function answer(take: Take, replies: AsyncIterable<Turn>): Promise<void> {
  const { task, turns, stage } = take;
  const simulated = isSimulated(take);
  for await (const turn of replies) if (simulated) await tryAnswer(take, turn);
  if (!simulated) await stage.aside(() => markLast(task, turns, stage));
}
