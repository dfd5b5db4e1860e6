export type ComparisonCalls = object;
export type ComparisonEvents = object;
