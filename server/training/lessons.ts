// MAIGO's references: what the teacher sees for each reply that the student wrote.
import type { KeptReply, Lesson } from "../backends/embedded/trainer";
import type { Exchange } from "../conversation/converse";
import { clean, type Message, user } from "../conversation/messages";
import { userTurns } from "../conversation/views";
import type { Random } from "../random";
import type { Task } from "../tasks/task";
import type { Recipe, ShownLesson } from "./format";

export interface Rollout {
  task: Task;
  earlier: Exchange<KeptReply>[];
  last: Exchange<KeptReply>;
}

export interface Planned {
  branch: ShownLesson["branch"];
  exchange: Exchange<KeptReply>;
  reference: Message[];
  /** Otherwise it is only measured. */
  trained: boolean;
}

/** The middle turns take the Jensen-Shannon divergence, and the others the reverse Kullback-Leibler. */
const BETA = { middle: 0.5, answer: 1, preservation: 1 };

const RESTATEMENT = "To recap, here is my whole request:";

/** A reference is made from the reply's own context, which is why no later shard can reach it. */
export function shardedLessons(
  { task, earlier, last }: Rollout,
  { teacherTurns }: Recipe,
  random: Random,
): Planned[] {
  const withoutReplies = (messages: Message[]) =>
    teacherTurns === "joined" ? clean(messages) : messages.filter(({ role }) => role !== "assistant");
  const middles = earlier.filter(({ reply }) => reply.text.trim() !== "");
  const drawn = middles.length > 0 ? random.integer(0, middles.length - 1) : -1;
  const restated = user([RESTATEMENT, ...userTurns("full", task, 0)].join("\n"));
  return [
    // The turns before the drawn one are measured, because its weight compares its δ with theirs.
    ...middles.slice(0, drawn + 1).map((exchange, turn): Planned => ({
      branch: "middle",
      exchange,
      reference: withoutReplies(exchange.context),
      trained: turn === drawn,
    })),
    {
      branch: "answer",
      exchange: last,
      reference: withoutReplies([...last.context, restated]),
      trained: true,
    },
  ];
}

export const preservationLessons = ({ last }: Rollout): Planned[] => [
  { branch: "preservation", exchange: last, reference: last.context, trained: true },
];

export const forEngine = (
  { branch, exchange, reference, trained }: Planned,
  { tools }: Task,
  share: number,
): Lesson => ({
  handle: exchange.reply.handle,
  reference,
  tools,
  beta: BETA[branch],
  weighted: branch === "middle",
  share: trained ? share : 0,
});
