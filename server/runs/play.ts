// Plays one script: a conversation, and those that are built on it.
import { joinTurns } from "../conversation/messages";
import { consolidationRequest, recapTurn } from "../conversation/remedies";
import { isChat, type ViewName, withClosing, withoutClosing } from "../conversation/views";
import { Failure, messageOf } from "../failure";
import { assertGradable } from "../grading/databases";
import type { Result, Turn } from "./format";
import { playWithUser, tryAnswer } from "./lic/chat";
import { hasSimulatedUser, isAttempt, isSolved, markLast } from "./marking";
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
  if (view === "consolidated") return restartAt(take, texts, [texts.length - 1]);
  await (isSimulated(take) && isChat(view) ? playWithUser(take) : answer(take, take.chat(texts)));
  markUse(task, view, turns);
}

async function follow(take: Take, sharded: Turn[]): Promise<void> {
  const { task } = take;
  const texts = sharded.map(({ user }) => user);
  if (take.view !== "recap") {
    const attempts = sharded.flatMap((turn, position) => (isAttempt(turn) ? [position] : []));
    return restartAt(take, texts, attempts.length > 0 ? attempts : [texts.length - 1]);
  }
  take.adopt(sharded);
  if (isSimulated(take) && isSolved(sharded)) return;
  const recap = recapTurn(texts.map((text) => withoutClosing(text, task)));
  await answer(take, take.chat([withClosing(recap, task)]));
}

/** A new chat at each of these turns, on the user turns up to it, until one is right. */
async function restartAt(take: Take, texts: string[], positions: number[]): Promise<void> {
  for (const position of positions) {
    const told = texts.slice(0, position + 1);
    const prompt = take.view === "consolidated" ? await consolidate(take, told) : joinTurns(told);
    await answer(take, take.restart(prompt, position));
    if (isSolved(take.turns)) return;
  }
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
