// Every message between the extension, the worker and the webview, typed once.
import type { ChatCalls, ChatEvents } from "./chats";
import type { ComparisonCalls, ComparisonEvents } from "./comparison";
import type { DoctorCalls } from "./doctor";
import type { InspectionCalls, InspectionEvents } from "./inspection";
import type { JobCalls, JobEvents } from "./jobs";
import type { RunCalls, RunEvents } from "./runs";
import type { ShardingCalls, ShardingEvents } from "./sharding";
import type { TaskCalls } from "./tasks";

export type * from "./chats";
export type * from "./comparison";
export type * from "./doctor";
export type * from "./failures";
export type * from "./inspection";
export type * from "./inspector";
export type * from "./jobs";
export * from "./models";
export type * from "./runs";
export type * from "./sharding";
export type * from "./tasks";

/** The extension asks, and the worker answers. Cancelling a request stops its work. */
export type Calls = TaskCalls &
  ShardingCalls &
  RunCalls &
  ComparisonCalls &
  ChatCalls &
  InspectionCalls &
  JobCalls &
  DoctorCalls;

/** The worker tells the extension. */
export type Events = ShardingEvents &
  RunEvents &
  ComparisonEvents &
  ChatEvents &
  InspectionEvents &
  JobEvents;

export type Params<Method extends keyof Calls> = Parameters<Calls[Method]>[0];
export type Answer<Method extends keyof Calls> = ReturnType<Calls[Method]>;
