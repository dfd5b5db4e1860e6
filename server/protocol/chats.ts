import type { ViewName } from "../conversation/views";
import type { Settings } from "../runs/format";
import type { Task } from "../tasks/task";
import type { Chat } from "../transcripts/chat";

export type { Chat, ChatMessage, ToolCall } from "../transcripts/chat";

/** A chat in a chats file, or a conversation of a run. Samples count from 0. */
export type ChatRef =
  { file: string; id: string } | { folder: string; task: string; view: ViewName; sample: number };

export interface OpenedChat {
  /** As it was written: an overruled grade is an annotation. */
  chat: Chat;
  /** The chats file or the run, beside which its check's database is looked for. */
  path?: string;
  /** For a run's conversation: its task with the check, and the model and sampling that played it. */
  run?: { task: Task; settings: Settings; error?: string };
}

export interface Skipped {
  where: string;
  reason: string;
}

export interface Imported {
  file: string;
  /** The chats that were read, whether or not the file had them. */
  chats: number;
  added: number;
  /** Chats that the file had, and that have grown since. */
  updated: number;
  skipped: Skipped[];
  /** Files in a folder or a zip that hold no chats, such as images. */
  otherFiles: string[];
  /** The first chat that was read. */
  first: ChatRef;
}

/** Every condition that is given must hold. */
export interface ChatFilter {
  /** Words that all occur in the chat's id, title or messages, in any letter case. */
  search?: string;
  /** Confirmed or suggested. */
  label?: string;
  /** Has no confirmed label. */
  unlabelled?: boolean;
  /** Has a suggestion that waits for an answer. */
  suggested?: boolean;
  source?: string;
  model?: string;
  /** Scores below 1, after overrules. */
  failed?: boolean;
}

export interface ChatRow {
  ref: ChatRef;
  id: string;
  /** Its own, or else the start of its first user turn. */
  title: string;
  time?: string;
  source?: string;
  model?: string;
  /** User turns. */
  turns: number;
  /** After overrules. */
  score?: number;
  labels: string[];
  suggested: string[];
}

export interface LabelCount {
  label: string;
  /** Chats in which a person confirmed it. */
  chats: number;
  /** Chats in which it is only suggested. */
  suggested: number;
}

export interface ChatList {
  /** The asked page of the chats that match, in the file's order. */
  rows: ChatRow[];
  matching: number;
  /** The index of the `current` chat among them, or null if it does not match. */
  position: number | null;
  /** From here on, of all chats, whatever the filter. */
  total: number;
  unlabelled: number;
  /** The five built-in labels in a fixed order, and then the user's own by first use. */
  labels: LabelCount[];
  sources: string[];
  models: string[];
  /** Lines that cannot be read. */
  skipped: Skipped[];
  /** The list is out of date once one of these files changes. Some may not exist yet. */
  files: string[];
}

/** Nothing for the whole chat, a message's index for a turn, and offsets in its `content` for a span. */
export interface Target {
  message?: number;
  span?: { start: number; end: number };
}

export interface Annotation extends Target {
  id: string;
  label?: string;
  note?: string;
  /** Overrules the reply's grade. */
  score?: number;
  suggested: boolean;
  /** The measurement that proposed it. */
  reason?: string;
  quote?: string;
  /** The text that it described is no longer in the chat, so it has no `message` or `span`. */
  detached: boolean;
  time: string;
}

export type Suggestion = Target & { label: string; reason: string };

export type AnnotationEdit =
  /** Needs a label or a note. Adding a label that the target already has confirms that one. */
  | ({ type: "add"; label?: string; note?: string } & Target)
  /** An empty text clears its field. */
  | { type: "change"; id: string; label?: string; note?: string }
  /** A suggestion that is removed is never made again. */
  | { type: "accept" | "remove"; id: string }
  /** Replaces the reply's earlier overrule. Removing it brings the grade back. */
  | { type: "overrule"; message: number; score: number; note?: string }
  /** Passes over what was suggested before. It is not the user's act, so undo leaves it. */
  | { type: "suggest"; suggestions: Suggestion[] };

/** `path` is a chats file, a run's folder, or a log of the benchmark, which opens as a run. */
export interface ChatCalls {
  /** Merges files, folders, zips or a pasted text into `out`, by default a file in `.unlost/chats`. */
  "chats/import"(params: { from: string[] | { text: string }; workspace: string; out?: string }): Imported;
  /** The files in the workspace's `.unlost/chats`, newest first. */
  "chats/files"(params: { workspace: string }): string[];
  "chats/list"(params: {
    path: string;
    filter?: ChatFilter;
    offset?: number;
    limit?: number;
    current?: ChatRef;
  }): ChatList;
  /** The first match after a chat, going round, and its row's index. With `unlabelled`, the next to label. */
  "chats/next"(params: {
    path: string;
    filter: ChatFilter;
    after?: ChatRef;
    unlabelled: boolean;
    backwards?: boolean;
  }): { ref: ChatRef; index: number } | null;
  "chats/read"(params: { ref: ChatRef }): OpenedChat & { annotations: Annotation[] };
  /** Gives the chat's annotations as they now stand. */
  "annotations/edit"(params: { ref: ChatRef; edit: AnnotationEdit }): Annotation[];
  /** Takes back this window's last edit, and gives the chat that it was in. */
  "annotations/undo"(params: { path: string }): ChatRef | null;
  "annotations/export"(params: { path: string; out: string; format: "jsonl" | "csv"; text: boolean }): {
    annotations: number;
  };
}

export interface ChatEvents {
  "chats/progress": { chats: number; fraction: number };
}
