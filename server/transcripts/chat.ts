// One line of a `*.chats.jsonl` file: a conversation in OpenAI's shape, and what is known about it.
import { z } from "zod";
import { expectSchema, gradeSchema } from "../grading/expect";

/** A line without a `format` has this one. Lines leave it out, so that other tools read them as they are. */
export const CHAT_FORMAT = 1;

const toolCallSchema = z.object({
  id: z.string().optional(),
  type: z.literal("function"),
  function: z.object({ name: z.string(), arguments: z.string() }),
});
export type ToolCall = z.infer<typeof toolCallSchema>;

const messageSchema = z.object({
  role: z.enum(["system", "user", "assistant", "tool"]),
  /** Empty where the assistant only calls tools. An image or a file leaves a mark, such as `[image]`. */
  content: z.string(),
  reasoning: z.string().optional(),
  tool_calls: z.array(toolCallSchema).optional(),
  tool_call_id: z.string().optional(),
  /** The tool that gave this result. */
  name: z.string().optional(),
  /** From the run, or from the log, that the chat came from. */
  grade: gradeSchema.optional(),
  /** What a log's classifier took the reply for, such as `answer_attempt`. */
  kind: z.string().optional(),
  /** The reply reached the token limit. */
  cut: z.boolean().optional(),
});
export type ChatMessage = z.infer<typeof messageSchema>;

export const chatSchema = z.object({
  id: z.string(),
  title: z.string().optional(),
  /** When the chat began, in ISO 8601. */
  time: z.string().optional(),
  /** The format that it was imported from, or a run's view. */
  source: z.string().optional(),
  /** The model that wrote the last reply, as its source names it. */
  model: z.string().optional(),
  /** From 0 to 1, where a run or a log graded the whole chat. */
  score: z.number().optional(),
  /** What a good ending is. */
  expect: expectSchema.optional(),
  /** The functions that the model was offered, in OpenAI's shape. */
  tools: z.array(z.record(z.string(), z.unknown())).optional(),
  messages: z.array(messageSchema),
});
export type Chat = z.infer<typeof chatSchema>;
