// The simulated user, who reveals one shard a turn in words of its own.
import { z } from "zod";
import { JUDGING } from "../../grading/judge";
import { deriveSeed } from "../../random";
import { missingFacts } from "../../tasks/facts";
import type { Task } from "../../tasks/task";
import type { Turn } from "../format";
import { ask, type Helper, labelled } from "./ask";

const NOTHING = -1;
const SHRUG = "I don't know.";

const RULES = `You play a busy person who is chatting with an assistant. You know some numbered facts that you have not told it yet. Write your next message.

- Tell one fact: the one that answers the assistant's question, or else the most basic one.
- Say all of that fact in your own few words, with its numbers and names unchanged. Say nothing of the other facts.
- Do not solve the task, repeat or judge the assistant's work, or ask a question.

Answer with one JSON object. Its key "shard_id" is the number of the fact, and its key "response" is your message. For example, to tell Fact 7: "the hall seats 85 guests in all", answer {"shard_id": 7, "response": "it seats 85"}`;

const MAY_IDLE = `If the assistant asks something that no fact answers, say that you do not know, with "shard_id" ${NOTHING}.`;

export interface Said {
  text: string;
  shard: number | undefined;
}

export const hiddenShards = ({ shards }: Task, turns: Turn[]): number[] =>
  [...shards.keys()].filter((index) => !turns.some(({ shard }) => shard === index));

/** Two turns in a row cannot both reveal nothing, so a chat of T shards ends within 2T − 1 turns. */
export async function nextUserTurn(helper: Helper, task: Task, turns: Turn[], seed: number): Promise<Said> {
  const hidden = hiddenShards(task, turns);
  const last = turns.at(-1);
  const mayIdle =
    last?.shard !== undefined && (last.kind === "clarification" || last.kind === "interrogation");
  const chat = turns.flatMap(({ user, reply }) => [labelled("You", user), labelled("Assistant", reply)]);
  const facts = hidden.map((index) => labelled(`Fact ${index + 1}`, task.shards[index] ?? ""));
  const { shard_id: id, response } = await ask(helper, {
    job: "play the user",
    rules: RULES,
    material: [...chat, "", "Not told yet:", ...facts, ...(mayIdle ? ["", MAY_IDLE] : [])].join("\n"),
    schema: z.object({
      shard_id: z.literal([...hidden.map((index) => index + 1), ...(mayIdle ? [NOTHING] : [])]),
      response: z.string().trim().min(1),
    }),
    sampling: { ...JUDGING, temperature: 1, topK: 20, topP: 0.95 },
    seeds: [0, 1].map((attempt) => deriveSeed(seed, "user", turns.length, attempt)),
  });
  const written = task.shards[id - 1];
  const known = task.shards.filter((_, index) => index === id - 1 || !hidden.includes(index));
  // A lost fact would count against the model. A new number is another shard's, or the model's own guess coming
  // back as the user's word, which no cleaning could remove.
  const isFaithful =
    missingFacts(written ?? "", [response]).length === 0 &&
    !missingFacts(response, known).some(({ kind }) => kind === "number");
  return {
    text: isFaithful ? response : (written ?? SHRUG),
    shard: written === undefined ? undefined : id - 1,
  };
}
