export type ChatCalls = object;
export type ChatEvents = object;
