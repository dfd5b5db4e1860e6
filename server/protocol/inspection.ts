export type InspectionCalls = object;
export type InspectionEvents = object;
