import type { Calls } from "../../protocol";
import type { Handlers, Notify } from "./handler";
import { chatHandlers } from "./chats";
import { comparisonHandlers } from "./comparison";
import { doctorHandlers } from "./doctor";
import { inspectionHandlers } from "./inspection";
import { jobHandlers } from "./jobs";
import { runHandlers } from "./runs";
import { shardingHandlers } from "./sharding";
import { taskHandlers } from "./tasks";

export const createHandlers = (notify: Notify): Handlers<Calls> => ({
  ...taskHandlers,
  ...doctorHandlers,
  ...chatHandlers(notify),
  ...comparisonHandlers(notify),
  ...inspectionHandlers(notify),
  ...jobHandlers(notify),
  ...runHandlers(notify),
  ...shardingHandlers(notify),
});
