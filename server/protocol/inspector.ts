export type ToInspector = never;
