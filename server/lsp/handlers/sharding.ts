import type { ShardingCalls } from "../../protocol";
import type { Handlers, Notify } from "./handler";

export const shardingHandlers: (notify: Notify) => Handlers<ShardingCalls> = () => ({});
