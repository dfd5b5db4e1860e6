// What the inspector's page may ask of the extension, which adds the tab's path, the model and its keys.
import type { Forwarded } from "./bridge";
import type { ChatRef, Imported } from "./chats";
import type { Remedy } from "./failures";
import type { Answer, Params } from "./index";
import type { InspectionEvents, ModelCall, TaskDraft } from "./inspection";

export type * from "./bridge";

/** Why a tab was brought to the front. */
export interface Arrival {
  chat?: ChatRef;
  imported?: Imported;
}

export interface InspectorSetup {
  /** A chats file or a run's folder. */
  path: string;
  model: string;

  trusted: boolean;
  /** Given once. */
  arrival?: Arrival;
}

/** Whatever the worker tells about a call that uses a model. */
export type ModelStep = InspectionEvents[keyof InspectionEvents];

export type ModelMethod = `inspect/${"regenerate" | "replay" | "blame" | "heat" | "origin"}`;

export interface ModelVariation {
  /** In place of the tab's model. */
  model?: string;
  /** Each further attempt takes another seed. */
  attempt?: number;
}

type WithModel<Given, Result> = (params: Given, report: (step: ModelStep) => void) => Result;

type ModelRequests = {
  [Method in ModelMethod]: WithModel<
    Omit<Params<Method>, keyof ModelCall | "workspace"> & ModelVariation,
    Answer<Method>
  >;
};

type Reading = Forwarded<
  | "tasks/checks"
  | `chats/${"list" | "next" | "read"}`
  | `annotations/${"edit" | "undo"}`
  | `inspect/${"check" | "changes" | "saved" | "suggest"}`,
  "path" | "workspace"
>;

export interface InspectorRequests extends Reading, ModelRequests {
  "inspect/replies": WithModel<
    Omit<Params<"inspect/replies">, "judge"> & { judged?: boolean },
    Answer<"inspect/replies">
  >;
  "inspect/draftTasks": WithModel<{ chats: ChatRef[]; rewritten?: boolean }, TaskDraft[]>;
  "inspector/setup"(params: null): InspectorSetup;
  /** Answers whether another try is worthwhile. */
  "inspector/mend"(params: { remedy: Remedy; model?: string }): boolean;
  "inspector/export"(params: null): void;
  /** Asks for a task file, and answers whether the user chose one. */
  "inspector/addTasks"(params: { drafts: TaskDraft[] }): boolean;
}

/** The files, the settings or the arrival have changed, so the page asks for them again. */
export interface ToInspector {
  type: "changed";
}
