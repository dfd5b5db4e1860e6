export type ShardingCalls = object;
export type ShardingEvents = object;
