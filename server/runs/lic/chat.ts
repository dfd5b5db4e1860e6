// The benchmark's own protocol: every attempt is graded, and the first right one ends the chat.
import { snowballTurn } from "../../conversation/remedies";
import { withClosing } from "../../conversation/views";
import { deriveSeed } from "../../random";
import type { Turn } from "../format";
import { extracted, isSolved, markAttempt, markSilence } from "../marking";
import type { Take } from "../take";
import { readReply } from "./reader";
import { hiddenShards, nextUserTurn, type Said } from "./user";

/** Carries the chat on until every shard is told, and grades nothing. */
export async function* chatWithUser(take: Take): AsyncGenerator<Turn> {
  const { stage, task, sample, view, turns } = take;
  const seed = deriveSeed(stage.settings.seed, task.id, sample);
  const told: Said[] = [];

  async function* userTurns(): AsyncGenerator<string> {
    for (let left; (left = hiddenShards(task, turns).length) > 0;) {
      const said =
        turns.length === 0
          ? { text: task.shards[0] ?? "", shard: 0 }
          : await nextUserTurn(stage.helper, task, turns, seed);
      const earlier = view === "snowball" ? told.filter(({ shard }) => shard !== undefined) : [];
      const text = snowballTurn(
        earlier.map((one) => one.text),
        said.text,
      );
      told.push(said);
      yield left === 1 && said.shard !== undefined ? withClosing(text, task) : text;
    }
  }

  for await (const turn of take.chat(userTurns())) {
    turn.shard = told.at(-1)?.shard;
    yield await read(take, turn);
  }
}

export const read = async ({ stage, task }: Take, turn: Turn): Promise<Turn> =>
  Object.assign(turn, await readReply(stage.helper, task, turn.reply));

/** Asks for no reply after the first right attempt. */
export async function playUntilSolved(take: Take, replies: AsyncIterable<Turn>): Promise<void> {
  const { stage, task, turns } = take;
  for await (const turn of replies) {
    await stage.aside(() => markAttempt(task, turn, stage));
    if (isSolved(turns)) return;
  }
  markSilence(task, turns);
}

/** A reply to a whole request is an attempt whatever its kind. It is read like any other, so that no view is favoured. */
export async function tryAnswer({ stage, task }: Take, turn: Turn): Promise<void> {
  if (extracted(task)) turn.span = (await readReply(stage.helper, task, turn.reply)).span;
  await stage.aside(() => markAttempt(task, turn, stage));
}
