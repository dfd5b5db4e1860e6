export const BENCHMARK_REPOSITORY = "microsoft/lost_in_conversation";
export const BENCHMARK_FILE = "lost_in_conversation.json";
