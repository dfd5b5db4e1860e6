// Asking a model about one chat: replays, blame, the heat map, and tasks made from it.
// A reply is an assistant message with text, or a chat's closing tool call. `turn` counts replies from 1.
import type { ModelChoice, Preparation } from "../backends/backend";
import type { Expect, Grade } from "../grading/expect";
import type { Blame, Heat } from "../inspection/format";
import type { Task } from "../tasks/task";
import type { ChatRef } from "./chats";
import type { Execution, SettingsInput } from "./runs";

export type { Blame, BlameFinding, Heat, HeatToken, ReplyEffect, ReplyHeat } from "../inspection/format";
export type { Expect };

/** A call that uses a model. `request` is any text of the caller's, and comes back in the call's events. */
export interface ModelCall {
  request: string;
  /** The model, the judge (`helperModel`), the sampling values and the seed count. The rest is ignored. */
  settings: SettingsInput;
  execution: Execution;
}

/** Joined in order, the pieces that are not "removed" give the new text. */
export interface Change {
  kind: "same" | "added" | "removed";
  text: string;
}

/** A reply has a grade, or the reason why it has none, or neither when there is no check. */
export interface Graded {
  grade?: Grade;
  gradeError?: string;
}

export interface ReplyFacts extends Graded {
  turn: number;
  /** Its index in the chat's messages. */
  message: number;
  /** The user turn before it seems to lean on an earlier reply, in these words. */
  leans?: string;
}

export interface NewReply extends Graded {
  turn: number;
  text: string;
  reasoning?: string;
  cut: boolean;
  /** From the chat's own reply in this place, if it has one. */
  changes?: Change[];
  /** What a reader should know, a sentence each. */
  notes: string[];
}

/** Offsets into a reply's text, in UTF-16 units as in JavaScript. */
export interface TextSpan {
  start: number;
  end: number;
}

export interface SpanOrigin {
  state: "traced";
  /** For each earlier reply, the nats that the span gains when it is put back after those before it. */
  replies: { turn: number; message: number; push: number }[];
  /** The reply that it came from; null if no reply pushed it much. */
  source: number | null;
  verdict: string;
}

/** The model's server cannot score. Each of `engineModels` is a guess at the same model on the engine, best first. */
export interface CannotScore {
  state: "cannot-score";
  message: string;
  engineModels: ModelChoice[];
}

export interface DraftTurn {
  original: string;
  /** What the task will say. The user may edit it, and an empty one is left out. */
  text: string;
  /** "kept" stands alone as it was. "leaning" still needs rewriting, for the reason in `problem`. */
  state: "kept" | "rewritten" | "leaning";
  /** The reply that it leans on, unless it is "kept". */
  leansOn?: string;
  problem?: string;
}

export interface TaskDraft extends Pick<Task, "id" | "system" | "expect" | "tools"> {
  chat: ChatRef;
  turns: DraftTurn[];
}

export interface InspectionCalls {
  /** Reads a check as a user types it: JSON such as {"contains":"chair"}, or else a sentence for a judge. */
  "inspect/check"(params: { text: string }): Expect;
  /**
   * Grades every reply by `expect`. Without it, it runs no check and gives the grades that the chat came with.
   * A check that needs a judge gives no grades without `judge`.
   */
  "inspect/replies"(params: { chat: ChatRef; expect?: Expect; judge?: ModelCall }): ReplyFacts[];
  /** What changed from the reply before it; null for the first. */
  "inspect/changes"(params: { chat: ChatRef; turn: number }): Change[] | null;
  /** Writes a reply again with the earlier ones deleted. Another `settings.seed` gives another sample. */
  "inspect/regenerate"(params: ModelCall & { chat: ChatRef; turn: number; expect?: Expect }): NewReply;
  /** Puts `text` in place of a reply, or deletes it if that is null, and writes each later reply again. */
  "inspect/replay"(
    params: ModelCall & { chat: ChatRef; turn: number; text: string | null; expect?: Expect },
  ): NewReply[];
  /**
   * Without `expect` it takes the chat's own check, or else a judge's view of whether the user got what they
   * asked for. Without `samples` it stops once the answer is clear. Cancelling gives what it has, unsaved.
   */
  "inspect/blame"(
    params: ModelCall & { chat: ChatRef; workspace: string; expect?: Expect; samples?: number },
  ): Blame;
  "inspect/heat"(params: ModelCall & { chat: ChatRef; workspace: string }): Heat | CannotScore;
  "inspect/origin"(
    params: ModelCall & { chat: ChatRef; turn: number; span: TextSpan },
  ): SpanOrigin | CannotScore;
  /** The last finished blame and heat map of a chat with these very messages. */
  "inspect/saved"(params: { chat: ChatRef; workspace: string }): { blame: Blame | null; heat: Heat | null };
  /**
   * Adds suggested labels to the chats' annotations, from their text and from what is saved of them.
   * It calls no model. Blame and the heat map do this for their chat when they finish.
   */
  "inspect/suggest"(params: { chats: ChatRef[]; workspace: string }): { suggested: number };
  /** Writes nothing. Without `rewriter`, or if its model fails, turns that lean come back as "leaning". */
  "inspect/draftTasks"(params: { chats: ChatRef[]; workspace: string; rewriter?: ModelCall }): TaskDraft[];
  /** Appends to a task file, which it makes if need be. `line` is that of the first new task, from 1. */
  "inspect/addTasks"(params: { path: string; drafts: TaskDraft[] }): {
    added: number;
    /** Tasks that the file already had. */
    repeated: number;
    line: number;
  };
}

export interface InspectionEvents {
  /** Getting the model ready, or how far a long call is. */
  "inspect/progress": { request: string; progress: Preparation };
  /** The next piece of a reply that is regenerated or replayed. */
  "inspect/text": { request: string; turn: number; piece: string };
  /** A replayed reply is whole. */
  "inspect/reply": { request: string; reply: NewReply };
  /** Replaces the one before it. */
  "inspect/blaming": { request: string; blame: Blame };
}
