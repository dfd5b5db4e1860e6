// MAIGO's references: what the teacher sees for each reply that the student wrote.
import type { KeptReply, Lesson } from "../backends/embedded/trainer";
import type { Exchange } from "../conversation/converse";
import { clean, type Message, opening, user } from "../conversation/messages";
import { userTurns } from "../conversation/views";
import type { Random } from "../random";
import type { Task } from "../tasks/task";
import type { Recipe, ShownLesson } from "./format";

export interface Rollout {
  task: Task;
  earlier: Exchange<KeptReply>[];
  last: Exchange<KeptReply>;
}

/** A lesson for the engine, with what the dashboard shows of it. */
export interface Planned {
  branch: ShownLesson["branch"];
  exchange: Exchange<KeptReply>;
  /** Its share is of its own conversation's loss. */
  lesson: Lesson;
}

const BETA = { "jensen-shannon": 0.5, "reverse-kl": 1 };

const RESTATEMENT = "To recap, here is my whole request:";

/** A lesson that is not trained on. */
export const measured = ({ reply }: Exchange<KeptReply>, reference: Message[], { tools }: Task): Lesson => ({
  handle: reply.handle,
  reference,
  tools,
  beta: BETA["reverse-kl"],
  temperature: 1,
  weighted: false,
  share: 0,
});

const withoutReplies = (messages: Message[], { teacherTurns }: Recipe): Message[] =>
  teacherTurns === "joined" ? clean(messages) : messages.filter(({ role }) => role !== "assistant");

export function answerReference(task: Task, context: Message[], recipe: Recipe): Message[] {
  const full = userTurns("full", task, 0);
  return recipe.reference === "full"
    ? [...opening(task.system), ...full.map(user)]
    : withoutReplies([...context, user([RESTATEMENT, ...full].join("\n"))], recipe);
}

/** A reference is made from the reply's own context, which is why no later shard can reach it. */
export function shardedLessons({ task, earlier, last }: Rollout, recipe: Recipe, random: Random): Planned[] {
  const temperature = recipe.teacherTemperature;

  const middles = earlier.filter(({ reply }) => reply.text.trim() !== "");
  const middle = sharesOf(middles.length, recipe, random).flatMap((share, turn): Planned[] => {
    const exchange = middles[turn];
    if (!exchange) return [];
    const weighted = recipe.weighting === "reliability";
    const loss = { beta: BETA[recipe.middleLoss], temperature, weighted, share };
    const lesson = { ...measured(exchange, withoutReplies(exchange.context, recipe), task), ...loss };
    return [{ branch: "middle", exchange, lesson }];
  });

  const answer = {
    ...measured(last, answerReference(task, last.context, recipe), task),
    temperature,
    share: 1,
  };
  return [...middle, { branch: "answer", exchange: last, lesson: answer }];
}

/** The turns before a drawn one are measured, because its weight compares its δ with theirs. */
function sharesOf(turns: number, { middleTurns }: Recipe, random: Random): number[] {
  if (turns === 0 || middleTurns === "none") return [];
  if (middleTurns === "all") return Array<number>(turns).fill(1 / turns);
  return [...Array<number>(random.integer(0, turns - 1)).fill(0), 1];
}

export const preservationLessons = ({ task, last }: Rollout, recipe: Recipe): Planned[] => [
  {
    branch: "preservation",
    exchange: last,
    lesson: {
      ...measured(last, last.context, task),
      temperature: recipe.teacherTemperature,
      share: 1,
    },
  },
];
